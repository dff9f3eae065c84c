/* Each item turns one block of Philox4x32-10 into four f32s, two f64s or one integer. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/random/kernels.h");

#include "ops/random/generator.h"

#ifdef EBB_ON_DEVICE
#define IS_IN_GRAPH(replays) ((replays).dims[0] > 0)
#else
#define IS_IN_GRAPH(replays) false
#endif

/* 2^64 over the golden ratio, so that no replay's key is near another's, or near the seed. */
#define KEY_STEP UINT64_C(0x9E3779B97F4A7C15)

/* Makes a kernel of a function make_NAME, which gives a NAME_block. A row's last block may be cut
 * short.
 *
 * In a graph, `replays` has one element, which counts them and changes the key. A second launch,
 * with an empty `out`, adds 1 to it. That needs no other program, which could not be compiled
 * during a capture. */
#define DRAW(name, T, count)                                                      \
    EBB_KERNEL(name, (i), EBB_ARRAY(T, 1) out, EBB_VALUE(generator) from,         \
               EBB_ARRAY(uint64_t, 1) replays) {                                  \
        ebb_random_state key = from.key;                                          \
        if (IS_IN_GRAPH(replays) && out.dims[0] == 0) {                           \
            ebb_at(replays, 0) += 1;                                              \
            return;                                                               \
        }                                                                         \
        if (IS_IN_GRAPH(replays))                                                 \
            key.seed += ebb_at(replays, 0) * KEY_STEP;                            \
        const name##_block made = make_##name(ebb_internal_philox(key, i), from); \
        EBB_INTERNAL_UNROLL_FULLY for (int n = 0; n < (count); n++) {             \
            if (n == 0 || i * (count) + n < out.dims[0])                          \
                ebb_at(out, i *(count) + n) = made.values[n];                     \
        }                                                                         \
    }

#define FLOATS(name, T, count, Block, convert)                                                \
    typedef Block name##_block;                                                               \
    EBB_INTERNAL_PHILOX_INLINE Block make_##name(ebb_internal_bits128 bits, generator from) { \
        (void)from;                                                                           \
        return convert(bits);                                                                 \
    }                                                                                         \
    DRAW(name, T, count)

FLOATS(uniform_float, float, 4, ebb_random_f32x4, ebb_internal_uniform_f32x4)
FLOATS(normal_float, float, 4, ebb_random_f32x4, ebb_internal_normal_f32x4)
#if EBB_HAS_F64
FLOATS(uniform_double, double, 2, ebb_random_f64x2, ebb_internal_uniform_f64x2)
FLOATS(normal_double, double, 2, ebb_random_f64x2, ebb_internal_normal_f64x2)
#endif

#define INTEGERS(T)                                                                               \
    typedef struct {                                                                              \
        T values[1];                                                                              \
    } integers_##T##_block;                                                                       \
    EBB_INTERNAL_PHILOX_INLINE integers_##T##_block make_integers_##T(ebb_internal_bits128 bits,  \
                                                                      generator from) {           \
        const integers_##T##_block made = {{(T)ebb_internal_integer(bits, from.low, from.high)}}; \
        return made;                                                                              \
    }                                                                                             \
    DRAW(integers_##T, T, 1)

INTEGERS(uint8_t)
INTEGERS(uint16_t)
INTEGERS(uint32_t)
INTEGERS(uint64_t)
