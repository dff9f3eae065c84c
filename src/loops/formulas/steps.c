#include "loops/formulas/steps.h"

#include "loops/define.h"
#include "loops/helpers_of_steps.h"

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-signed-char-misuse): the arguments are types. */
/* clang-format off */

#define TERNARY(ARRAY, NUMBER, To, T) EBB_BINARY(ARRAY, NUMBER, To, T) ARRAY(EBB_READ, T, c)
/* The narrower of To and T sets the lanes, and a loop must load a whole vector of each array. */
#define CHOICE(ARRAY, NUMBER, To, T)                                                               \
    ARRAY(EBB_WRITTEN, T, out) ARRAY(EBB_READ, To, a) ARRAY(EBB_READ, T, b) ARRAY(EBB_READ, T, c)
#define RUNNING_BEST(ARRAY, NUMBER, To, T)                                                         \
    ARRAY(EBB_UPDATED, T, best) ARRAY(EBB_UPDATED, To, place)                                      \
    ARRAY(EBB_READ, T, a) ARRAY(EBB_READ, To, its_place)

/* Each calls a macro with each type of a family, and the other arguments. */
#define REALS(X, ...)          X(double, __VA_ARGS__) X(float, __VA_ARGS__)
#define COMPLEXES(X, ...)      X(ebb_c128, __VA_ARGS__) X(ebb_c64, __VA_ARGS__)
#define WIDE_SIGNED(X, ...)    X(int64_t, __VA_ARGS__) X(int32_t, __VA_ARGS__)
#define WIDE_UNSIGNED(X, ...)  X(uint64_t, __VA_ARGS__) X(uint32_t, __VA_ARGS__)
#define WIDE_INTEGERS(...)     WIDE_SIGNED(__VA_ARGS__) WIDE_UNSIGNED(__VA_ARGS__)
#define SIGNED(X, ...)   WIDE_SIGNED(X, __VA_ARGS__) X(int16_t, __VA_ARGS__) X(int8_t, __VA_ARGS__)
#define UNSIGNED(X, ...)                                                                           \
    WIDE_UNSIGNED(X, __VA_ARGS__) X(uint16_t, __VA_ARGS__) X(uint8_t, __VA_ARGS__)
#define WORDS(X, ...)    UNSIGNED(X, __VA_ARGS__) X(truth, __VA_ARGS__)
#define INTEGERS(...)    SIGNED(__VA_ARGS__) WORDS(__VA_ARGS__)

