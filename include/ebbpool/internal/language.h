/* What the kernel language is on the host and on devices alike. Device compilers read this file
 * too, after their back end's dialect. */
#ifndef EBBPOOL_INTERNAL_LANGUAGE_H
#define EBBPOOL_INTERNAL_LANGUAGE_H

#ifndef EBB_ON_DEVICE
#include <ebbpool/internal/fold.h>
#endif

EBB_INTERNAL_HIDE_EXPANSIONS

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarations. */

/* Lets a macro that defines things be followed by a semicolon. */
#define EBB_INTERNAL_END struct ebb_internal_end

/* The first index that was out of bounds. A spare element follows at EBB_INTERNAL_SPARE, and is
 * used in place of every element that is out of bounds. */
typedef struct ebb_internal_fault {
    uint32_t claimed;
    int axis;
    int line;
    int path_size; /* Tells the files apart, since a device cannot hand back a string. */
    int64_t array; /* Counts the arrays from 0. For shared memory, -1 - the parameter's number. */
    int64_t index;
} ebb_internal_fault;

#define EBB_INTERNAL_SPARE 256

#ifdef EBB_BOUNDS_CHECK

#define EBB_INTERNAL_GUARD_FIELDS                           \
    EBB_INTERNAL_GLOBAL ebb_internal_fault *internal_fault; \
    int64_t internal_number;

/* An offset of -1 means that an index was out of bounds. */
static inline int64_t ebb_internal_step(int64_t offset, int64_t dim, int64_t stride,
                                        ebb_internal_fault at,
                                        EBB_INTERNAL_GLOBAL ebb_internal_fault *fault) {
    if (at.index >= 0 && at.index < dim)
        return offset < 0 ? offset : offset + at.index * stride;
    if (EBB_INTERNAL_ATOMIC_EXCHANGE(EBB_INTERNAL_GLOBAL, 32, &fault->claimed, 1U) == 0) {
        fault->axis = at.axis;
        fault->line = at.line;
        fault->path_size = at.path_size;
        fault->array = at.array;
        fault->index = at.index;
    }
    return -1;
}

static inline ebb_internal_fault ebb_internal_access(int64_t array, int axis, int64_t index,
                                                     int line, int path_size) {
    ebb_internal_fault at = {1, axis, line, path_size, array, index};
    return at;
}

EBB_INTERNAL_OVERLOADED static inline EBB_INTERNAL_GLOBAL void *
ebb_internal_locate(EBB_INTERNAL_GLOBAL void *data, int64_t offset, int64_t size,
                    EBB_INTERNAL_GLOBAL void *fault) {
    return EBB_INTERNAL_CAST(EBB_INTERNAL_GLOBAL char *, offset < 0 ? fault : data) +
           (offset < 0 ? EBB_INTERNAL_SPARE : offset * size);
}

#ifdef EBB_INTERNAL_HAS_ADDRESS_SPACES
/* A pointer to shared memory cannot reach that spare, so each shared array has its own in front. */
EBB_INTERNAL_OVERLOADED static inline EBB_INTERNAL_SHARED void *
ebb_internal_locate(EBB_INTERNAL_SHARED void *data, int64_t offset, int64_t size,
                    EBB_INTERNAL_GLOBAL void *fault) {
    return (EBB_INTERNAL_SHARED char *)data + offset * size;
}
#endif

#define EBB_INTERNAL_STEP(a, offset, axis, index)                                         \
    ebb_internal_step(                                                                    \
        offset, (a).dims[axis], (a).strides[axis],                                        \
        ebb_internal_access((a).internal_number, axis, index, __LINE__, sizeof __FILE__), \
        (a).internal_fault)
#define EBB_INTERNAL_STORAGE(a, offset)                                                         \
    EBB_INTERNAL_CAST(EBB_INTERNAL_TYPEOF((a).internal_data),                                   \
                      ebb_internal_locate((a).internal_data, offset, sizeof *(a).internal_data, \
                                          (a).internal_fault))

