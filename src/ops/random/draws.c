/* On x86, the CPU's loops run Philox in vector registers. Compilers do not find the instruction
 * that multiplies only the low halves of the lanes, which is three times as fast. */
#include "ops/random/draws.h"

#include "ops/random/kernels.h"

#define UNROLLED EBB_INTERNAL_UNROLL_FULLY

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and attributes. */

#if EBB_LEVELS > 1
#include <immintrin.h>

#define BATCH_BLOCKS 64

typedef struct {
    _Alignas(64) uint64_t low[BATCH_BLOCKS];
    uint64_t high[BATCH_BLOCKS];
} batch;

/* Makes at least `count` blocks. Several vectors are in flight, to hide a product's latency. */
#define DEFINE_BATCH(level, Native, multiply, in_flight)                                          \
    typedef uint64_t words_##level __attribute__((vector_size(sizeof(Native)), may_alias));       \
    EBB_TARGET_##level static inline words_##level product_##level(words_##level a, uint32_t b) { \
        return (words_##level)multiply((Native)a, (Native)((words_##level){0} + b));              \
    }                                                                                             \
    EBB_TARGET_##level __attribute__((noinline)) static void make_batch_##level(                  \
        batch *restrict made, const ebb_random_state *restrict from, int64_t first,               \
        int64_t count) {                                                                          \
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
                EBB_INTERNAL_PHILOX_START(w[n], position, (words_##level){0} + from->sequence);   \
            UNROLLED for (uint32_t turn = 0; turn < EBB_INTERNAL_PHILOX_TURNS; turn++) {          \
                UNROLLED for (int n = 0; n < in_flight; n++) EBB_INTERNAL_PHILOX_TURN(            \
                    words_##level, product_##level, w[n], from->seed, turn);                      \
            }                                                                                     \
            UNROLLED for (int n = 0; n < in_flight; n++) {                                        \
                ((words_##level *)&made->low[start])[n] = EBB_INTERNAL_PHILOX_HALF(w[n], 0);      \
                ((words_##level *)&made->high[start])[n] = EBB_INTERNAL_PHILOX_HALF(w[n], 2);     \
            }                                                                                     \
        }                                                                                         \
    }

DEFINE_BATCH(avx2, __m256i, _mm256_mul_epu32, 2)
DEFINE_BATCH(avx512, __m512i, _mm512_mul_epu32, 4)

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
        for (int64_t first = box->first[2]; first < whole_end; first += BATCH_BLOCKS) {            \
            const int64_t count = ebb_internal_least(whole_end - first, BATCH_BLOCKS);             \
            batch bits;                                                                            \
            make_batch_##level(&bits, &((const form *)room)->from.key, first, count);              \
            for (int64_t i = 0; i < count; i++) {                                                  \
                const ebb_internal_bits128 block = {bits.low[i], bits.high[i]};                    \
                const name##_block made = make_##name(block, given.from);                          \
                for (int64_t n = 0; n < per_block; n++)                                            \
                    ebb_at(given.out, (first + i) * per_block + n) = made.values[n];               \
            }                                                                                      \
        }                                                                                          \
        if (whole_end < box->end[2] && box->first[2] <= whole_end)                                 \
            ebb_internal_body_##name(0, whole_end, given.out, given.from, given.replays);          \
    }

#define LOOPS(unit_loop, name)                      \
    {{ebb_spread_over_openmp, EBB_PARALLEL_BLOCKS}, \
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
