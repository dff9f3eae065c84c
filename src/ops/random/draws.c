/* On x86, the CPU's loops run Philox in vector registers. Compilers do not find the instruction
 * that multiplies only the low halves of the lanes, which is three times as fast. */
#include "ops/random/draws.h"

#include "ops/random/kernels.h"

#define UNROLLED EBB_INTERNAL_UNROLL_FULLY

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and attributes. */

#if EBB_LEVELS > 1
#include <immintrin.h>

/* A multiple of the blocks that each level makes at once. */
#define BATCH_BLOCKS 96

/* Of the 32-bit words in each 16 bytes of two vectors. */
#define EVEN_WORDS 0x88
#define ODD_WORDS 0xdd

/* Makes at least `count` blocks, whose positions differ only in their low words. Much of the first
 * two turns is then the same for all. Several vectors are in flight, to hide a product's latency
 * (`make bench ONLY=gemm-and-random`). Even lanes have the first half of a vector's blocks, since
 * words are picked within each 16 bytes. */
#define DEFINE_BATCH(level, bits, in_flight)                                                       \
    typedef uint64_t words_##level __attribute__((vector_size(bits / 8)));                         \
    EBB_TARGET_##level static inline words_##level product_##level(words_##level a, uint32_t b) {  \
        return (words_##level)_mm##bits##_mul_epu32((__m##bits##i)a,                               \
                                                    (__m##bits##i)((words_##level){0} + b));       \
    }                                                                                              \
    EBB_TARGET_##level static inline void store_##level(ebb_internal_bits128 *made,                \
                                                        const words_##level w[4]) {                \
        const __m##bits low =                                                                      \
            _mm##bits##_shuffle_ps((__m##bits)w[0], (__m##bits)w[1], EVEN_WORDS);                  \
        const __m##bits high =                                                                     \
            _mm##bits##_shuffle_ps((__m##bits)w[2], (__m##bits)w[3], EVEN_WORDS);                  \
        ((__m##bits *)made)[0] = _mm##bits##_shuffle_ps(low, high, EVEN_WORDS);                    \
        ((__m##bits *)made)[1] = _mm##bits##_shuffle_ps(low, high, ODD_WORDS);                     \
    }                                                                                              \
    EBB_TARGET_##level __attribute__((noinline)) static void make_batch_##level(                   \
        ebb_internal_bits128 *restrict made, const ebb_random_state *restrict from, int64_t first, \
        int64_t count) {                                                                           \
        enum {                                                                                     \
            lanes = bits / 64                                                                      \
        };                                                                                         \
        words_##level offset, start[4];                                                            \
        for (unsigned lane = 0; lane < lanes; lane++)                                              \
            offset[lane] = lane / 2 + lane % 2 * lanes / 2;                                        \
        EBB_INTERNAL_PHILOX_START(start, (words_##level){0} + (from->position + (uint64_t)first),  \
                                  (words_##level){0} + from->sequence);                            \
        start[0] += offset;                                                                        \
        for (int64_t done = 0; done < count; done += (int64_t)in_flight * lanes) {                 \
            words_##level w[in_flight][4];                                                         \
            UNROLLED for (int n = 0; n < in_flight; n++, start[0] += (uint64_t)lanes) {            \
                UNROLLED for (int word = 0; word < 4; word++) w[n][word] = start[word];            \
            }                                                                                      \
            UNROLLED for (uint32_t turn = 0; turn < EBB_INTERNAL_PHILOX_TURNS; turn++) {           \
                UNROLLED for (int n = 0; n < in_flight; n++) EBB_INTERNAL_PHILOX_TURN(             \
                    words_##level, product_##level, w[n], from->seed, turn);                       \
            }                                                                                      \
            UNROLLED for (int64_t n = 0; n < in_flight; n++)                                       \
                store_##level(made + done + n * lanes, w[n]);                                      \
        }                                                                                          \
    }

DEFINE_BATCH(avx2, 256, 3)
DEFINE_BATCH(avx512, 512, 4)

static int64_t blocks_in_batch(const ebb_random_state *key, int64_t first, int64_t end) {
    const int64_t before_carry = (INT64_C(1) << 32) - (uint32_t)(key->position + (uint64_t)first);
    return ebb_internal_least(ebb_internal_least(end - first, before_carry), BATCH_BLOCKS);
}

#endif

/* For a contiguous output. A last block that is not whole goes to the kernel's body. */
#define DEFINE_LOOP(level, name)                                                                   \
    EBB_TARGET_##level __attribute__((flatten)) static void name##_##level(                        \
        const void *room, const ebb_internal_box *box) {                                           \
        typedef ebb_internal_parameters_##name form;                                               \
        form given =                                                                               \
            ebb_internal_parameters_##name##_unit(*(const form *)room, EBB_INTERNAL_LAST_IS_UNIT); \
        const int64_t per_block =                                                                  \
            sizeof((name##_block *)0)->values / sizeof *given.out.internal_data;                   \
        const int64_t whole_end = ebb_internal_least(box->end[2], given.out.dims[0] / per_block);  \
        const ebb_random_state *key = &((const form *)room)->from.key;                             \
        for (int64_t first = box->first[2], count; first < whole_end; first += count) {            \
            count = blocks_in_batch(key, first, whole_end);                                        \
            _Alignas(64) ebb_internal_bits128 bits[BATCH_BLOCKS];                                  \
            make_batch_##level(bits, key, first, count);                                           \
            for (int64_t i = 0; i < count; i++) {                                                  \
                const name##_block made = make_##name(bits[i], given.from);                        \
                for (int64_t n = 0; n < per_block; n++)                                            \
                    ebb_at(given.out, (first + i) * per_block + n) = made.values[n];               \
            }                                                                                      \
        }                                                                                          \
        if (whole_end < box->end[2] && box->first[2] <= whole_end)                                 \
            ebb_internal_body_##name(0, whole_end, given.out, given.from, given.replays);          \
    }

#define LOOPS(unit_loop, name)                       \
    {{ebb_spread_over_threads, EBB_PARALLEL_BLOCKS}, \
     .loops = {unit_loop, ebb_internal_any_loop_##name}},
#define LOOPS_AT_LEVEL(level, name) LOOPS(name##_##level, name)
#define BUILTIN(name)                           \
    EBB_EACH_HIGHER_LEVEL(DEFINE_LOOP, name)    \
    static const ebb_builtin name##_builtin = { \
        ebb_internal_kernel_##name,             \
        {LOOPS(ebb_internal_unit_loop_##name, name) EBB_EACH_HIGHER_LEVEL(LOOPS_AT_LEVEL, name)}};

/* Signed integers share the kernels of unsigned ones. */
#define INTEGER_VARIANTS(bits)                                 \
    EBB_BUILTIN_VARIANT(EBB_I##bits, integers_uint##bits##_t), \
        EBB_BUILTIN_VARIANT(EBB_U##bits, integers_uint##bits##_t)

/* NOLINTEND(bugprone-macro-parentheses) */

BUILTIN(uniform_double)
BUILTIN(uniform_float)
BUILTIN(normal_double)
BUILTIN(normal_float)
BUILTIN(integers_uint64_t)
BUILTIN(integers_uint32_t)
BUILTIN(integers_uint16_t)
BUILTIN(integers_uint8_t)

const ebb_variant ebb_uniform_variants[] = {
    EBB_BUILTIN_VARIANT(EBB_F64, uniform_double), EBB_BUILTIN_VARIANT(EBB_F32, uniform_float), {0}};
const ebb_variant ebb_normal_variants[] = {
    EBB_BUILTIN_VARIANT(EBB_F64, normal_double), EBB_BUILTIN_VARIANT(EBB_F32, normal_float), {0}};
const ebb_variant ebb_integer_variants[] = {
    INTEGER_VARIANTS(64), INTEGER_VARIANTS(32), INTEGER_VARIANTS(16), INTEGER_VARIANTS(8), {0}};