#else

#define EBB_INTERNAL_GUARD_FIELDS
#define EBB_INTERNAL_STEP(a, offset, axis, index) ((offset) + (index) * (a).strides[axis])
#define EBB_INTERNAL_STORAGE(a, offset) ((a).internal_data + (offset))

#endif

/* A mask may hold any byte but 0 for true, while compilers take a bool to be 0 or 1. So where an
 * array of bools is const, as its dims show, an element is a temporary that is made from the byte.
 */
EBB_INTERNAL_OVERLOADED static inline bool
ebb_internal_is_true(EBB_INTERNAL_GLOBAL const void *at) {
    return *EBB_INTERNAL_CAST(EBB_INTERNAL_GLOBAL const uint8_t *, at) != 0;
}

#ifdef __cplusplus

struct ebb_internal_truth {
    bool value;
#ifdef EBB_ON_DEVICE
    bool operator*() const {
        return value;
    }
#else
    operator const bool *() const {
        return &value;
    }
#endif
};

template <class Address, class Dims>
static inline Address ebb_internal_element_at(Address at, Dims) {
    return at;
}

static inline ebb_internal_truth ebb_internal_element_at(EBB_INTERNAL_GLOBAL bool *at,
                                                         EBB_LOCAL const int64_t *) {
    const ebb_internal_truth truth = {ebb_internal_is_true(at)};
    return truth;
}

#define EBB_INTERNAL_ADDRESS(a, offset)                      \
    ebb_internal_element_at(EBB_INTERNAL_STORAGE(a, offset), \
                            EBB_INTERNAL_CAST(EBB_INTERNAL_TYPEOF((a).dims), nullptr))

#else

#ifdef EBB_INTERNAL_HAS_ADDRESS_SPACES
/* Never called, but the branch that is not chosen must compile for shared memory too. */
EBB_INTERNAL_OVERLOADED bool ebb_internal_is_true(EBB_INTERNAL_SHARED const void *at);
#endif

#define EBB_INTERNAL_HAS_TYPE(value, type) __builtin_types_compatible_p(__typeof__(value), type)
#define EBB_INTERNAL_ADDRESS(a, offset)                                                           \
    __builtin_choose_expr(EBB_INTERNAL_HAS_TYPE((a).internal_data, EBB_INTERNAL_GLOBAL bool *) && \
                              EBB_INTERNAL_HAS_TYPE(&(a).dims[0], const int64_t *),               \
                          &(bool){ebb_internal_is_true(EBB_INTERNAL_STORAGE(a, offset))},         \
                          EBB_INTERNAL_STORAGE(a, offset))

#endif

/* clang-format off */
#define EBB_INTERNAL_OFFSET_1(a, i)                EBB_INTERNAL_STEP(a, 0, 0, i)
#define EBB_INTERNAL_OFFSET_2(a, i, j)             EBB_INTERNAL_STEP(a, EBB_INTERNAL_OFFSET_1(a, i), 1, j)
#define EBB_INTERNAL_OFFSET_3(a, i, j, k)          EBB_INTERNAL_STEP(a, EBB_INTERNAL_OFFSET_2(a, i, j), 2, k)
#define EBB_INTERNAL_OFFSET_4(a, i, j, k, l)       EBB_INTERNAL_STEP(a, EBB_INTERNAL_OFFSET_3(a, i, j, k), 3, l)
#define EBB_INTERNAL_OFFSET_5(a, i, j, k, l, m)    EBB_INTERNAL_STEP(a, EBB_INTERNAL_OFFSET_4(a, i, j, k, l), 4, m)
#define EBB_INTERNAL_OFFSET_6(a, i, j, k, l, m, n) EBB_INTERNAL_STEP(a, EBB_INTERNAL_OFFSET_5(a, i, j, k, l, m), 5, n)

