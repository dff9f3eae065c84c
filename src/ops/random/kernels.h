/* Each item turns one block of Philox4x32-10 into four f32s, two f64s or one integer. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/random/kernels.h");

#include "ops/random/philox.h"

/* clang would leave these as calls, and no loop around one vectorises. */
#define INLINED __attribute__((always_inline)) static inline

#ifdef EBB_ON_DEVICE
#define IS_IN_GRAPH(replays) ((replays).dims[0] > 0)
#else
#define IS_IN_GRAPH(replays) false
#endif

/* 2^64 over the golden ratio, so that no replay's key is near another's, or near the seed. */
#define KEY_STEP UINT64_C(0x9E3779B97F4A7C15)

/* Makes a kernel of a function make_NAME. A row's last block may be cut short.
 *
 * In a graph, `replays` has one element, which counts them and changes the key. A second launch,
 * with an empty `out`, adds 1 to it. That needs no other program, which could not be compiled
 * during a capture. */
#define DRAW(name, T, count)                                              \
    typedef struct {                                                      \
        T values[count];                                                  \
    } name##_block;                                                       \
    EBB_KERNEL(name, (i), EBB_ARRAY(T, 1) out, EBB_VALUE(generator) from, \
               EBB_ARRAY(uint64_t, 1) replays) {                          \
        generator keyed = from;                                           \
        if (IS_IN_GRAPH(replays) && out.dims[0] == 0) {                   \
            ebb_at(replays, 0) += 1;                                      \
            return;                                                       \
        }                                                                 \
        if (IS_IN_GRAPH(replays))                                         \
            keyed.seed += ebb_at(replays, 0) * KEY_STEP;                  \
        name##_block made;                                                \
        make_##name(made.values, philox(keyed, i), from);                 \
        UNROLLED for (int n = 0; n < (count); n++) {                      \
            if (n == 0 || i * (count) + n < out.dims[0])                  \
                ebb_at(out, i *(count) + n) = made.values[n];             \
        }                                                                 \
    }
#define MAKE(name, T)                                           \
    INLINED void make_##name(EBB_LOCAL T *values, bits128 bits, \
                             generator from __attribute__((unused)))

static inline float unit_float(uint64_t bits) {
    return (float)(int32_t)(LOW_32(bits) >> 8) * 0x1p-24F;
}

MAKE(uniform_float, float) {
    values[0] = unit_float(bits.low);
    values[1] = unit_float(bits.low >> 32);
    values[2] = unit_float(bits.high);
    values[3] = unit_float(bits.high >> 32);
}
DRAW(uniform_float, float, 4)

/* Box and Muller's method, given u above 0 and up to 1, a turn from 0 to 1 within one quadrant, and
 * two bits that pick the quadrant. The series take the place of log, sin and cos, whose calls would
 * not vectorise. A logarithm's argument is split into 2^exponent and a factor near 1. */
#define NORMAL_PAIR(T, Bits, FRACTION_BITS, TERMS)                                               \
    typedef struct {                                                                             \
        T first, second;                                                                         \
    } pair_##T;                                                                                  \
    INLINED T logarithm_##T(T u) {                                                               \
        pun_##T x = {u}, root = {(T)M_SQRT1_2}, shifter = {(T)((Bits)3 << ((FRACTION_BITS)-1))}; \
        Bits halvings =                                                                          \
            (root.bits + ((Bits)1 << (FRACTION_BITS)) - 1 - x.bits) >> (FRACTION_BITS);          \
        pun_##T counted = shifter;                                                               \
        counted.bits += halvings;                                                                \
        x.bits += halvings << (FRACTION_BITS);                                                   \
        T s = (x.value - 1) / (x.value + 1), series = 0;                                         \
        UNROLLED for (int k = TERMS; k >= 0; k--) series =                                       \
            series * (s * s) + (T)2 / (T)(2 * k + 1);                                            \
        return s * series - (counted.value - shifter.value) * (T)M_LN2;                          \
    }                                                                                            \
    INLINED pair_##T normal_pair_##T(T u, T turn, Bits quadrant) {                               \
        T angle = (turn - (T)0.5F) * (T)M_PI_2, sine = 1, cosine = 1;                            \
        UNROLLED for (int k = (TERMS)-1; k > 0; k--) {                                           \
            sine = 1 - sine * (angle * angle) * ((T)1 / (T)(2 * k * (2 * k + 1)));               \
            cosine = 1 - cosine * (angle * angle) * ((T)1 / (T)(2 * k * (2 * k - 1)));           \
        }                                                                                        \
        pun_##T radius = {ebb_sqrt(-2 * logarithm_##T(u))};                                      \
        radius.bits ^= quadrant << (8 * sizeof(T) - 1);                                          \
        pair_##T made = {radius.value * (quadrant & 2 ? sine * angle : cosine),                  \
                         radius.value * (quadrant & 2 ? cosine : sine * angle)};                 \
        return made;                                                                             \
    }

NORMAL_PAIR(float, uint32_t, 23, 5)

/* The radius gets 31 bits, so that the tails reach past 6.5. */
INLINED pair_float normals_from(uint64_t bits) {
    float u = (float)(int32_t)(LOW_32(bits) >> 1 | 1) * 0x1p-31F;
    return normal_pair_float(u, unit_float(bits >> 32), (uint32_t)(bits >> 32));
}

MAKE(normal_float, float) {
    pair_float low = normals_from(bits.low);
    pair_float high = normals_from(bits.high);
    values[0] = low.first;
    values[1] = low.second;
    values[2] = high.first;
    values[3] = high.second;
}
DRAW(normal_float, float, 4)

#if EBB_HAS_F64
NORMAL_PAIR(double, uint64_t, 52, 9)

/* The top 53 bits over 2^53, without a conversion, which AVX2 lacks. Both steps are exact. */
static inline double unit_double(uint64_t bits) {
    pun_double most = {1}, last = {0x1p-53};
    most.bits |= bits >> 12;
    last.bits &= 0 - (bits >> 11 & 1);
    return (most.value - 1) + last.value;
}

MAKE(uniform_double, double) {
    values[0] = unit_double(bits.low);
    values[1] = unit_double(bits.high);
}
DRAW(uniform_double, double, 2)

MAKE(normal_double, double) {
    pair_double made =
        normal_pair_double(1 - unit_double(bits.low), unit_double(bits.high), bits.high);
    values[0] = made.first;
    values[1] = made.second;
}
DRAW(normal_double, double, 2)
#endif

static inline uint64_t high_product(uint64_t a, uint64_t b) {
    uint64_t middle = (a >> 32) * LOW_32(b) + (LOW_32(a) * LOW_32(b) >> 32);
    uint64_t other = LOW_32(a) * (b >> 32) + LOW_32(middle);
    return (a >> 32) * (b >> 32) + (middle >> 32) + (other >> 32);
}

/* Scales all 128 bits, so that no value is more likely than another by more than 2^-64 of its
 * share. */
static inline uint64_t below(uint64_t count, bits128 bits) {
    uint64_t carried = high_product(bits.low, count);
    return high_product(bits.high, count) + (bits.high * count + carried < carried);
}

#define INTEGERS(T)                                                             \
    MAKE(integers_##T, T) {                                                     \
        values[0] = (T)(from.lowest_integer + below(from.integer_count, bits)); \
    }                                                                           \
    DRAW(integers_##T, T, 1)

INTEGERS(uint8_t)
INTEGERS(uint16_t)
INTEGERS(uint32_t)
INTEGERS(uint64_t)
