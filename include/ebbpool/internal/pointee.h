/* What the compiler knows of the memory that a pointer points at. */
#ifndef EBBPOOL_INTERNAL_POINTEE_H
#define EBBPOOL_INTERNAL_POINTEE_H

#include <ebbpool/dtype.h>

/* All zeros says nothing, as of a pointer to void. */
typedef struct ebb_internal_pointee {
    uint8_t kind; /* Of the number type, or of a C array's elements. Else EBB_INTERNAL_OPAQUE. */
    bool is_const;
    uint16_t size; /* Of such a number. */
} ebb_internal_pointee;

/* A kind beside those of element types. An array of row pointers is no matrix. */
#define EBB_INTERNAL_POINTERS 9

/* Whether such memory may be taken for elements of that type. */
EBB_INTERNAL_INLINE bool ebb_internal_may_hold(ebb_internal_pointee pointee, ebb_dtype dtype) {
    const unsigned kind = dtype & 0xff;
    const size_t size = ebb_internal_size(dtype);
    if (pointee.kind == EBB_INTERNAL_OPAQUE || kind == EBB_INTERNAL_OPAQUE || dtype == EBB_U8)
        return true;
    if (pointee.kind == EBB_INTERNAL_FLOAT && kind == EBB_INTERNAL_COMPLEX)
        return size == pointee.size * UINT64_C(2);
    if (pointee.kind == EBB_INTERNAL_COMPLEX && kind == EBB_INTERNAL_FLOAT)
        return size * 2 == pointee.size;
    const bool is_bytes = pointee.size == 1 && pointee.kind != EBB_INTERNAL_BOOL;
    /* Programs keep these types, which C lacks, in unsigned words. */
    const bool is_in_words = pointee.kind == EBB_INTERNAL_UNSIGNED &&
                             (dtype == EBB_F16 || dtype == EBB_BF16 || dtype == EBB_BIT);
    return is_bytes || (size == pointee.size && (kind == pointee.kind || is_in_words));
}

/* A copy may also change an integer's sign, and keep a float's bits in an unsigned word. */
EBB_INTERNAL_INLINE bool ebb_internal_may_copy(ebb_internal_pointee pointee, ebb_dtype dtype) {
    const ebb_internal_pointee as_signed = {EBB_INTERNAL_SIGNED, false, pointee.size};
    const ebb_internal_pointee as_unsigned = {EBB_INTERNAL_UNSIGNED, false, pointee.size};
    const ebb_internal_pointee as_float = {EBB_INTERNAL_FLOAT, false, pointee.size};
    if (pointee.kind == EBB_INTERNAL_UNSIGNED &&
        (ebb_internal_may_hold(as_signed, dtype) || ebb_internal_may_hold(as_float, dtype)))
        return true;
    if (pointee.kind == EBB_INTERNAL_SIGNED && ebb_internal_may_hold(as_unsigned, dtype))
        return true;
    return ebb_internal_may_hold(pointee, dtype);
}

/* EBB_INTERNAL_POINTEE(pointer) does not evaluate the pointer, which may be to an incomplete type,
 * or be a null constant. */

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
#ifdef __cplusplus
extern "C++" {
template <class T, unsigned kind = EBB_INTERNAL_KIND(T)> struct ebb_internal_target {
    static ebb_internal_pointee describe(bool is_const) { return {kind, is_const, sizeof(T)}; }
};
template <class T> struct ebb_internal_target<T, EBB_INTERNAL_OPAQUE> {
    static ebb_internal_pointee describe(bool is_const) { return {EBB_INTERNAL_OPAQUE, is_const, 0}; }
};
template <> struct ebb_internal_target<long double> : ebb_internal_target<long double, EBB_INTERNAL_FLOAT> {};

template <class T> struct ebb_internal_pointer_to {
    static ebb_internal_pointee pointee(bool is_const = false) { return ebb_internal_target<T>::describe(is_const); }
};
template <class T> struct ebb_internal_pointer_to<const T> {
    static ebb_internal_pointee pointee() { return ebb_internal_pointer_to<T>::pointee(true); }
};
template <class T> struct ebb_internal_pointer_to<T *> {
    static ebb_internal_pointee pointee(bool is_const = false) { return {EBB_INTERNAL_POINTERS, is_const, sizeof(void *)}; }
};
template <class T, size_t N> struct ebb_internal_pointer_to<T[N]> : ebb_internal_pointer_to<T> {};
template <class T, size_t N> struct ebb_internal_pointer_to<const T[N]> : ebb_internal_pointer_to<const T> {};

template <class T> ebb_internal_pointer_to<T> *ebb_internal_classify(T *) { return nullptr; }
inline ebb_internal_pointer_to<void> *ebb_internal_classify(const volatile void *) { return nullptr; }
template <class Pointer> ebb_internal_pointee ebb_internal_pointee_of(Pointer *) { return Pointer::pointee(); }
}
/* Not by decltype, which takes no lambda before C++20. */
#define EBB_INTERNAL_POINTEE(pointer) ebb_internal_pointee_of(true ? nullptr : ebb_internal_classify(pointer))
#else
#if __SIZEOF_LONG__ == 8
#define EBB_INTERNAL_OF_LONG(kind) 8##kind
#else
#define EBB_INTERNAL_OF_LONG(kind) 4##kind
#endif

