/* The CPU's loops for random numbers, with Philox in vector registers. Compilers do not find the
 * instruction that multiplies only the low halves of the lanes, which is three times as fast.
 * Include this between builtin/vectors.h and the kernels. */
#ifndef EBB_OPS_PHILOX_X86_H
#define EBB_OPS_PHILOX_X86_H

#include "builtin/vectors.h"
#include "ops/kernels/philox.h"

#ifdef EBB_HAS_VECTOR_LEVELS
#include <immintrin.h>

#define BATCH_BLOCKS 64

typedef struct {
    _Alignas(64) uint64_t low[BATCH_BLOCKS];
    uint64_t high[BATCH_BLOCKS];
} batch;

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and attributes. */

/* Makes at least `count` blocks. Several vectors are in flight, to hide a product's latency. */
#define DEFINE_BATCH(level, Native, multiply, in_flight)                                          \
    typedef uint64_t words_##level __attribute__((vector_size(sizeof(Native)), may_alias));       \
    EBB_TARGET_##level static inline words_##level product_##level(words_##level a, uint32_t b) { \
        return (words_##level)multiply((Native)a, (Native)((words_##level){0} + b));              \
    }                                                                                             \
    EBB_TARGET_##level __attribute__((noinline)) static void make_batch_##level(                  \
        batch *restrict made, const generator *restrict from, int64_t first, int64_t count) {     \
        enum {                                                                                    \
            lanes = sizeof(Native) / sizeof(uint64_t)                                             \
        };                                                                                        \
        words_##level position;                                                                   \
        for (unsigned lane = 0; lane < lanes; lane++)                                             \
            position[lane] = lane;                                                                \
        position += from->position + (uint64_t)first;                                             \
        for (int64_t start = 0; start < count; start += (int64_t)in_flight * lanes) {             \
            words_##level w[in_flight][4];                                                        \
            UNROLLED for (int n = 0; n < in_flight; n++, position += (uint64_t)lanes)             \
                PHILOX_START(w[n], position, (words_##level){0} + from->sequence);                \
            UNROLLED for (uint32_t turn = 0; turn < PHILOX_TURNS; turn++)                         \
                UNROLLED for (int n = 0; n < in_flight; n++)                                      \
                    PHILOX_TURN(words_##level, product_##level, w[n], from->seed, turn);          \
            UNROLLED for (int n = 0; n < in_flight; n++) {                                        \
                ((words_##level *)&made->low[start])[n] = PHILOX_HALF(w[n], 0);                   \
                ((words_##level *)&made->high[start])[n] = PHILOX_HALF(w[n], 2);                  \
            }                                                                                     \
        }                                                                                         \
    }

DEFINE_BATCH(avx2, __m256i, _mm256_mul_epu32, 2)
DEFINE_BATCH(avx512, __m512i, _mm512_mul_epu32, 4)

/* A last block that is not whole goes to the kernel's body. */
#undef EBB_LOOP_FOR
#define EBB_LOOP_FOR(level, function, name, rank, form, ...)                                      \
    EBB_TARGET_##level __attribute__((flatten)) static inline void function(                      \
        const void *room, const ebb_internal_box *box) {                                          \
        form given = form##_unit(*(const form *)room);                                            \
        const int64_t per_block = sizeof(name##_block) / sizeof *given.out.internal_data;         \
        const int64_t whole_end = ebb_internal_least(box->end[2], given.out.dims[0] / per_block); \
        for (int64_t first = box->first[2]; first < whole_end; first += BATCH_BLOCKS) {           \
            const int64_t count = ebb_internal_least(whole_end - first, BATCH_BLOCKS);            \
            batch bits;                                                                           \
            make_batch_##level(&bits, &((const form *)room)->from, first, count);                 \
            for (int64_t i = 0; i < count; i++) {                                                 \
                name##_block made;                                                                \
                make_##name(made.values, (bits128){bits.low[i], bits.high[i]}, given.from);       \
                for (int64_t n = 0; n < per_block; n++)                                           \
                    ebb_at(given.out, (first + i) * per_block + n) = made.values[n];              \
            }                                                                                     \
        }                                                                                         \
        if (whole_end < box->end[2] && box->first[2] <= whole_end)                                \
            ebb_internal_body_##name(whole_end, given.out, given.from, given.replays);            \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
#endif
