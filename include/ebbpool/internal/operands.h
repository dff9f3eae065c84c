/* How the macros of <ebbpool/expressions.h> pass their arguments. */
#ifndef EBBPOOL_INTERNAL_OPERANDS_H
#define EBBPOOL_INTERNAL_OPERANDS_H

#include <ebbpool/expressions.h>
#include <ebbpool/internal/each.h>

typedef struct ebb_internal_call {
    const char *spellings; /* Of the text and the operands, as the preprocessor quotes them. */
    size_t spellings_length;
    const char *text;
    int count;
    const ebb_operand *operands;
} ebb_internal_call;

EBB_INTERNAL_API ebb_array ebb_internal_eval(ebb_scope scope, const char *site,
                                             const ebb_internal_call *call);
EBB_INTERNAL_API ebb_status ebb_internal_eval_into(const ebb_array *out,
                                                   const ebb_internal_call *call);
EBB_INTERNAL_API ebb_status ebb_internal_assign(const ebb_internal_call *call);

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names. */
/* clang-format off */
/* Every number goes by way of `parts`. With two members in use, gcc would build the operand on the
 * stack, and then wait for its own stores. */
EBB_INTERNAL_INLINE ebb_operand ebb_internal_operand(const ebb_array *array, ebb_dtype dtype, double re, double im) {
    const ebb_operand operand = {array, dtype, {{re, im}}};
    return operand;
}

EBB_INTERNAL_INLINE double ebb_internal_double_of_bits(uint64_t bits) {
    double same;
    __builtin_memcpy(&same, &bits, sizeof same);
    return same;
}

#define EBB_INTERNAL_DEFINE_OPERAND(name, Type, dtype, re, im)                                     \
    EBB_INTERNAL_INLINE ebb_operand ebb_internal_##name##_operand(Type given) {                    \
        return ebb_internal_operand(EBB_INTERNAL_NULL, dtype, re, im);                             \
    }
#define EBB_INTERNAL_BITS_GIVEN ebb_internal_double_of_bits(EBB_INTERNAL_CAST(uint64_t, given))
EBB_INTERNAL_DEFINE_OPERAND(bool, bool, EBB_BOOL, EBB_INTERNAL_BITS_GIVEN, 0)
EBB_INTERNAL_DEFINE_OPERAND(signed, int64_t, EBB_I64, EBB_INTERNAL_BITS_GIVEN, 0)
EBB_INTERNAL_DEFINE_OPERAND(unsigned, uint64_t, given >> 63 ? EBB_U64 : EBB_I64,
                            EBB_INTERNAL_BITS_GIVEN, 0)
EBB_INTERNAL_DEFINE_OPERAND(real, double, EBB_F64, given, 0)
EBB_INTERNAL_DEFINE_OPERAND(c128, ebb_c128, EBB_C128, given.re, given.im)

EBB_INTERNAL_INLINE ebb_operand ebb_internal_array_operand(const ebb_array *array) {
    return ebb_internal_operand(array, 0, 0, 0);
}

EBB_INTERNAL_INLINE ebb_operand ebb_internal_c64_operand(ebb_c64 given) {
    const ebb_c128 wide = {EBB_INTERNAL_CAST(double, given.re), EBB_INTERNAL_CAST(double, given.im)};
    return ebb_internal_c128_operand(wide);
}

EBB_INTERNAL_INLINE ebb_operand ebb_internal_wide_operand(long double given) {
    return ebb_internal_real_operand(EBB_INTERNAL_CAST(double, given));
}

#define EBB_INTERNAL_NUMBER_TYPES(X)                                                               \
    X(long, signed) X(long long, signed) X(unsigned long, unsigned)                                \
    X(unsigned long long, unsigned) X(float, wide) X(double, real) X(long double, wide)