/* Each type, a short name, and 10 * its size + its kind. All is kept short, since a user's macro may
 * make a string of a call, and -Wpedantic refuses a long one. */
#define EBB_INTERNAL_POINTEES(X)                                                                  \
    X(double, d, 81) X(float, f, 41) X(ebb_f16, h, 21) X(bool, b, 15)                             \
    X(ebb_bf16, r, 27) X(long double, e, 10*sizeof(long double)+1)                                \
    X(short, s, 22) X(int, i, 42) X(long, l, EBB_INTERNAL_OF_LONG(2)) X(long long, q, 82)         \
    X(unsigned short, us, 23) X(unsigned, ui, 43)                                                 \
    X(unsigned long, ul, EBB_INTERNAL_OF_LONG(3)) X(unsigned long long, uq, 83)                   \
    X(ebb_c64, c, 84) X(float _Complex, cf, 84)                                                   \
    X(ebb_c128, z, 164) X(double _Complex, cd, 164)

/* Only a function's parameter can be an array of any length in every dim. */
#define EBB_INTERNAL_POINTEE_TAKERS(type, name, code)                                             \
    typedef void (*ebb_internal_##name##1)(const volatile type *);                                \
    typedef void (*ebb_internal_##name##2)(const volatile type (*)[]);                            \
    typedef void (*ebb_internal_##name##3)(const volatile type (*)[][*]);                         \
    typedef void (*ebb_internal_##name##4)(const volatile type (*)[][*][*]);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wvla"
EBB_INTERNAL_POINTEES(EBB_INTERNAL_POINTEE_TAKERS)
#pragma GCC diagnostic pop

#define EBB_INTERNAL_UP_TO_RANK_3(type, name, code)                                               \
    ebb_internal_##name##1:code,ebb_internal_##name##2:code,ebb_internal_##name##3:code,
#define EBB_INTERNAL_UP_TO_RANK_4(type, name, code)                                               \
    EBB_INTERNAL_UP_TO_RANK_3(type, name, code)ebb_internal_##name##4:code,

/* A pointer has 8 bytes, and the kind EBB_INTERNAL_POINTERS. */
#define EBB_INTERNAL_ROWS_OF(type)                                                                \
    void (*)(type *const volatile *): 89, void (*)(const type *const volatile *): 89,

EBB_INTERNAL_INLINE ebb_internal_pointee ebb_internal_decode_pointee(unsigned code, bool is_const) {
    return (ebb_internal_pointee){(uint8_t)(code % 10), is_const, (uint16_t)(code / 10)};
}

#define EBB_INTERNAL_TARGET_OF(pointer)                                                           \
    __typeof__(*__extension__ _Generic((pointer), int: (void *)0, default: (pointer)))
#define EBB_INTERNAL_CODE_OF(target, ...)                                                         \
    __extension__ _Generic((void (*)(const volatile target *))0, __VA_ARGS__ default: 0)

#define EBB_INTERNAL_POINTEE(pointer) EBB_INTERNAL_POINTEE_OF(EBB_INTERNAL_TARGET_OF(pointer))
#define EBB_INTERNAL_POINTEE_OF(target)                                                           \
    ebb_internal_decode_pointee(                                                                  \
        EBB_INTERNAL_CODE_OF(target, EBB_INTERNAL_POINTEES(EBB_INTERNAL_UP_TO_RANK_4)             \
                             EBB_INTERNAL_ROWS_OF(double) EBB_INTERNAL_ROWS_OF(float)             \
                             EBB_INTERNAL_ROWS_OF(int) EBB_INTERNAL_ROWS_OF(int64_t)),            \
        __builtin_types_compatible_p(target *, const target *))

/* A shorter form for uploads and downloads, whose arguments often hold other long macros. */
#define EBB_INTERNAL_USUAL_POINTEE(pointer)                                                       \
    ebb_internal_decode_pointee(                                                                  \
        EBB_INTERNAL_CODE_OF(EBB_INTERNAL_TARGET_OF(pointer),                                     \
                             EBB_INTERNAL_POINTEES(EBB_INTERNAL_UP_TO_RANK_3)), false)
#endif
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
