/* Random numbers for kernels, helpers and host code. <ebbpool/kernel.h> includes this header.
 *
 *     EBB_KERNEL(shake, (i), EBB_ARRAY(float, 1) x, EBB_VALUE(ebb_random_state) key) {
 *         ebb_at(x, i) += ebb_randn_f32(key, i);
 *     }
 *
 *     ebb_launch(shake, (n), x, ebb_next_random_key());
 *
 * Each function is pure. It gives element n of the array that ebb_rand, ebb_randn or ebb_randint
 * would make if the thread's generator were in the state `key`. Uniform numbers and integers are
 * the same bits everywhere. Normal numbers may differ in the last bits between devices, and with a
 * compiler's flags.
 *
 * All the functions read the same bits of a key. So numbers from one key are independent only if
 * they come from one function, with different n. Give any other function a key of its own.
 *
 * A CUDA graph keeps the key that it captured, like any other argument, so each replay gets the
 * same numbers. For new ones, count the replays in an array, and draw from
 * ebb_random_subkey(key, count). */
#ifndef EBBPOOL_PHILOX_H
#define EBBPOOL_PHILOX_H

#ifndef EBB_ON_DEVICE
#include <ebbpool/base.h>
#include <ebbpool/internal/numbers.h>
#include <ebbpool/maths.h>
#include <ebbpool/random_state.h>
#endif

/** The state that ebb_seed(seed) sets. */
static inline ebb_random_state ebb_random_key(uint64_t seed);

/** A key whose numbers are independent of those of every other subkey. It is what call n of
 *  ebb_next_random_key would give from the state `key`, counting from 0. */
static inline ebb_random_state ebb_random_subkey(ebb_random_state key, int64_t n);

/** Uniform from 0 up to but not including 1, with 24 random bits. */
static inline float ebb_rand_f32(ebb_random_state key, int64_t n);

/** Standard normal. */
static inline float ebb_randn_f32(ebb_random_state key, int64_t n);

/** Uniform from low up to but not including high, which must be greater. The number is that of
 *  ebb_randint for every integer type. */
static inline int64_t ebb_randint_i64(ebb_random_state key, int64_t n, int64_t low, int64_t high);

typedef struct ebb_random_f32x4 {
    float values[4];
    float internal_padding;
} ebb_random_f32x4;

/** Elements 4 * block to 4 * block + 3. Philox makes them together, so this is quicker than four
 *  calls for one element. */
static inline ebb_random_f32x4 ebb_rand_f32x4(ebb_random_state key, int64_t block);
static inline ebb_random_f32x4 ebb_randn_f32x4(ebb_random_state key, int64_t block);

/* Where EBB_HAS_F64 is 1, there are the same for double. A uniform number has 53 random bits, and
 * an ebb_random_f64x2 has two `values`: elements 2 * block and 2 * block + 1.
 *
 *     double ebb_rand_f64(ebb_random_state key, int64_t n);
 *     double ebb_randn_f64(ebb_random_state key, int64_t n);
 *     ebb_random_f64x2 ebb_rand_f64x2(ebb_random_state key, int64_t block);
 *     ebb_random_f64x2 ebb_randn_f64x2(ebb_random_state key, int64_t block); */

/* Internals. Device compilers read this file too, and the library's own draws are made of it. */

/* clang would leave these functions as calls, and no loop around one vectorises. */
#define EBB_INTERNAL_PHILOX_INLINE __attribute__((always_inline)) static inline

#if defined(EBB_ON_DEVICE) || defined(__clang__)
#define EBB_INTERNAL_UNROLL_FULLY _Pragma("unroll")
#elif defined(__CUDACC__)
#define EBB_INTERNAL_UNROLL_FULLY
#else
#define EBB_INTERNAL_UNROLL_FULLY _Pragma("GCC unroll 16")
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names. */

/* Philox4x32-10: Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3"
 * (2011). Its steps are macros, so that they serve vectors of words too.
 *
 * Each of a block's four words has 64 bits of room, where a vector unit leaves its product. The
 * upper half is rubbish until the end. */
#define EBB_INTERNAL_LOW_32(bits) ((bits)&0xffffffffU)
#define EBB_INTERNAL_PHILOX_TURNS 10
#define EBB_INTERNAL_PHILOX_START(w, position, sequence) \
    (w[0] = (position), w[1] = (position) >> 32, w[2] = (sequence), w[3] = (sequence) >> 32)
