/* A *lifetime* holds the generation of a scope or an owned array. Any thread may read it. */
#ifndef EBB_DEVICE_LIFETIME_H
#define EBB_DEVICE_LIFETIME_H

#include <ebbpool/device.h>

/* Flags in a generation's low bits, below EBB_INTERNAL_GENERATION_STEP. */
enum {
    EBB_LIFETIME_OWNED = 1 << 0,       /* The lifetime is an owned array's. */
    EBB_LIFETIME_SLOW_REWIND = 1 << 1, /* The scope's rewind must call the library. */
    EBB_LIFETIME_UNPOOLED = 1 << 2,    /* The scope is in mode off, whatever its pool's mode. */
    EBB_LIFETIME_CACHED = 1 << 1,      /* With OWNED: the array belongs to a cached block. */
    EBB_LIFETIME_WRAPPED = 1 << 2,     /* With OWNED: it is the lifetime of a stream's wrapping. */
    EBB_LIFETIME_OUTLASTS_CAPTURE = 1 << 3, /* The scope was open when its pool met a capture. */

    /* These two stand only in the generations of arrays. */
    EBB_LIFETIME_LEASED = 1 << 1, /* Without OWNED: the lifetime is the array's own, in a scope. */
    EBB_LIFETIME_PART = 1 << 3,   /* The array is a view that leaves some elements out. */
};

static inline uint64_t ebb_lifetime_read(const ebb_internal_lifetime *lifetime) {
    return __atomic_load_n(&lifetime->generation, __ATOMIC_RELAXED);
}

/* Whether it has that generation, with any flags. */
static inline bool ebb_lifetime_is(const ebb_internal_lifetime *lifetime, uint64_t generation) {
    return (ebb_lifetime_read(lifetime) ^ generation) < EBB_INTERNAL_GENERATION_STEP;
}

static inline void ebb_lifetime_write(ebb_internal_lifetime *lifetime, uint64_t generation) {
    __atomic_store_n(&lifetime->generation, generation, __ATOMIC_RELAXED);
}

static inline void ebb_lifetime_flag(ebb_internal_lifetime *lifetime, uint64_t flags) {
    ebb_lifetime_write(lifetime, ebb_lifetime_read(lifetime) | flags);
}

/* Moves on to the next generation, with no flags. */
static inline void ebb_lifetime_end(ebb_internal_lifetime *lifetime) {
    ebb_lifetime_write(lifetime,
                       (ebb_lifetime_read(lifetime) | (EBB_INTERNAL_GENERATION_STEP - 1)) + 1);
}

#endif