/* By the number of arguments, which is one more than the rank. */
#define EBB_INTERNAL_AT_1(a)      EBB_INTERNAL_ELEMENT(a, 0, 0)
#define EBB_INTERNAL_AT_2(a, ...) EBB_INTERNAL_ELEMENT(a, 1, EBB_INTERNAL_OFFSET_1(a, __VA_ARGS__))
#define EBB_INTERNAL_AT_3(a, ...) EBB_INTERNAL_ELEMENT(a, 2, EBB_INTERNAL_OFFSET_2(a, __VA_ARGS__))
#define EBB_INTERNAL_AT_4(a, ...) EBB_INTERNAL_ELEMENT(a, 3, EBB_INTERNAL_OFFSET_3(a, __VA_ARGS__))
#define EBB_INTERNAL_AT_5(a, ...) EBB_INTERNAL_ELEMENT(a, 4, EBB_INTERNAL_OFFSET_4(a, __VA_ARGS__))
#define EBB_INTERNAL_AT_6(a, ...) EBB_INTERNAL_ELEMENT(a, 5, EBB_INTERNAL_OFFSET_5(a, __VA_ARGS__))
#define EBB_INTERNAL_AT_7(a, ...) EBB_INTERNAL_ELEMENT(a, 6, EBB_INTERNAL_OFFSET_6(a, __VA_ARGS__))

#define EBB_INTERNAL_INDICES_1(i)       const int64_t i
#define EBB_INTERNAL_INDICES_2(i, j)    const int64_t i, const int64_t j
#define EBB_INTERNAL_INDICES_3(i, j, k) const int64_t i, const int64_t j, const int64_t k
/* clang-format on */

#define EBB_INTERNAL_INDICES(...) \
    EBB_INTERNAL_JOIN(EBB_INTERNAL_INDICES_, EBB_INTERNAL_COUNT(__VA_ARGS__))(__VA_ARGS__)

/* Pads a shape of one to three sides with leading 1s, as three arguments. */
#define EBB_INTERNAL_THREE_SIDES(...) \
    EBB_INTERNAL_JOIN(EBB_INTERNAL_SIDES_, EBB_INTERNAL_COUNT(__VA_ARGS__))(__VA_ARGS__)
#define EBB_INTERNAL_SIDES_1(x) 1, 1, x
#define EBB_INTERNAL_SIDES_2(y, x) 1, y, x
#define EBB_INTERNAL_SIDES_3(z, y, x) z, y, x

/* The kernel's form of an array. The library fills it in as a row of 64-bit words. */
#define EBB_INTERNAL_DEFINE_ARRAY_FORM(form, space, is_shared, element, rank) \
    typedef struct form {                                                     \
        EBB_INTERNAL_MARK_ARRAY(element, rank, is_shared)                     \
        space element *internal_data;                                         \
        int64_t dims[rank + !rank];                                           \
        int64_t strides[rank + !rank];                                        \
        EBB_INTERNAL_GUARD_FIELDS                                             \
    } form;

/* long long has 128 bits in OpenCL C. */
#ifdef EBB_ON_DEVICE
typedef int64_t ebb_internal_long_long;
typedef uint64_t ebb_internal_unsigned_long_long;
#else
typedef long long ebb_internal_long_long;
typedef unsigned long long ebb_internal_unsigned_long_long;
#endif

/* OpenCL C has it built in. */
#if defined(EBB_ON_DEVICE) && defined(__cplusplus)
typedef int64_t ptrdiff_t;
#endif

/* Where the host's long has 32 bits, a device is given `signed` for it. So any long that a device
 * sees has 64. */
#if !defined(EBB_ON_DEVICE) && __SIZEOF_LONG__ == 4
#define EBB_INTERNAL_LONG_ELEMENT int32_t
#define EBB_INTERNAL_UNSIGNED_LONG_ELEMENT uint32_t
#else
#define EBB_INTERNAL_LONG_ELEMENT int64_t
#define EBB_INTERNAL_UNSIGNED_LONG_ELEMENT uint64_t
#endif