#define TEST(T, name, value)     EBB_STEP(name##_##T, EBB_BINARY, truth, T, out = value)
#define OF_TWO(T, name, value)   EBB_STEP(name##_##T, EBB_BINARY, T, T, out = (value_##T)(value))
#define CALL(T, name, helper)    EBB_STEP(name##_##T, EBB_BINARY, T, T, out = helper##_##T(a, b))
#define SLOW_CALL(T, name, helper)                                                                 \
    EBB_SCALAR_STEP(name##_##T, EBB_BINARY, T, T, out = helper##_##T(a, b))
#define CHOOSE(T, name, value)   EBB_STEP(name##_##T, CHOICE, truth, T, out = value)
#define CHOOSE_REAL(T, name)     EBB_STEP(name##_##T, CHOICE, truth, T, out = chosen_##T(a, b, c))
#define IS(T, name, value)       EBB_STEP(name##_##T, EBB_UNARY, truth, T, out = value)
#define IS_FINITE(T, name)       EBB_STEP(name##_##T, EBB_UNARY, truth, T, out = is_finite_##T(a))
#define MAGNITUDE(T, name)       EBB_STEP(name##_##T, EBB_UNARY, T, T, out = magnitude_##T(a))
#define RAISE(T, name)           EBB_STEP(name##_##T, EBB_BINARY, T, T, out = ebb_pow(a, b))
#define FUSE(T, name)            EBB_STEP(name##_##T, TERNARY, T, T, out = ebb_fma(a, b, c))
#define KEEP_BEST(T, name, beats, is_first_nan)                                                    \
    EBB_STEP(name##_##T, RUNNING_BEST, int64_t, T, const bool takes = (a beats best) | is_first_nan;\
             place = takes ? its_place : place; best = takes ? a : best)
#define PARTS(Complex, T)                                                                          \
    EBB_STEP(real_part_##Complex, EBB_UNARY, T, Complex, out = a.re)                               \
    EBB_STEP(imaginary_part_##Complex, EBB_UNARY, T, Complex, out = a.im)                          \
    EBB_STEP(modulus_of_##Complex, EBB_UNARY, T, Complex, out = modulus_##T(a.re, a.im))           \
    EBB_STEP(conjugate_##Complex, EBB_UNARY, Complex, Complex, out = make_##Complex(a.re, -a.im))  \
    EBB_STEP(make_complex_##T, EBB_BINARY, Complex, T, out = make_##Complex(a, b))

#define LIST(name, ...) const ebb_variant ebb_##name##_variants[] = {__VA_ARGS__, {0}};
#define OF_REALS EBB_REAL_VARIANTS
#define OF_WIDE_SIGNED(name, int)                                                                  \
    EBB_VARIANT(EBB_I64, name##_##int##64_t), EBB_VARIANT(EBB_I32, name##_##int##32_t)
#define OF_WIDE_INTEGERS(name, int)                                                                \
    OF_WIDE_SIGNED(name, int), EBB_VARIANT(EBB_U64, name##_uint64_t),                              \
    EBB_VARIANT(EBB_U32, name##_uint32_t)
#define OF_INTEGERS(name, int) EBB_INTEGER_VARIANTS(name, int), EBB_VARIANT(EBB_BOOL, name##_truth)

REALS(TEST, less, a < b) INTEGERS(TEST, less, a < b)
LIST(less, OF_REALS(less), OF_INTEGERS(less, int))

REALS(TEST, less_equal, a <= b)
LIST(less_equal, OF_REALS(less_equal))

REALS(TEST, equal, a == b) WORDS(TEST, equal, a == b)
COMPLEXES(TEST, equal, (a.re == b.re) & (a.im == b.im))
LIST(equal, OF_REALS(equal), EBB_COMPLEX_VARIANTS(equal), OF_INTEGERS(equal, uint))

WORDS(OF_TWO, and, a & b)
LIST(and, OF_INTEGERS(and, uint))

WORDS(OF_TWO, or, a | b)
LIST(or, OF_INTEGERS(or, uint))

WORDS(OF_TWO, xor, a ^ b)
LIST(xor, OF_INTEGERS(xor, uint))

WIDE_UNSIGNED(CALL, shift_left, shifted_left)
LIST(shift_left, OF_WIDE_INTEGERS(shift_left, uint))

WIDE_INTEGERS(CALL, shift_right, shifted_right)
LIST(shift_right, OF_WIDE_INTEGERS(shift_right, int))

#define DIVISION(name, helper)                                                                     \
    REALS(CALL, name, helper) CALL(int32_t, name, helper) CALL(uint32_t, name, helper)             \
    SLOW_CALL(int64_t, name, helper) SLOW_CALL(uint64_t, name, helper)                             \
    LIST(name, OF_REALS(name), OF_WIDE_INTEGERS(name, int))
DIVISION(floor_divide, floored_quotient)
DIVISION(remainder, floored_remainder)
DIVISION(truncated_remainder, truncated_remainder)

REALS(IS, is_nan, a != a) /* NOLINT(misc-redundant-expression) */
LIST(is_nan, OF_REALS(is_nan))

REALS(IS_FINITE, is_finite)
LIST(is_finite, OF_REALS(is_finite))

REALS(RAISE, power) WIDE_INTEGERS(SLOW_CALL, power, power)
LIST(power, OF_REALS(power), OF_WIDE_INTEGERS(power, int))

WIDE_SIGNED(MAGNITUDE, magnitude)
LIST(magnitude, OF_WIDE_SIGNED(magnitude, int))

REALS(CALL, minimum, lesser) INTEGERS(OF_TWO, minimum, a < b ? a : b)
LIST(minimum, OF_REALS(minimum), OF_INTEGERS(minimum, int))

REALS(CALL, maximum, greater) INTEGERS(OF_TWO, maximum, a > b ? a : b)
LIST(maximum, OF_REALS(maximum), OF_INTEGERS(maximum, int))

REALS(CHOOSE_REAL, where) COMPLEXES(CHOOSE, where, a ? b : c) WORDS(CHOOSE, where, a ? b : c)
LIST(where, OF_REALS(where), EBB_COMPLEX_VARIANTS(where), OF_INTEGERS(where, uint))

PARTS(ebb_c128, double) PARTS(ebb_c64, float)
LIST(real_part, EBB_COMPLEX_VARIANTS(real_part))
LIST(imaginary_part, EBB_COMPLEX_VARIANTS(imaginary_part))
LIST(modulus, EBB_COMPLEX_VARIANTS(modulus_of))
LIST(conjugate, EBB_COMPLEX_VARIANTS(conjugate))
LIST(make_complex, OF_REALS(make_complex))

REALS(FUSE, fma)
LIST(fma, OF_REALS(fma))

REALS(SLOW_CALL, ldexp, scaled)
LIST(ldexp, OF_REALS(ldexp))

#define SEARCH(name, beats)                                                                        \
    REALS(KEEP_BEST, name, beats, (!!isnan(a) & !isnan(best)))                                     \
    WIDE_SIGNED(KEEP_BEST, name, beats, 0)                                                         \
    LIST(name, OF_REALS(name), OF_WIDE_SIGNED(name, int))
SEARCH(take_lesser, <)
SEARCH(take_greater, >)

    /* clang-format on */
    /* NOLINTEND(bugprone-macro-parentheses, bugprone-signed-char-misuse) */
