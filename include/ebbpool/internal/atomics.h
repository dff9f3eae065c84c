/* The atomics of every type, made from the four operations on words that a dialect has. Device
 * compilers read this file too.
 *
 * Each function is told whether its element `is_private` to the thread, and so needs no atomic
 * instruction. That holds for shared memory on the CPU, where one thread runs a whole group. */
#ifndef EBBPOOL_INTERNAL_ATOMICS_H
#define EBBPOOL_INTERNAL_ATOMICS_H

#ifndef EBB_ON_DEVICE
#include <ebbpool/internal/fold.h>
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and qualifiers. */

/* Only the host's C cannot overload a function's name. */
#if defined(EBB_ON_DEVICE) || defined(__cplusplus)
#define EBB_INTERNAL_ATOMIC_NAME(function, T) function
#define EBB_INTERNAL_ATOMIC_FOR(function, element) function
#else
#define EBB_INTERNAL_ATOMIC_NAME(function, T) function##_##T
/* clang-format off */
#define EBB_INTERNAL_ATOMIC_CASE(function, T) T *: function##_##T
#define EBB_INTERNAL_ATOMIC_FOR(function, element)                                              \
    _Generic(&(element),                                                                         \
             EBB_INTERNAL_ATOMIC_CASE(function, int32_t), EBB_INTERNAL_ATOMIC_CASE(function, uint32_t), \
             EBB_INTERNAL_ATOMIC_CASE(function, int64_t), EBB_INTERNAL_ATOMIC_CASE(function, uint64_t), \
             EBB_INTERNAL_ATOMIC_CASE(function, float), EBB_INTERNAL_ATOMIC_CASE(function, double))
/* clang-format on */
#endif

#define EBB_INTERNAL_LIKE(element, value) \
    EBB_INTERNAL_CAST(EBB_INTERNAL_TYPEOF((element) + 0), value)
#define EBB_INTERNAL_ATOMIC(function, element, value) \
    EBB_INTERNAL_ATOMIC_FOR(function, element)        \
    (&(element), EBB_INTERNAL_LIKE(element, value), EBB_INTERNAL_IS_SHARED(element))
#define EBB_INTERNAL_ATOMIC_IF(element, expected, desired)                                  \
    EBB_INTERNAL_ATOMIC_FOR(ebb_internal_atomic_swap, element)                              \
    (&(element), EBB_INTERNAL_LIKE(element, expected), EBB_INTERNAL_LIKE(element, desired), \
     EBB_INTERNAL_IS_SHARED(element))

