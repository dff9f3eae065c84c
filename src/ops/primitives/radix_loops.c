#include "ops/primitives/radix_loops.h"

#include "loops/levels.h"
#include "ops/primitives/planes.h"

#include <string.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names. */

#define DIGIT_OF(T, key) ((size_t)((T)((key) - (T)digit.least) >> digit.shift) & mask)

/* Calls a loop with the values' size last, as a constant if it is a common one. */
#define WITH_VALUE_SIZE(loop, ...) \
    if (value_size == 0)           \
        loop(__VA_ARGS__, 0);      \
    else if (value_size == 4)      \
        loop(__VA_ARGS__, 4);      \
    else if (value_size == 8)      \
        loop(__VA_ARGS__, 8);      \
    else                           \
        loop(__VA_ARGS__, value_size)

/* clang-format off */

/* These gain from wider vectors. */
#define DEFINE_VECTOR_LOOPS(level, T)                                                              \
    EBB_TARGET_##level static bool has_irregular_##T##_##level(const void *given, size_t count,    \
                                                               ebb_key_order order) {              \
        const T *keys = given, sign = (T)order.sign, infinity = (T)order.infinity;                 \
        T found = 0; /* In its top bit. */                                                         \
        ROLLED for (size_t i = 0; i < count; i++) {                                                \
            const T magnitude = keys[i] & (T)~sign;                                                \
            found |= (T)((infinity - magnitude) | ((magnitude - 1) & keys[i]));                    \
        }                                                                                          \
        return found & sign;                                                                       \
    }                                                                                              \
    EBB_TARGET_##level static void recode_##T##_##level(void *given, size_t count,                 \
                                                        ebb_key_order order, bool decodes) {       \
        T *keys = given;                                                                           \
        const T sign = (T)order.sign, turned = decodes ? sign : 0;                                 \
        const T magnitudes = order.infinity ? (T)~sign : 0;                                        \
        ROLLED for (size_t i = 0; i < count; i++) {                                                \
            const T is_negative = (T)(keys[i] ^ turned) >> (8 * sizeof(T) - 1);                    \
            keys[i] ^= sign | (magnitudes & (T)-is_negative);                                      \
        }                                                                                          \
    }                                                                                              \
    EBB_TARGET_##level static ebb_key_survey survey_##T##_##level(const void *given,               \
                                                                  size_t count) {                  \
        const T *keys = given;                                                                     \
        T least = keys[0], greatest = keys[0], descents = 0;                                       \
        ROLLED for (size_t i = 1; i < count; i++) {                                                \
            least = keys[i] < least ? keys[i] : least;                                             \
            greatest = keys[i] > greatest ? keys[i] : greatest;                                    \
            descents |= keys[i] < keys[i - 1];                                                     \
        }                                                                                          \
        return (ebb_key_survey){least, greatest, !descents};                                       \
    }

#define DEFINE_SCALAR_LOOPS(T)                                                                     \
    static size_t find_descent_##T(const void *given, size_t start, size_t count) {                \
        const T *keys = given;                                                                     \
        while (start < count && keys[start] >= keys[start - 1])                                    \
            start++;                                                                               \
        return start;                                                                              \
    }                                                                                              \
    static void tally_##T(size_t tallies[], const void *given, size_t count, ebb_digit digit) {    \
        const T *keys = given;                                                                     \
        const size_t mask = ((size_t)1 << digit.bits) - 1;                                         \
        for (size_t i = 0; i < count; i++)                                                         \
            tallies[DIGIT_OF(T, keys[i])]++;                                                       \
    }                                                                                              \
    EBB_INTERNAL_INLINE void scatter_sized_##T(ebb_records to, ebb_records from, size_t count,     \
                                               size_t places[], ebb_digit digit, size_t size) {    \
        const size_t mask = ((size_t)1 << digit.bits) - 1;                                         \
        ROLLED for (size_t i = 0; i < count; i++) {                                                \
            const T key = ((const T *)from.keys)[i];                                               \
            const size_t place = places[DIGIT_OF(T, key)]++;                                       \
            ((T *)to.keys)[place] = key;                                                           \
            memcpy(to.values + place * size, from.values + i * size, size);                        \
        }                                                                                          \
    }                                                                                              \
    static void scatter_##T(ebb_records to, ebb_records from, size_t count, size_t value_size,     \
                            size_t places[], ebb_digit digit) {                                    \
        WITH_VALUE_SIZE(scatter_sized_##T, to, from, count, places, digit);                        \
    }                                                                                              \
    static void sort_few_##T(ebb_records to, ebb_records from, size_t count, size_t value_size) {  \
        const T *keys = (const T *)from.keys;                                                      \
        size_t places[EBB_FEW_RECORDS];                                                            \
        ROLLED for (size_t i = 0; i < count; i++) {                                                \
            size_t place = i;                                                                      \
            ROLLED for (size_t earlier = 0; earlier < i; earlier++) {                              \
                const size_t goes_later = keys[earlier] > keys[i];                                 \
                places[earlier] += goes_later;                                                     \
                place -= goes_later;                                                               \
            }                                                                                      \
            places[i] = place;                                                                     \
        }                                                                                          \
        ROLLED for (size_t i = 0; i < count; i++) {                                                \
            const size_t place = places[i];                                                        \
            ((T *)to.keys)[place] = keys[i];                                                       \
            WITH_VALUE_SIZE(memcpy, to.values + place * value_size, from.values + i * value_size); \
        }                                                                                          \
    }

#define LIST_LOOPS(level, T)                                                                       \
    {has_irregular_##T##_##level, recode_##T##_##level, survey_##T##_##level, find_descent_##T,    \
     tally_##T, scatter_##T, sort_few_##T},
/* clang-format on */

#define EACH_KEY(X, ...)    \
    X(__VA_ARGS__, uint8_t) \
    X(__VA_ARGS__, uint16_t) X(__VA_ARGS__, uint32_t) X(__VA_ARGS__, uint64_t)

/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_SCALAR_LOOPS(uint8_t)
DEFINE_SCALAR_LOOPS(uint16_t)
DEFINE_SCALAR_LOOPS(uint32_t)
DEFINE_SCALAR_LOOPS(uint64_t)

EACH_KEY(DEFINE_VECTOR_LOOPS, baseline)
static const ebb_radix_loops baseline_loops[] = {EACH_KEY(LIST_LOOPS, baseline)};

#if EBB_LEVELS > 1
EACH_KEY(DEFINE_VECTOR_LOOPS, avx2)
static const ebb_radix_loops avx2_loops[] = {EACH_KEY(LIST_LOOPS, avx2)};
#endif

const ebb_radix_loops *ebb_radix_loops_for(size_t key_size) {
    static const ebb_radix_loops *const by_level[] =
        EBB_BASELINE_AND_ABOVE(baseline_loops, avx2_loops);
    return &by_level[ebb_level][__builtin_ctzll(key_size)];
}
