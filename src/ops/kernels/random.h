/* Each item turns one block of Philox4x32-10 into four f32s, two f64s or one integer. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/kernels/random.h");

#include "ops/kernels/common.h"

/* Words 0 and 1 of the counter and of a block are `low`, least significant first. */
typedef struct {
    uint64_t low;
    uint64_t high;
} bits128;

typedef struct {
    uint64_t seed;
    uint64_t sequence;
    uint64_t position;
} generator;

#define LOW_32(bits) ((bits)&0xffffffffU)

/* Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011). Each word
 * has 64 bits of room, where a vector unit leaves its product. The upper half is rubbish until the
 * end. */
static inline bits128 philox(generator from, int64_t block) {
    uint64_t position = from.position + (uint64_t)block;
    uint64_t w0 = position, w1 = position >> 32, w2 = from.sequence, w3 = from.sequence >> 32;
    UNROLLED
    for (uint32_t turn = 0; turn < 10; turn++) {
        uint64_t first = LOW_32(w0) * 0xD2511F53U;
        uint64_t second = LOW_32(w2) * 0xCD9E8D57U;
        w0 = second >> 32 ^ w1 ^ ((uint32_t)from.seed + turn * 0x9E3779B9U);
        w2 = first >> 32 ^ w3 ^ ((uint32_t)(from.seed >> 32) + turn * 0xBB67AE85U);
        w1 = second;
        w3 = first;
    }
    bits128 made = {LOW_32(w0) | w1 << 32, LOW_32(w2) | w3 << 32};
    return made;
}

static inline float unit_float(uint64_t bits) {
    return (float)(int32_t)(LOW_32(bits) >> 8) * 0x1p-24F;
}

EBB_KERNEL(uniform_float, (i), EBB_ARRAY(float, 1) out, EBB_VALUE(generator) from) {
    bits128 bits = philox(from, i);
    ebb_at(out, 4 * i) = unit_float(bits.low);
    ebb_at(out, 4 * i + 1) = unit_float(bits.low >> 32);
    ebb_at(out, 4 * i + 2) = unit_float(bits.high);
    ebb_at(out, 4 * i + 3) = unit_float(bits.high >> 32);
}

/* Box and Muller's method, given u above 0 and up to 1, a turn from 0 to 1 within one quadrant, and
 * two bits that pick the quadrant. The series take the place of log, sin and cos, whose calls would
 * not vectorise. A logarithm's argument is split into 2^exponent and a factor near 1. */
#define NORMAL_PAIR(T, Bits, FRACTION_BITS, TERMS)                                               \
    typedef union {                                                                              \
        T value;                                                                                 \
        Bits bits;                                                                               \
    } pun_##T;                                                                                   \
    typedef struct {                                                                             \
        T first, second;                                                                         \
    } pair_##T;                                                                                  \
    static inline T logarithm_##T(T u) {                                                         \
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
    static inline pair_##T normal_pair_##T(T u, T turn, Bits quadrant) {                         \
        T angle = (turn - (T)0.5F) * (T)M_PI_2, sine = 1, cosine = 1;                            \
        UNROLLED for (int k = (TERMS)-1; k > 0; k--) {                                           \
            sine = 1 - sine * (angle * angle) * ((T)1 / (T)(2 * k * (2 * k + 1)));               \
            cosine = 1 - cosine * (angle * angle) * ((T)1 / (T)(2 * k * (2 * k - 1)));           \
        }                                                                                        \
        pun_##T radius = {sqrt(-2 * logarithm_##T(u))};                                          \
        radius.bits ^= quadrant << (8 * sizeof(T) - 1);                                          \
        pair_##T made = {radius.value * (quadrant & 2 ? sine * angle : cosine),                  \
                         radius.value * (quadrant & 2 ? cosine : sine * angle)};                 \
        return made;                                                                             \
    }

NORMAL_PAIR(float, uint32_t, 23, 5)

/* The radius gets 31 bits, so that the tails reach past 6.5. */
static inline pair_float normals_from(uint64_t bits) {
    float u = (float)(int32_t)(LOW_32(bits) >> 1 | 1) * 0x1p-31F;
    return normal_pair_float(u, unit_float(bits >> 32), (uint32_t)(bits >> 32));
}

EBB_KERNEL(normal_float, (i), EBB_ARRAY(float, 1) out, EBB_VALUE(generator) from) {
    bits128 bits = philox(from, i);
    pair_float low = normals_from(bits.low);
    pair_float high = normals_from(bits.high);
    ebb_at(out, 4 * i) = low.first;
    ebb_at(out, 4 * i + 1) = low.second;
    ebb_at(out, 4 * i + 2) = high.first;
    ebb_at(out, 4 * i + 3) = high.second;
}

#if EBB_HAS_F64
NORMAL_PAIR(double, uint64_t, 52, 9)

/* The top 53 bits over 2^53, without a conversion, which AVX2 lacks. Both steps are exact. */
static inline double unit_double(uint64_t bits) {
    pun_double most = {1}, last = {0x1p-53};
    most.bits |= bits >> 12;
    last.bits &= 0 - (bits >> 11 & 1);
    return (most.value - 1) + last.value;
}

EBB_KERNEL(uniform_double, (i), EBB_ARRAY(double, 1) out, EBB_VALUE(generator) from) {
    bits128 bits = philox(from, i);
    ebb_at(out, 2 * i) = unit_double(bits.low);
    ebb_at(out, 2 * i + 1) = unit_double(bits.high);
}

EBB_KERNEL(normal_double, (i), EBB_ARRAY(double, 1) out, EBB_VALUE(generator) from) {
    bits128 bits = philox(from, i);
    pair_double made =
        normal_pair_double(1 - unit_double(bits.low), unit_double(bits.high), bits.high);
    ebb_at(out, 2 * i) = made.first;
    ebb_at(out, 2 * i + 1) = made.second;
}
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

#define INTEGERS(T)                                                                             \
    EBB_KERNEL(integers_##T, (i), EBB_ARRAY(T, 1) out, EBB_VALUE(generator) from, uint64_t low, \
               uint64_t count) {                                                                \
        ebb_at(out, i) = (T)(low + below(count, philox(from, i)));                              \
    }

INTEGERS(uint8_t)
INTEGERS(uint16_t)
INTEGERS(uint32_t)
INTEGERS(uint64_t)
