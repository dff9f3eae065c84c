/* A number that a program passes for an element of any type. A double cannot hold every 64-bit
 * integer, or a complex number, so the macros that take a number pass it in parts. */
#ifndef EBBPOOL_INTERNAL_VALUE_H
#define EBBPOOL_INTERNAL_VALUE_H

#include <ebbpool/base.h>

/* The real part is real + rest. For an integer, `rest` is the low bits that `real` has no room for.
 */
typedef struct ebb_internal_value {
    double real;
    double imaginary;
    uint64_t rest;
} ebb_internal_value;

#define EBB_INTERNAL_EXACT_IN_DOUBLE (INT64_C(1) << 53)
#define EBB_INTERNAL_REST_MASK 2047

EBB_INTERNAL_INLINE ebb_internal_value ebb_internal_of_real(double number) {
    const ebb_internal_value value = {number, 0, 0};
    return value;
}

EBB_INTERNAL_INLINE ebb_internal_value ebb_internal_of_signed(long long number) {
    const bool fits =
        number >= -EBB_INTERNAL_EXACT_IN_DOUBLE && number <= EBB_INTERNAL_EXACT_IN_DOUBLE;
    const long long rest = fits ? 0 : number & EBB_INTERNAL_REST_MASK;
    const ebb_internal_value value = {EBB_INTERNAL_CAST(double, number - rest), 0,
                                      EBB_INTERNAL_CAST(uint64_t, rest)};
    return value;
}

EBB_INTERNAL_INLINE ebb_internal_value ebb_internal_of_unsigned(unsigned long long number) {
    const uint64_t rest =
        number <= EBB_INTERNAL_EXACT_IN_DOUBLE ? 0 : number & EBB_INTERNAL_REST_MASK;
    const ebb_internal_value value = {EBB_INTERNAL_CAST(double, number - rest), 0, rest};
    return value;
}

EBB_INTERNAL_INLINE ebb_internal_value ebb_internal_of_wide(long double number) {
    const long double end = 18446744073709551616.0L;
    if (number > 0 && number < end &&
        EBB_INTERNAL_CAST(long double, EBB_INTERNAL_CAST(unsigned long long, number)) == number)
        return ebb_internal_of_unsigned(EBB_INTERNAL_CAST(unsigned long long, number));
    if (number < 0 && number >= -end / 2 &&
        EBB_INTERNAL_CAST(long double, EBB_INTERNAL_CAST(long long, number)) == number)
        return ebb_internal_of_signed(EBB_INTERNAL_CAST(long long, number));
    return ebb_internal_of_real(EBB_INTERNAL_CAST(double, number));
}

__extension__ typedef __int128 ebb_internal_int128;
__extension__ typedef unsigned __int128 ebb_internal_uint128;

EBB_INTERNAL_INLINE ebb_internal_value ebb_internal_of_uint128(ebb_internal_uint128 number) {
    return number <= UINT64_MAX ? ebb_internal_of_unsigned(EBB_INTERNAL_CAST(uint64_t, number))
                                : ebb_internal_of_real(EBB_INTERNAL_CAST(double, number));
}

EBB_INTERNAL_INLINE ebb_internal_value ebb_internal_of_int128(ebb_internal_int128 number) {
    if (number >= 0)
        return ebb_internal_of_uint128(EBB_INTERNAL_CAST(ebb_internal_uint128, number));
    return number >= INT64_MIN ? ebb_internal_of_signed(EBB_INTERNAL_CAST(int64_t, number))
                               : ebb_internal_of_real(EBB_INTERNAL_CAST(double, number));
}

/* The types that need more than a double, each with what splits it. */
/* clang-format off */
#define EBB_INTERNAL_WIDE_TYPES(X)                                                                \
    X(long, signed) X(long long, signed) X(unsigned long, unsigned)                               \
    X(unsigned long long, unsigned) X(long double, wide)                                          \
    X(ebb_internal_int128, int128) X(ebb_internal_uint128, uint128)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
#ifdef __cplusplus
extern "C++" {
#define EBB_INTERNAL_SPLIT(type, how)                                                             \
    inline ebb_internal_value ebb_internal_split(type number) { return ebb_internal_of_##how(number); }
EBB_INTERNAL_WIDE_TYPES(EBB_INTERNAL_SPLIT)

/* The plus turns an enum or an atomic into its integer. Whatever then has no one best overload
 * becomes a double. */
template <class T> auto ebb_internal_split_or_convert(const T &number, int) -> decltype(ebb_internal_split(+number)) {
    return ebb_internal_split(+number);
}
template <class T> ebb_internal_value ebb_internal_split_or_convert(const T &number, long) {
    return ebb_internal_of_real(static_cast<double>(number));
}
template <class T = double> ebb_internal_value ebb_internal_value_of(const T &number) {
    return ebb_internal_split_or_convert(number, 0);
}
}
#define EBB_INTERNAL_VALUE(...) ebb_internal_value_of(__VA_ARGS__)
#else
EBB_INTERNAL_INLINE ebb_internal_value ebb_internal_of_complex(double _Complex number) {
    return (ebb_internal_value){__real__ number, __imag__ number, 0};
}

/* The product with 1 widens a bit-field to a type that has a name. */
#define EBB_INTERNAL_SPLIT(type, how) type: ebb_internal_of_##how,
#define EBB_INTERNAL_VALUE(...)                                                                   \
    (__extension__ _Generic((__VA_ARGS__) * INT64_C(1), EBB_INTERNAL_WIDE_TYPES(EBB_INTERNAL_SPLIT) \
                            float: ebb_internal_of_real, double: ebb_internal_of_real,            \
                            default: ebb_internal_of_complex))(__VA_ARGS__)
#endif
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