/* C's own integers, by their words without `int`. Each gives ", VALUE, type, element,": an array of
 * one is an array of the fixed-width integer of its size. With no words, the arguments stand. */
/* clang-format off */
#define EBB_INTERNAL_INTEGER(kind, type)         , kind, type, type,
#define EBB_INTERNAL_INTEGER_signed_char         , VALUE, signed char, int8_t,
#define EBB_INTERNAL_INTEGER_short               , VALUE, short, int16_t,
#define EBB_INTERNAL_INTEGER_signed              , VALUE, int, int32_t,
#define EBB_INTERNAL_INTEGER_long                , VALUE, long, EBB_INTERNAL_LONG_ELEMENT,
#define EBB_INTERNAL_INTEGER_long_long           , VALUE, ebb_internal_long_long, int64_t,
#define EBB_INTERNAL_INTEGER_ptrdiff_t           , VALUE, ptrdiff_t, int64_t,
#define EBB_INTERNAL_INTEGER_unsigned_char       , VALUE, unsigned char, uint8_t,
#define EBB_INTERNAL_INTEGER_unsigned_short      , VALUE, unsigned short, uint16_t,
#define EBB_INTERNAL_INTEGER_unsigned            , VALUE, unsigned, uint32_t,
#define EBB_INTERNAL_INTEGER_unsigned_long       , VALUE, unsigned long, EBB_INTERNAL_UNSIGNED_LONG_ELEMENT,
#define EBB_INTERNAL_INTEGER_unsigned_long_long  , VALUE, ebb_internal_unsigned_long_long, uint64_t,
#define EBB_INTERNAL_INTEGER_size_t              , VALUE, size_t, uint64_t,
#define EBB_INTERNAL_INTEGER_signed_short        EBB_INTERNAL_INTEGER_short
#define EBB_INTERNAL_INTEGER_signed_long         EBB_INTERNAL_INTEGER_long
#define EBB_INTERNAL_INTEGER_signed_long_long    EBB_INTERNAL_INTEGER_long_long
#define EBB_INTERNAL_INTEGER_short_unsigned      EBB_INTERNAL_INTEGER_unsigned_short
#define EBB_INTERNAL_INTEGER_long_unsigned       EBB_INTERNAL_INTEGER_unsigned_long
#define EBB_INTERNAL_INTEGER_long_long_unsigned  EBB_INTERNAL_INTEGER_unsigned_long_long

/* Each word gives ", MORE_WORDS, word, qualifier,". A * cannot be pasted onto the prefix. The
 * compiler then quotes the prefix, which is why that is advice, and expands it as it does where a
 * declaration has no name. */
/* NOLINTBEGIN(bugprone-reserved-identifier): the words are C's own. */
#define EBB_INTERNAL_USE_EBB_ARRAY_AND_NOT_A_POINTER_          , MORE_WORDS, , , internal_nameless,
#define EBB_INTERNAL_USE_EBB_ARRAY_AND_NOT_A_POINTER_const     , MORE_WORDS, , const,
#define EBB_INTERNAL_USE_EBB_ARRAY_AND_NOT_A_POINTER_int       , MORE_WORDS, , ,
#define EBB_INTERNAL_USE_EBB_ARRAY_AND_NOT_A_POINTER_signed    , MORE_WORDS, _signed, ,
#define EBB_INTERNAL_USE_EBB_ARRAY_AND_NOT_A_POINTER_unsigned  , MORE_WORDS, _unsigned, ,
#define EBB_INTERNAL_USE_EBB_ARRAY_AND_NOT_A_POINTER_char      , MORE_WORDS, _char, ,
#define EBB_INTERNAL_USE_EBB_ARRAY_AND_NOT_A_POINTER_short     , MORE_WORDS, _short, ,
#define EBB_INTERNAL_USE_EBB_ARRAY_AND_NOT_A_POINTER_long      , MORE_WORDS, _long, ,
#define EBB_INTERNAL_USE_EBB_ARRAY_AND_NOT_A_POINTER_size_t    , MORE_WORDS, _size_t, ,
#define EBB_INTERNAL_USE_EBB_ARRAY_AND_NOT_A_POINTER_ptrdiff_t , MORE_WORDS, _ptrdiff_t, ,
#define EBB_INTERNAL_USE_EBB_ARRAY_AND_NOT_A_POINTER_double    , MORE_WORDS, _double, ,
#define EBB_INTERNAL_USE_EBB_ARRAY_AND_NOT_A_POINTER__Complex  , MORE_WORDS, _complex, ,
/* NOLINTEND(bugprone-reserved-identifier) */

