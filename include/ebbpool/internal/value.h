/* A number that a program passes for an element of any type. A double cannot hold every 64-bit
 * integer, so the macros that take a number pass it in two parts. */
#ifndef EBBPOOL_INTERNAL_VALUE_H
#define EBBPOOL_INTERNAL_VALUE_H

#include <ebbpool/base.h>

/* The number is real + rest. For an integer, `rest` is the low bits that `real` has no room for. */
typedef struct ebb_internal_value {
    double real;
    uint64_t rest;
} ebb_internal_value;

#define EBB_INTERNAL_EXACT_IN_DOUBLE (INT64_C(1) << 53)
#define EBB_INTERNAL_REST_MASK 2047

EBB_INTERNAL_INLINE ebb_internal_value ebb_internal_of_real(double number) {
    const ebb_internal_value value = {number, 0};
    return value;
}

EBB_INTERNAL_INLINE ebb_internal_value ebb_internal_of_signed(long long number) {
    const bool fits =
        number >= -EBB_INTERNAL_EXACT_IN_DOUBLE && number <= EBB_INTERNAL_EXACT_IN_DOUBLE;
    const long long rest = fits ? 0 : number & EBB_INTERNAL_REST_MASK;
    const ebb_internal_value value = {EBB_INTERNAL_CAST(double, number - rest),
                                      EBB_INTERNAL_CAST(uint64_t, rest)};
    return value;
}

EBB_INTERNAL_INLINE ebb_internal_value ebb_internal_of_unsigned(unsigned long long number) {
    const uint64_t rest =
        number <= EBB_INTERNAL_EXACT_IN_DOUBLE ? 0 : number & EBB_INTERNAL_REST_MASK;
    const ebb_internal_value value = {EBB_INTERNAL_CAST(double, number - rest), rest};
    return value;
}

/* clang-format off */
#ifdef __cplusplus
extern "C++" {
/* Also takes whatever has a conversion to double, such as an enum or a class. */
template <class T> ebb_internal_value ebb_internal_value_of(const T &number) { return ebb_internal_of_real(static_cast<double>(number)); }
inline ebb_internal_value ebb_internal_value_of(long number) { return ebb_internal_of_signed(number); }
inline ebb_internal_value ebb_internal_value_of(long long number) { return ebb_internal_of_signed(number); }
inline ebb_internal_value ebb_internal_value_of(unsigned long number) { return ebb_internal_of_unsigned(number); }
inline ebb_internal_value ebb_internal_value_of(unsigned long long number) { return ebb_internal_of_unsigned(number); }
}
#define EBB_INTERNAL_VALUE(...) ebb_internal_value_of(__VA_ARGS__)
#else
#define EBB_INTERNAL_VALUE(...)                                                                   \
    _Generic((__VA_ARGS__), long: ebb_internal_of_signed, long long: ebb_internal_of_signed,      \
             unsigned long: ebb_internal_of_unsigned,                                             \
             unsigned long long: ebb_internal_of_unsigned,                                        \
             default: ebb_internal_of_real)(__VA_ARGS__)
#endif
/* clang-format on */

#endif
