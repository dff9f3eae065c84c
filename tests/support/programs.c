#include "support/programs.h"

#define KIB ((int64_t)1 << 10)
#define MIB ((int64_t)1 << 20)

int64_t random_below(uint64_t *state, int64_t bound) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)((*state ^ *state >> 29) * 0xbf58476d1ce4e5b9U >> 16) % bound;
}

void rotate_big_array(ebb_pool *pool, int first) {
    for (int turn = 0; turn < 8; turn++) {
        EBB_SCOPE_ON(s, pool);
        for (int slot = 0; slot < 8; slot++)
            ebb_acquire(s, EBB_U8, slot == (first + turn) % 8 ? 64 * MIB : KIB);
    }
}

void rotate_types(ebb_pool *pool, int mebibytes) {
    const ebb_dtype dtypes[] = {EBB_F64, EBB_F32, EBB_I64, EBB_C128};
    for (size_t i = 0; i < sizeof dtypes / sizeof *dtypes; i++) {
        EBB_SCOPE_ON(s, pool);
        if (ebb_device_supports(ebb_stream_device(ebb_pool_stream(pool)), dtypes[i]))
            ebb_acquire(s, dtypes[i], mebibytes * MIB / (int64_t)ebb_dtype_size(dtypes[i]));
    }
}

void grow_slowly(ebb_pool *pool, int outer_bytes) {
    EBB_SCOPE_ON(outer, pool);
    ebb_acquire(outer, EBB_U8, outer_bytes);
    for (int64_t bytes = MIB; bytes <= 1024 * MIB; bytes += bytes / 100) {
        EBB_SCOPE_ON(s, pool);
        ebb_acquire(s, EBB_U8, bytes);
    }
}

static void random_scope(ebb_pool *pool, uint64_t *state, int depth) {
    EBB_SCOPE_ON(s, pool);
    for (int64_t steps = 2 + random_below(state, 7); steps > 0; steps--) {
        if (depth < 5 && random_below(state, 5) < 2) {
            random_scope(pool, state, depth + 1);
        } else {
            int64_t octave = (int64_t)64 << random_below(state, 18);
            ebb_acquire(s, EBB_U8, octave + random_below(state, octave));
        }
    }
}

void random_program(ebb_pool *pool, int seed) {
    uint64_t state = (uint64_t)seed;
    for (int phase = 0; phase < 3; phase++)
        random_scope(pool, &state, 0);
}