/* Takes such words off the front of a declaration. Gives "words, qualifier, the rest". Most have
 * none, and are done after one step. */
#define EBB_INTERNAL_TAKE_WORDS(qualifier, text) \
    EBB_INTERNAL_GO_ON(EBB_INTERNAL_TAKE_WORD(, , qualifier, text))
#define EBB_INTERNAL_GO_ON(...) EBB_INTERNAL_GO_ON_TO(__VA_ARGS__)
#define EBB_INTERNAL_GO_ON_TO(next, ...) EBB_INTERNAL_##next(__VA_ARGS__)
#define EBB_INTERNAL_NO_MORE_WORDS(...) __VA_ARGS__
#define EBB_INTERNAL_MORE_WORDS(...)                                                \
    EBB_INTERNAL_ALL_BUT_FIRST(EBB_INTERNAL_TAKE_WORD(EBB_INTERNAL_TAKE_WORD(       \
        EBB_INTERNAL_TAKE_WORD(EBB_INTERNAL_TAKE_WORD(, __VA_ARGS__)))))
/* clang-format on */
#define EBB_INTERNAL_TAKE_WORD(...) EBB_INTERNAL_FIND_WORD(__VA_ARGS__)
#define EBB_INTERNAL_FIND_WORD(unused, words, qualifier, text)                                     \
    EBB_INTERNAL_FOUND_WORD(words, qualifier, EBB_INTERNAL_USE_EBB_ARRAY_AND_NOT_A_POINTER_##text, \
                            NO_MORE_WORDS, , , text, )
#define EBB_INTERNAL_FOUND_WORD(...) EBB_INTERNAL_ADD_WORD(__VA_ARGS__)
#define EBB_INTERNAL_ADD_WORD(words, qualifier, unknown, next, word, more, rest, ...) \
    next, words##word, qualifier more, rest

/* The one word that an element has in the names of its arrays. */
#define EBB_INTERNAL_ELEMENT_WORD(element) \
    EBB_INTERNAL_WORD_OF(element, EBB_INTERNAL_TAKE_WORDS(, element internal_name))