#define EBB_INTERNAL_WORD_AT(space, bits, element) \
    EBB_INTERNAL_POINTER(space uint##bits##_t *, element)
#define EBB_INTERNAL_PUN(T, bits) \
    union {                       \
        T value;                  \
        uint##bits##_t word;      \
    }

#define EBB_INTERNAL_DEFINE_SWAP(space, T, bits)                                                   \
    EBB_INTERNAL_OVERLOADED static inline T EBB_INTERNAL_ATOMIC_NAME(ebb_internal_atomic_swap, T)( \
        space T * element, T expected, T desired, bool is_private) {                               \
        EBB_INTERNAL_PUN(T, bits) awaited = {expected}, wanted = {desired}, old;                   \
        if (is_private) {                                                                          \
            old.value = *element;                                                                  \
            *element = old.word == awaited.word ? desired : old.value;                             \
        } else {                                                                                   \
            old.word =                                                                             \
                EBB_INTERNAL_ATOMIC_SWAP(space, bits, EBB_INTERNAL_WORD_AT(space, bits, element),  \
                                         awaited.word, wanted.word);                               \
        }                                                                                          \
        return old.value;                                                                          \
    }

/* Replaces the element by combine(element, value). The `method` leaves the old bits in `old`. */
#define EBB_INTERNAL_DEFINE_UPDATE(function, space, T, bits, combine, method)         \
    EBB_INTERNAL_OVERLOADED static inline T EBB_INTERNAL_ATOMIC_NAME(function, T)(    \
        space T * element, T value, bool is_private) {                                \
        EBB_INTERNAL_PUN(T, bits) old, operand = {value};                             \
        if (is_private) {                                                             \
            old.value = *element;                                                     \
            *element = combine(old.value, value);                                     \
        } else {                                                                      \
            method(space, bits, combine, EBB_INTERNAL_WORD_AT(space, bits, element)); \
        }                                                                             \
        return old.value;                                                             \
    }

#define EBB_INTERNAL_BY_ADDING(space, bits, combine, address) \
    old.word = EBB_INTERNAL_ATOMIC_ADD(space, bits, address, operand.word)
#define EBB_INTERNAL_BY_EXCHANGING(space, bits, combine, address) \
    old.word = EBB_INTERNAL_ATOMIC_EXCHANGE(space, bits, address, operand.word)

/* An element that would not change is not written, so a minimum that has settled costs one load. */
#define EBB_INTERNAL_BY_SWAPPING(space, bits, combine, address)                            \
    uint##bits##_t seen = EBB_INTERNAL_ATOMIC_LOAD(space, bits, address);                  \
    do {                                                                                   \
        old.word = seen;                                                                   \
        operand.value = combine(old.value, value);                                         \
        if (operand.word != old.word)                                                      \
            seen = EBB_INTERNAL_ATOMIC_SWAP(space, bits, address, old.word, operand.word); \
    } while (seen != old.word)

#ifndef EBB_INTERNAL_BY_ADDING_FLOATS
#define EBB_INTERNAL_BY_ADDING_FLOATS EBB_INTERNAL_BY_SWAPPING
#endif

/* The two methods for the least and the greatest of integers. */
#ifndef EBB_INTERNAL_INTEGER_EXTREMES
#define EBB_INTERNAL_INTEGER_EXTREMES EBB_INTERNAL_BY_SWAPPING, EBB_INTERNAL_BY_SWAPPING
#endif
#define EBB_INTERNAL_FOR_INTEGERS EBB_INTERNAL_BY_ADDING, EBB_INTERNAL_INTEGER_EXTREMES
#define EBB_INTERNAL_FOR_FLOATS \
    EBB_INTERNAL_BY_ADDING_FLOATS, EBB_INTERNAL_BY_SWAPPING, EBB_INTERNAL_BY_SWAPPING

#define EBB_INTERNAL_REPLACEMENT(old, value) (value)

/* Signed integers wrap around, as they do in an atomic instruction. */
#define EBB_INTERNAL_WRAPPING_PLUS(a, b) \
    EBB_INTERNAL_LIKE(a, EBB_INTERNAL_CAST(uint64_t, a) + EBB_INTERNAL_CAST(uint64_t, b))

#define EBB_INTERNAL_DEFINE_ATOMICS(space, T, bits, plus, adding, lessening, raising)         \
    EBB_INTERNAL_DEFINE_SWAP(space, T, bits)                                                  \
    EBB_INTERNAL_DEFINE_UPDATE(ebb_internal_atomic_add, space, T, bits, plus, adding)         \
    EBB_INTERNAL_DEFINE_UPDATE(ebb_internal_atomic_exchange, space, T, bits,                  \
                               EBB_INTERNAL_REPLACEMENT, EBB_INTERNAL_BY_EXCHANGING)          \
    EBB_INTERNAL_DEFINE_UPDATE(ebb_internal_atomic_min, space, T, bits, EBB_INTERNAL_LESSER,  \
                               lessening)                                                     \
    EBB_INTERNAL_DEFINE_UPDATE(ebb_internal_atomic_max, space, T, bits, EBB_INTERNAL_GREATER, \
                               raising)

#ifdef EBB_INTERNAL_HAS_ADDRESS_SPACES
#define EBB_INTERNAL_IN_EACH_SPACE(...)                           \
    EBB_INTERNAL_DEFINE_ATOMICS(EBB_INTERNAL_GLOBAL, __VA_ARGS__) \
    EBB_INTERNAL_DEFINE_ATOMICS(EBB_INTERNAL_SHARED, __VA_ARGS__)
#else
#define EBB_INTERNAL_IN_EACH_SPACE(...) EBB_INTERNAL_DEFINE_ATOMICS(, __VA_ARGS__)
#endif

/* NOLINTEND(bugprone-macro-parentheses) */

EBB_INTERNAL_IN_EACH_SPACE(int32_t, 32, EBB_INTERNAL_WRAPPING_PLUS, EBB_INTERNAL_FOR_INTEGERS)
EBB_INTERNAL_IN_EACH_SPACE(uint32_t, 32, EBB_INTERNAL_PLUS, EBB_INTERNAL_FOR_INTEGERS)
EBB_INTERNAL_IN_EACH_SPACE(float, 32, EBB_INTERNAL_PLUS, EBB_INTERNAL_FOR_FLOATS)
EBB_INTERNAL_IN_EACH_SPACE(int64_t, 64, EBB_INTERNAL_WRAPPING_PLUS, EBB_INTERNAL_FOR_INTEGERS)
EBB_INTERNAL_IN_EACH_SPACE(uint64_t, 64, EBB_INTERNAL_PLUS, EBB_INTERNAL_FOR_INTEGERS)
#if EBB_HAS_F64
EBB_INTERNAL_IN_EACH_SPACE(double, 64, EBB_INTERNAL_PLUS, EBB_INTERNAL_FOR_FLOATS)
#endif

#endif