#define EBB_INTERNAL_PHILOX_TURN(Word, product, w, seed, turn)                                    \
    do {                                                                                          \
        const Word product_0 = product(w[0], 0xD2511F53U);                                        \
        const Word product_2 = product(w[2], 0xCD9E8D57U);                                        \
        w[0] = product_2 >> 32 ^ w[1] ^ (EBB_INTERNAL_CAST(uint32_t, seed) + turn * 0x9E3779B9U); \
        w[2] = product_0 >> 32 ^ w[3] ^                                                           \
               (EBB_INTERNAL_CAST(uint32_t, (seed) >> 32) + turn * 0xBB67AE85U);                  \
        w[1] = product_2;                                                                         \
        w[3] = product_0;                                                                         \
    } while (0)
#define EBB_INTERNAL_PHILOX_HALF(w, first) (EBB_INTERNAL_LOW_32(w[first]) | w[first + 1] << 32)

/* Box and Muller's method, given u above 0 and up to 1, a turn from 0 to 1 within one quadrant, and
 * two bits that pick the quadrant. The series take the place of log, sin and cos, whose calls would
 * not vectorise. A logarithm's argument is split into 2^-exponent and a factor near 1. F is the
 * suffix of a literal of type T, since strict C has no M_PI and its kin. */
#define EBB_INTERNAL_DEFINE_NORMAL_PAIR(T, F, Bits, FRACTION_BITS, TERMS)                          \
    typedef union {                                                                                \
        T value;                                                                                   \
        Bits bits;                                                                                 \
    } ebb_internal_pun_##T;                                                                        \
    typedef struct {                                                                               \
        T first, second;                                                                           \
    } ebb_internal_pair_##T;                                                                       \
    EBB_INTERNAL_PHILOX_INLINE T ebb_internal_logarithm_##T(T u) {                                 \
        const Bits lowest = 1, doubling = lowest << FRACTION_BITS;                                 \
        ebb_internal_pun_##T x = {u}, root_of_half = {0.70710678118654752440##F};                  \
        const Bits halvings = (root_of_half.bits + doubling - 1 - x.bits) >> FRACTION_BITS;        \
        const T exponent = EBB_INTERNAL_CAST(T, EBB_INTERNAL_CAST(int32_t, halvings));             \
        x.bits += halvings << FRACTION_BITS;                                                       \
        T s = (x.value - 1) / (x.value + 1), series = 0;                                           \
        EBB_INTERNAL_UNROLL_FULLY for (int k = TERMS; k >= 0; k--) {                               \
            series = series * (s * s) + 2 / EBB_INTERNAL_CAST(T, 2 * k + 1);                       \
        }                                                                                          \
        return s * series - exponent * 0.69314718055994530942##F;                                  \
    }                                                                                              \
    EBB_INTERNAL_PHILOX_INLINE ebb_internal_pair_##T ebb_internal_normal_pair_##T(T u, T turn,     \
                                                                                  Bits quadrant) { \
        T angle = (turn - 0.5##F) * 1.57079632679489661923##F, sine = 1, cosine = 1;               \
        EBB_INTERNAL_UNROLL_FULLY for (int k = TERMS - 1; k > 0; k--) {                            \
            sine = 1 - sine * (angle * angle) * (1 / EBB_INTERNAL_CAST(T, 2 * k * (2 * k + 1)));   \
            cosine =                                                                               \
                1 - cosine * (angle * angle) * (1 / EBB_INTERNAL_CAST(T, 2 * k * (2 * k - 1)));    \
        }                                                                                          \
        ebb_internal_pun_##T radius = {ebb_sqrt(-2 * ebb_internal_logarithm_##T(u))};              \
        radius.bits ^= quadrant << (8 * sizeof(T) - 1);                                            \
        const ebb_internal_pair_##T made = {radius.value * (quadrant & 2 ? sine * angle : cosine), \
                                            radius.value *                                         \
                                                (quadrant & 2 ? cosine : sine * angle)};           \
        return made;                                                                               \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

/* Words 0 and 1 of the counter and of a block are `low`, least significant first. */
typedef struct ebb_internal_bits128 {
    uint64_t low;
    uint64_t high;
} ebb_internal_bits128;

EBB_INTERNAL_PHILOX_INLINE uint64_t ebb_internal_low_product(uint64_t a, uint32_t b) {
    return EBB_INTERNAL_LOW_32(a) * b;
}

EBB_INTERNAL_PHILOX_INLINE ebb_internal_bits128 ebb_internal_philox(ebb_random_state key,
                                                                    int64_t block) {
    const uint64_t position = key.position + EBB_INTERNAL_CAST(uint64_t, block);
    uint64_t words[4];
    EBB_INTERNAL_PHILOX_START(words, position, key.sequence);
    EBB_INTERNAL_UNROLL_FULLY
    for (uint32_t turn = 0; turn < EBB_INTERNAL_PHILOX_TURNS; turn++)
        EBB_INTERNAL_PHILOX_TURN(uint64_t, ebb_internal_low_product, words, key.seed, turn);
    const ebb_internal_bits128 made = {EBB_INTERNAL_PHILOX_HALF(words, 0),
                                       EBB_INTERNAL_PHILOX_HALF(words, 2)};
    return made;
}

/* Half n of a key's blocks, counted from the low half of the first. */
EBB_INTERNAL_PHILOX_INLINE uint64_t ebb_internal_philox_half(ebb_random_state key, int64_t n) {
    const ebb_internal_bits128 bits = ebb_internal_philox(key, n >> 1);
    return n & 1 ? bits.high : bits.low;
}

EBB_INTERNAL_PHILOX_INLINE ebb_random_state ebb_random_key(uint64_t seed) {
    const ebb_random_state made = {seed, 0, 0};
    return made;
}

EBB_INTERNAL_PHILOX_INLINE ebb_random_state ebb_random_subkey(ebb_random_state key, int64_t n) {
    const ebb_internal_bits128 bits = ebb_internal_philox(key, n);
    const ebb_random_state made = {bits.low, bits.high, 0};
    return made;
}

/* Integers: one from each block. */

EBB_INTERNAL_PHILOX_INLINE uint64_t ebb_internal_high_product(uint64_t a, uint64_t b) {
    const uint64_t a_low = EBB_INTERNAL_LOW_32(a), b_low = EBB_INTERNAL_LOW_32(b);
    const uint64_t middle = (a >> 32) * b_low + (a_low * b_low >> 32);
    const uint64_t other = a_low * (b >> 32) + EBB_INTERNAL_LOW_32(middle);
    return (a >> 32) * (b >> 32) + (middle >> 32) + (other >> 32);
}

/* Scales all 128 bits, so that no value is more likely than another by more than 2^-64 of its
 * share. */
EBB_INTERNAL_PHILOX_INLINE int64_t ebb_internal_integer(ebb_internal_bits128 bits, int64_t low,
                                                        int64_t high) {
    const uint64_t lowest = EBB_INTERNAL_CAST(uint64_t, low);
    const uint64_t count = EBB_INTERNAL_CAST(uint64_t, high) - lowest;
    const uint64_t carried = ebb_internal_high_product(bits.low, count);
    const uint64_t offset =
        ebb_internal_high_product(bits.high, count) + (bits.high * count + carried < carried);
    return EBB_INTERNAL_CAST(int64_t, lowest + offset);
}

EBB_INTERNAL_PHILOX_INLINE int64_t ebb_randint_i64(ebb_random_state key, int64_t n, int64_t low,
                                                   int64_t high) {
    return ebb_internal_integer(ebb_internal_philox(key, n), low, high);
}

/* Floats: four from each block. Without its padding, clang would return an ebb_random_f32x4 as two
 * vectors, and then could not vectorise a loop that stores its values. */

EBB_INTERNAL_DEFINE_NORMAL_PAIR(float, F, uint32_t, 23, 5)

/* Bits 8 to 31, over 2^24. */
EBB_INTERNAL_PHILOX_INLINE float ebb_internal_unit_float(uint64_t bits) {
    const int32_t top_bits = EBB_INTERNAL_CAST(int32_t, EBB_INTERNAL_LOW_32(bits) >> 8);
    return EBB_INTERNAL_CAST(float, top_bits) * (1.0F / (1 << 24));
}

/* The radius gets 31 bits, so that the tails reach past 6.5. */
EBB_INTERNAL_PHILOX_INLINE ebb_internal_pair_float ebb_internal_normal_floats(uint64_t bits) {
    const int32_t odd = EBB_INTERNAL_CAST(int32_t, EBB_INTERNAL_LOW_32(bits) >> 1 | 1);
    const float u = EBB_INTERNAL_CAST(float, odd) * (1 / EBB_INTERNAL_CAST(float, 1U << 31));
    return ebb_internal_normal_pair_float(u, ebb_internal_unit_float(bits >> 32),
                                          EBB_INTERNAL_CAST(uint32_t, bits >> 32));
}

EBB_INTERNAL_PHILOX_INLINE ebb_random_f32x4 ebb_internal_uniform_f32x4(ebb_internal_bits128 bits) {
    const ebb_random_f32x4 made = {
        {ebb_internal_unit_float(bits.low), ebb_internal_unit_float(bits.low >> 32),
         ebb_internal_unit_float(bits.high), ebb_internal_unit_float(bits.high >> 32)},
        0};
    return made;
}

EBB_INTERNAL_PHILOX_INLINE ebb_random_f32x4 ebb_internal_normal_f32x4(ebb_internal_bits128 bits) {
    const ebb_internal_pair_float low = ebb_internal_normal_floats(bits.low);
    const ebb_internal_pair_float high = ebb_internal_normal_floats(bits.high);
    const ebb_random_f32x4 made = {{low.first, low.second, high.first, high.second}, 0};
    return made;
}

EBB_INTERNAL_PHILOX_INLINE ebb_random_f32x4 ebb_rand_f32x4(ebb_random_state key, int64_t block) {
    return ebb_internal_uniform_f32x4(ebb_internal_philox(key, block));
}

EBB_INTERNAL_PHILOX_INLINE ebb_random_f32x4 ebb_randn_f32x4(ebb_random_state key, int64_t block) {
    return ebb_internal_normal_f32x4(ebb_internal_philox(key, block));
}

EBB_INTERNAL_PHILOX_INLINE float ebb_rand_f32(ebb_random_state key, int64_t n) {
    return ebb_internal_unit_float(ebb_internal_philox_half(key, n >> 1) >> 32 * (n & 1));
}

EBB_INTERNAL_PHILOX_INLINE float ebb_randn_f32(ebb_random_state key, int64_t n) {
    const ebb_internal_pair_float both =
        ebb_internal_normal_floats(ebb_internal_philox_half(key, n >> 1));
    return n & 1 ? both.second : both.first;
}

/* Doubles: two from each block. */

#if EBB_HAS_F64
typedef struct ebb_random_f64x2 {
    double values[2];
} ebb_random_f64x2;

EBB_INTERNAL_DEFINE_NORMAL_PAIR(double, , uint64_t, 52, 9)

/* The top 53 bits over 2^53, without a conversion, which AVX2 lacks. The first 52 make a number
 * from 1 to 2, and the last chooses whether 1 or 1 - 2^-53 is taken from it. That is exact, and is
 * one step, so that -ffast-math has nothing to reorder. */
EBB_INTERNAL_PHILOX_INLINE double ebb_internal_unit_double(uint64_t bits) {
    ebb_internal_pun_double above_one = {1}, near_one = {1};
    above_one.bits |= bits >> 12;
    near_one.bits -= bits >> 11 & 1;
    return above_one.value - near_one.value;
}

EBB_INTERNAL_PHILOX_INLINE ebb_random_f64x2 ebb_internal_uniform_f64x2(ebb_internal_bits128 bits) {
    const ebb_random_f64x2 made = {
        {ebb_internal_unit_double(bits.low), ebb_internal_unit_double(bits.high)}};
    return made;
}

EBB_INTERNAL_PHILOX_INLINE ebb_random_f64x2 ebb_internal_normal_f64x2(ebb_internal_bits128 bits) {
    const ebb_internal_pair_double both = ebb_internal_normal_pair_double(
        1 - ebb_internal_unit_double(bits.low), ebb_internal_unit_double(bits.high), bits.high);
    const ebb_random_f64x2 made = {{both.first, both.second}};
    return made;
}

EBB_INTERNAL_PHILOX_INLINE ebb_random_f64x2 ebb_rand_f64x2(ebb_random_state key, int64_t block) {
    return ebb_internal_uniform_f64x2(ebb_internal_philox(key, block));
}

EBB_INTERNAL_PHILOX_INLINE ebb_random_f64x2 ebb_randn_f64x2(ebb_random_state key, int64_t block) {
    return ebb_internal_normal_f64x2(ebb_internal_philox(key, block));
}

EBB_INTERNAL_PHILOX_INLINE double ebb_rand_f64(ebb_random_state key, int64_t n) {
    return ebb_internal_unit_double(ebb_internal_philox_half(key, n));
}

EBB_INTERNAL_PHILOX_INLINE double ebb_randn_f64(ebb_random_state key, int64_t n) {
    const ebb_random_f64x2 both = ebb_randn_f64x2(key, n >> 1);
    return n & 1 ? both.values[1] : both.values[0];
}
#endif

#endif