#define EBB_INTERNAL_WORD_OF(...) EBB_INTERNAL_LOOK_UP_WORD(__VA_ARGS__)
#define EBB_INTERNAL_LOOK_UP_WORD(element, words, ...) \
    EBB_INTERNAL_FOURTH(EBB_INTERNAL_INTEGER##words(, element), , , element, )
#define EBB_INTERNAL_FOURTH(...) EBB_INTERNAL_FOURTH_OF(__VA_ARGS__)
#define EBB_INTERNAL_FOURTH_OF(first, second, third, fourth, ...) fourth
#define EBB_INTERNAL_NAME_ARRAY(...) EBB_INTERNAL_PASTE_ARRAY(__VA_ARGS__)
#define EBB_INTERNAL_PASTE_ARRAY(prefix, element, rank) prefix##element##_##rank

#define EBB_INTERNAL_ARRAY(element, rank) \
    EBB_INTERNAL_NAME_ARRAY(ebb_internal_array_, EBB_INTERNAL_ELEMENT_WORD(element), rank)
#define EBB_INTERNAL_DEFINE_ARRAY(element, rank)                                                  \
    EBB_INTERNAL_DEFINE_ARRAY_FORM(ebb_internal_array_##element##_##rank, EBB_INTERNAL_GLOBAL, 0, \
                                   element, rank)                                                 \
    EBB_INTERNAL_DESCRIBE_ARRAY(ebb_internal_array_##element##_##rank, element, rank)

/* The name of the shared arrays of one element type and rank. Their form is that name and "_form".
 */
#define EBB_INTERNAL_SHARED_ARRAY(element, rank) \
    EBB_INTERNAL_NAME_ARRAY(ebb_internal_shared_, EBB_INTERNAL_ELEMENT_WORD(element), rank)
#define EBB_INTERNAL_DEFINE_SHARED(element, rank)                                 \
    EBB_INTERNAL_DEFINE_ARRAY_FORM(ebb_internal_shared_##element##_##rank##_form, \
                                   EBB_INTERNAL_SHARED, 1, element, rank)         \
    EBB_INTERNAL_DESCRIBE_SHARED(ebb_internal_shared_##element##_##rank, element, rank)

/* clang-format off */
#define EBB_INTERNAL_DEFINE_ARRAYS(element)                                       \
    EBB_INTERNAL_DEFINE_ARRAY(element, 0) EBB_INTERNAL_DEFINE_ARRAY(element, 1)   \
    EBB_INTERNAL_DEFINE_ARRAY(element, 2) EBB_INTERNAL_DEFINE_ARRAY(element, 3)   \
    EBB_INTERNAL_DEFINE_ARRAY(element, 4) EBB_INTERNAL_DEFINE_ARRAY(element, 5)   \
    EBB_INTERNAL_DEFINE_ARRAY(element, 6) EBB_INTERNAL_DEFINE_SHARED(element, 1)  \
    EBB_INTERNAL_DEFINE_SHARED(element, 2) EBB_INTERNAL_DEFINE_SHARED(element, 3) \
    EBB_INTERNAL_END
/* clang-format on */

/* The kernel's form of a struct is its fields just as they were written. */
#define EBB_INTERNAL_MEMBER(unused, declaration) declaration;
#define EBB_INTERNAL_DEFINE_FORM(form, ...)                   \
    typedef struct {                                          \
        EBB_INTERNAL_EACH(EBB_INTERNAL_MEMBER, , __VA_ARGS__) \
    } form

/* NOLINTEND(bugprone-macro-parentheses) */

#ifndef EBB_ON_DEVICE
EBB_INTERNAL_DEFINE_ARRAY_FORM(ebb_internal_no_array, , 0, float, 7) /* For checks.h. */
#endif

EBB_INTERNAL_DEFINE_ARRAYS(float);
EBB_INTERNAL_DEFINE_ARRAYS(int);
EBB_INTERNAL_DEFINE_ARRAYS(bool);
EBB_INTERNAL_DEFINE_ARRAYS(int8_t);
EBB_INTERNAL_DEFINE_ARRAYS(int16_t);
EBB_INTERNAL_DEFINE_ARRAYS(int32_t);
EBB_INTERNAL_DEFINE_ARRAYS(int64_t);
EBB_INTERNAL_DEFINE_ARRAYS(uint8_t);
EBB_INTERNAL_DEFINE_ARRAYS(uint16_t);
EBB_INTERNAL_DEFINE_ARRAYS(uint32_t);
EBB_INTERNAL_DEFINE_ARRAYS(uint64_t);
EBB_INTERNAL_DEFINE_ARRAYS(ebb_f16);
EBB_INTERNAL_DEFINE_ARRAYS(ebb_bf16);
EBB_INTERNAL_DEFINE_ARRAYS(ebb_c64);
#if EBB_HAS_F64
EBB_INTERNAL_DEFINE_ARRAYS(double);
EBB_INTERNAL_DEFINE_ARRAYS(ebb_c128);
#endif

typedef union {
    float value;
    uint32_t bits;
    int32_t ordered; /* As the values are, where they have one sign. */
} ebb_internal_f32;

/* A select with no branch. A compiler that honours floating-point traps would not vectorise one. */
static inline uint32_t ebb_internal_either(bool takes_first, uint32_t first, uint32_t second) {
    const uint32_t mask = 0U - takes_first;
    return (first & mask) | (second & ~mask);
}

/* Drops that many of the low bits, and rounds to the nearest, or of two to the even one. */
static inline uint32_t ebb_internal_round_off(uint32_t bits, uint32_t count) {
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

/* No step has a subnormal float, which some processors flush and others are slow with. */
static inline float ebb_f16_to_float(ebb_f16 x) {
    ebb_internal_f32 wide;
#ifdef EBB_INTERNAL_WIDEN_HALF
    EBB_INTERNAL_WIDEN_HALF(wide.value, x.bits);
#else
    const int32_t extended = EBB_INTERNAL_CAST(int16_t, x.bits);
    const float two_to_minus_112 = 1.92592994e-34F;
    /* -2^112 |x|, so that the highest exponent of a half becomes that of a float. */
    wide.bits = EBB_INTERNAL_CAST(uint32_t, extended) << 13 | 0xf0000000U;
    const ebb_internal_f32 if_normal = {wide.value * -two_to_minus_112};
    /* Without the leading 1 of a normal half. It is below if_normal only for a subnormal x. */
    const ebb_internal_f32 if_subnormal = {2 * if_normal.value - 1.0F / (1 << 14)};
    wide.ordered =
        if_normal.ordered < if_subnormal.ordered ? if_normal.ordered : if_subnormal.ordered;
    wide.bits = (wide.bits & 0x7fffffff) | (EBB_INTERNAL_CAST(uint32_t, extended) & 0x80000000U);
#endif
    return wide.value;
}

static inline ebb_f16 ebb_f16_from_float(float x) {
    ebb_f16 narrow;
#ifdef EBB_INTERNAL_NARROW_FLOAT
    EBB_INTERNAL_NARROW_FLOAT(narrow.bits, x);
#else
    ebb_internal_f32 wide = {x};
    const uint32_t sign = wide.bits >> 16 & 0x8000;
    wide.bits &= 0x7fffffff;
    const uint32_t normal = ebb_internal_round_off(wide.bits - ((127 - 15) << 23), 13);
    const uint32_t exponent = wide.bits >> 23;
    /* A subnormal half counts in 2^-24. Dropping 25 bits or more always leaves 0. */
    const uint32_t dropped = exponent < 101 ? 25 : exponent > 112 ? 14 : 126 - exponent;
    const uint32_t subnormal = ebb_internal_round_off((wide.bits & 0x7fffff) | 0x800000, dropped);
    const uint32_t special = wide.bits > 0x7f800000 ? 0x7e00U | (wide.bits >> 13 & 0x3ff) : 0x7c00U;
    const uint32_t magnitude = ebb_internal_either(wide.bits < (127 - 14) << 23, subnormal,
                                                   wide.bits < (127 + 16) << 23 ? normal : special);
    narrow.bits = EBB_INTERNAL_CAST(uint16_t, sign | magnitude);
#endif
    return narrow;
}

static inline float ebb_bf16_to_float(ebb_bf16 x) {
    ebb_internal_f32 wide;
    wide.bits = EBB_INTERNAL_CAST(uint32_t, x.bits) << 16;
    return wide.value;
}

/* A NaN stays one, although its payload may lie in the half that is dropped. */
static inline ebb_bf16 ebb_bf16_from_float(float x) {
    const ebb_internal_f32 wide = {x};
    const bool is_nan = (wide.bits & 0x7fffffff) > 0x7f800000;
    const ebb_bf16 narrow = {
        EBB_INTERNAL_CAST(uint16_t, ebb_internal_either(is_nan, wide.bits >> 16 | 0x40,
                                                        ebb_internal_round_off(wide.bits, 16)))};
    return narrow;
}

#endif
