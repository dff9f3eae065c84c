/* Arithmetic on sizes. They are checked against EBB_INTERNAL_MAX_BYTES where they enter the
 * library, so these cannot overflow. */
#ifndef EBB_OS_SIZES_H
#define EBB_OS_SIZES_H

#include <stddef.h>
#include <stdint.h>

#define EBB_KIB ((size_t)1 << 10)
#define EBB_MIB ((size_t)1 << 20)
#define EBB_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* 2^64 over the golden ratio. A product with it has well-mixed high bits. */
#define EBB_HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

static inline size_t ebb_smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t ebb_larger(size_t a, size_t b) {
    return a > b ? a : b;
}

/* By how much an amount exceeds a bound, or 0 if it does not. */
static inline size_t ebb_beyond(size_t amount, size_t bound) {
    return amount > bound ? amount - bound : 0;
}

/* Units are powers of two. */
static inline size_t ebb_round_down(size_t size, size_t unit) {
    return size & ~(unit - 1);
}

static inline size_t ebb_round_up(size_t size, size_t unit) {
    return ebb_round_down(size + unit - 1, unit);
}

#endif