#ifdef __cplusplus
extern "C++" {
#define EBB_INTERNAL_OVERLOAD(Type, name)                                                          \
    inline ebb_operand ebb_internal_operand_of(Type given) {                                       \
        return ebb_internal_##name##_operand(given);                                               \
    }
EBB_INTERNAL_NUMBER_TYPES(EBB_INTERNAL_OVERLOAD)
EBB_INTERNAL_OVERLOAD(int, signed) EBB_INTERNAL_OVERLOAD(unsigned, unsigned)
EBB_INTERNAL_OVERLOAD(bool, bool) EBB_INTERNAL_OVERLOAD(ebb_c64, c64)
EBB_INTERNAL_OVERLOAD(ebb_c128, c128)
ebb_operand ebb_internal_operand_of(const void *) = delete; /* A pointer would become a bool. */
inline ebb_operand ebb_internal_operand_of(const ebb_array &given) {
    return ebb_internal_array_operand(&given);
}
template <class T, class = decltype(T().imag())> ebb_operand ebb_internal_operand_of(const T &given) {
    const ebb_c128 parts = {static_cast<double>(given.real()), static_cast<double>(given.imag())};
    return ebb_internal_c128_operand(parts);
}

/* It lasts, as the operands do, until the end of the caller's statement. */
template <int count> struct ebb_internal_arguments {
    ebb_operand operands[count + 1];
    ebb_internal_call call;
    const ebb_internal_call *with(const char *spellings, size_t length) {
        call.spellings = spellings;
        call.spellings_length = length;
        call.operands = operands;
        return &call;
    }
};
template <class... T>
ebb_internal_arguments<sizeof...(T)> ebb_internal_gather(const char *text, const T &...given) {
    static_assert(sizeof...(T) <= 64, "an expression takes at most 64 operands");
    return {{ebb_internal_operand_of(given)...}, {nullptr, 0, text, sizeof...(T), nullptr}};
}
inline const ebb_array *ebb_internal_address_of(const ebb_array &array) { return &array; }
}
#define EBB_INTERNAL_ADDRESS_OF ebb_internal_address_of
#define EBB_INTERNAL_EXPRESSION(spellings, ...)                                                          \
    ebb_internal_gather(__VA_ARGS__).with(spellings, sizeof spellings - 1)

#else

EBB_INTERNAL_INLINE ebb_operand ebb_internal_complex_operand(double _Complex given) {
    return ebb_internal_c128_operand((ebb_c128){__real__ given, __imag__ given});
}

/* Copying each descriptor would take longer than a small call. `&` takes no call's result, but a
 * field that is an array has an address in either, until the end of the caller's statement. */
EBB_INTERNAL_INLINE const ebb_array *ebb_internal_array_with(const int64_t *dims) {
    return (const ebb_array *)(const void *)((const char *)dims - offsetof(ebb_array, dims));
}
#define EBB_INTERNAL_ADDRESS_OF(array) ebb_internal_array_with((array).dims)

/* Every branch of a _Generic must compile, so each sees the operand only if it has the right type.
 * The product with 1 widens a bit-field to a type that has a name. */
#define EBB_INTERNAL_IF_ARRAY(x) _Generic((x), ebb_array: (x), default: (ebb_array){0})
#define EBB_INTERNAL_IF_NUMBER(x) _Generic((x), ebb_array: 0, default: (x))
#define EBB_INTERNAL_NUMBER_CASE(Type, name) Type: ebb_internal_##name##_operand,
#define EBB_INTERNAL_NUMBER_OPERAND(x)                                                             \
    _Generic((x), bool: ebb_internal_bool_operand, ebb_c64: ebb_internal_c64_operand,              \
             ebb_c128: ebb_internal_c128_operand,                                                  \
             default: _Generic(_Generic((x), ebb_array: 0, ebb_c64: 0, ebb_c128: 0, default: (x)) * INT64_C(1), \
                               EBB_INTERNAL_NUMBER_TYPES(EBB_INTERNAL_NUMBER_CASE)                 \
                               float _Complex: ebb_internal_complex_operand,                       \
                               double _Complex: ebb_internal_complex_operand,                      \
                               long double _Complex: ebb_internal_complex_operand,                 \
                               default: ebb_internal_wide_operand))(EBB_INTERNAL_IF_NUMBER(x))
#define EBB_INTERNAL_OPERAND(unused, x)                                                            \
    __extension__ _Generic((x),                                                                    \
        ebb_array: ebb_internal_array_operand(EBB_INTERNAL_ADDRESS_OF(EBB_INTERNAL_IF_ARRAY(x))),  \
        default: EBB_INTERNAL_NUMBER_OPERAND(x)),

#define EBB_INTERNAL_ALONE_IF_1 , EBB_INTERNAL_NO_OPERANDS,
#define EBB_INTERNAL_NO_OPERANDS(text) text, 0, NULL
#define EBB_INTERNAL_SOME_OPERANDS(text, ...)                                                      \
    text, EBB_INTERNAL_COUNT(__VA_ARGS__),                                                         \
    (const ebb_operand[]){EBB_INTERNAL_EACH(EBB_INTERNAL_OPERAND, , __VA_ARGS__)}
#define EBB_INTERNAL_EXPRESSION(spellings, ...)                                                          \
    &(const ebb_internal_call){                                                                    \
        spellings, sizeof spellings - 1,                                                           \
        EBB_INTERNAL_SECOND(EBB_INTERNAL_JOIN(EBB_INTERNAL_ALONE_IF_,                              \
                                              EBB_INTERNAL_COUNT(__VA_ARGS__)),                    \
                            EBB_INTERNAL_SOME_OPERANDS, )(__VA_ARGS__)}
#endif
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
