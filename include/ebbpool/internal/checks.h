/* The mistakes in kernels and launches that only the compiler can see. Each fails a check whose
 * message names the cure, and what follows the check is kept from failing too. */
#ifndef EBBPOOL_INTERNAL_CHECKS_H
#define EBBPOOL_INTERNAL_CHECKS_H

#include <ebbpool/internal/describe.h>

EBB_INTERNAL_HIDE_EXPANSIONS

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarations. */

/* clang-format off */
#define EBB_INTERNAL_WRONG_ARRAY     "ebbpool: ebb_at takes an EBB_ARRAY, in a kernel or a helper: on the host, use ebb_download or ebb_host_pointer"
#define EBB_INTERNAL_WRONG_INDICES   "ebbpool: wrong number of indices: give ebb_at as many as the rank that the array was declared with"
#define EBB_INTERNAL_WRONG_BRACKETS  "ebbpool: an array has no []: write ebb_at(x, i)"
#define EBB_INTERNAL_WRONG_ATOMIC    "ebbpool: wrong element for an atomic: use an array that is not const, of float, double, or integers of 32 or 64 bits"
#define EBB_INTERNAL_WRONG_ELEMENT   "ebbpool: the element of an array is unknown: use a number type, or write EBB_DEFINE_ELEMENT(type); after its typedef"
#define EBB_INTERNAL_WRONG_STRUCT    "ebbpool: EBB_STRUCT takes a name from EBB_DEFINE_STRUCT: pass a plain struct as EBB_VALUE(type)"
#define EBB_INTERNAL_WRONG_NAME      "ebbpool: no kernel has this name: check the spelling, and include its file first"
#define EBB_INTERNAL_WRONG_CALL      "ebbpool: wrong call for this kernel: ebb_reduce is for an EBB_REDUCTION, and ebb_launch for the others"
#define EBB_INTERNAL_WRONG_RANGE     "ebbpool: wrong number of dims in the range: give one for each index of the kernel"
#define EBB_INTERNAL_WRONG_COUNT     "ebbpool: wrong number of arguments: after the range, pass one for each parameter, but none for an EBB_SHARED"
#define EBB_INTERNAL_WRONG_ARGUMENTS "ebbpool: wrong number or types of arguments: after the range, pass one for each parameter, an ebb_array for an EBB_ARRAY, and none for an EBB_SHARED"
/* clang-format on */

#ifdef __cplusplus
#define EBB_INTERNAL_DEFINE_ASSERTION(what)                                \
    extern "C++" template <bool holds> struct ebb_internal_assert_##what { \
        static_assert(holds, EBB_INTERNAL_##what);                         \
    };
#define EBB_INTERNAL_ASSERTION(what, test) sizeof(ebb_internal_assert_##what<(test)>)
#else
#define EBB_INTERNAL_DEFINE_ASSERTION(what)
#define EBB_INTERNAL_ASSERTION(what, test)         \
    __extension__ sizeof(struct {                  \
        _Static_assert(test, EBB_INTERNAL_##what); \
        char internal_member;                      \
    })
#endif

/* clang has far more to say of each error than gcc, so it first gets a warning that is fatal. */
/* clang-format off */
#if defined(__clang__) && !defined(__CUDACC__)
#define EBB_INTERNAL_DEFINE_CHECK(what)                                                   \
    EBB_INTERNAL_DEFINE_ASSERTION(what)                                                   \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wgcc-compat\"") \
    char ebb_internal_check_##what(bool holds)                                            \
        __attribute__((diagnose_if(!holds, EBB_INTERNAL_##what, "warning")));       \
    _Pragma("clang diagnostic pop")
#define EBB_INTERNAL_WARN_UNLESS(what, test) (!sizeof(ebb_internal_check_##what(test)))
#define EBB_INTERNAL_FATALLY(...)                                                                  \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic fatal \"-Wuser-defined-warnings\"") \
    __VA_ARGS__ _Pragma("clang diagnostic pop")
#else
#define EBB_INTERNAL_DEFINE_CHECK EBB_INTERNAL_DEFINE_ASSERTION
#define EBB_INTERNAL_WARN_UNLESS(what, test) 0
#define EBB_INTERNAL_FATALLY(...) __VA_ARGS__
#endif

/* A constant 0, or the error EBB_INTERNAL_what. It stands within EBB_INTERNAL_FATALLY. */
#define EBB_INTERNAL_CHECK(what, test) \
    (EBB_INTERNAL_WARN_UNLESS(what, test) + !EBB_INTERNAL_ASSERTION(what, test))

EBB_INTERNAL_DEFINE_CHECK(WRONG_ARRAY)
EBB_INTERNAL_DEFINE_CHECK(WRONG_INDICES)
EBB_INTERNAL_DEFINE_CHECK(WRONG_ELEMENT)
EBB_INTERNAL_DEFINE_CHECK(WRONG_STRUCT)
#ifndef __cplusplus
EBB_INTERNAL_DEFINE_CHECK(WRONG_NAME)
EBB_INTERNAL_DEFINE_CHECK(WRONG_CALL)
EBB_INTERNAL_DEFINE_CHECK(WRONG_RANGE)
EBB_INTERNAL_DEFINE_CHECK(WRONG_COUNT)
#endif
/* clang-format on */

/* In `int(name)`, a type's name is a parameter list, and any other name is the parameter's own. So
 * this needs no declaration of `name`. */
#define EBB_INTERNAL_IS_TYPE(name) (!EBB_INTERNAL_SAME_TYPE(void(int(name)), void(int)))

/* Parameters and fields. An element is told of once. */
#define EBB_INTERNAL_CHECK_VALUE(type)                                                        \
    EBB_INTERNAL_ASSERT(                                                                      \
        __builtin_classify_type(*EBB_INTERNAL_CAST(__typeof__(type) *, EBB_INTERNAL_NULL)) != \
            __builtin_classify_type(""),                                                      \
        "ebbpool: EBB_VALUE cannot be a pointer or a C array: use EBB_ARRAY");
#define EBB_INTERNAL_REQUIRE(what, test, message) \
    EBB_INTERNAL_FATALLY(                         \
        EBB_INTERNAL_ASSERT(EBB_INTERNAL_WARN_UNLESS(what, test) == 0 && (test), message);)
#define EBB_INTERNAL_CHECK_FORM(form) \
    EBB_INTERNAL_REQUIRE(WRONG_STRUCT, EBB_INTERNAL_IS_TYPE(form), EBB_INTERNAL_WRONG_STRUCT)
#define EBB_INTERNAL_CHECK_ELEMENT(is_defined, element)                                           \
    EBB_INTERNAL_REQUIRE(WRONG_ELEMENT,                                                           \
                         is_defined != 0 || EBB_INTERNAL_IS_TYPE(ebb_internal_told_of_##element), \
                         "ebbpool: " #element " is not an element: use a number type, or write "  \
                         "EBB_DEFINE_ELEMENT(" #element "); after its typedef")                   \
    typedef char ebb_internal_told_of_##element;

/* ebb_at. In place of what is no array it uses an ebb_internal_no_array, whose rank is 7, so that
 * gcc does not miss each member in turn. clang stops at the check, so only that needs one. */
#ifdef __clang__
#define EBB_INTERNAL_AT(count, ...) EBB_INTERNAL_AT_##count(__VA_ARGS__)
#define EBB_INTERNAL_CHECK_RANK(a, used)                                                         \
    EBB_INTERNAL_FATALLY(EBB_INTERNAL_WARN_UNLESS(                                               \
                             WRONG_ARRAY, EBB_INTERNAL_RANK_OF(EBB_INTERNAL_AS_ARRAY(a)) != 7) + \
                         EBB_INTERNAL_CHECK(WRONG_INDICES, EBB_INTERNAL_RANK_OF(a) == used))
#else
#define EBB_INTERNAL_AT(count, ...)                                                   \
    EBB_INTERNAL_SECOND(EBB_INTERNAL_AT_SCALAR_IF_##count, EBB_INTERNAL_AT_INDICES, ) \
    (count, __VA_ARGS__)
#define EBB_INTERNAL_AT_SCALAR_IF_1 , EBB_INTERNAL_AT_SCALAR,
#define EBB_INTERNAL_AT_SCALAR(count, a) EBB_INTERNAL_AT_1(EBB_INTERNAL_AS_ARRAY(a))
#define EBB_INTERNAL_AT_INDICES(count, a, ...) \
    EBB_INTERNAL_AT_##count(EBB_INTERNAL_AS_ARRAY(a), __VA_ARGS__)
#define EBB_INTERNAL_CHECK_RANK(a, used)                            \
    EBB_INTERNAL_CHECK(WRONG_ARRAY, EBB_INTERNAL_RANK_OF(a) != 7) + \
        EBB_INTERNAL_CHECK(WRONG_INDICES,                           \
                           EBB_INTERNAL_RANK_OF(a) == used || EBB_INTERNAL_RANK_OF(a) == 7)
#endif
#define EBB_INTERNAL_RANK_OF(a) (EBB_INTERNAL_MARK(a, internal_rank) - 1)

#ifdef __cplusplus

extern "C++" {
struct ebb_internal_no_array;
template <class Form> struct ebb_internal_stand_in : Form {
    template <class T> ebb_internal_stand_in(const T &) : Form() {
    }
};
template <class T>
auto ebb_internal_as_array(T &&a) -> decltype(void(a.internal_rank()), static_cast<T &&>(a));
ebb_internal_stand_in<ebb_internal_no_array> ebb_internal_as_array(...);

/* The type of the index in an array's []. */
template <int> struct ebb_internal_brackets {
    template <class T> ebb_internal_brackets(T) {
        static_assert(sizeof(T) == 0, EBB_INTERNAL_WRONG_BRACKETS);
    }
};
}
#define EBB_INTERNAL_AS_ARRAY(a) static_cast<decltype(ebb_internal_as_array(a))>(a)

/* A template's commas, or a pack, keep the preprocessor from counting arguments. So a function has
 * an overload that takes whatever it does not, and cannot be used. */
#if __has_attribute(unavailable) && !defined(__CUDACC__)
#define EBB_INTERNAL_OTHERWISE(result, function, what) \
    extern "C++" __attribute__((unused, unavailable(EBB_INTERNAL_##what))) result function(...);
#else
#define EBB_INTERNAL_OTHERWISE(result, function, what)
#endif

#define EBB_INTERNAL_OTHER_ATOMIC(prefix, name) \
    EBB_INTERNAL_OTHERWISE(int, prefix##name, WRONG_ATOMIC)
/* clang-format off */
EBB_INTERNAL_EACH(EBB_INTERNAL_OTHER_ATOMIC, ebb_internal_atomic, _add, _exchange, _min, _max, _swap)
/* clang-format on */

#define EBB_INTERNAL_OTHER_CALLS(name, of_launch, of_reduce)                            \
    EBB_INTERNAL_OTHERWISE(ebb_internal_box, ebb_internal_range_of_##name, WRONG_RANGE) \
    EBB_INTERNAL_OTHERWISE(ebb_status, ebb_internal_launch_##name, of_launch)           \
    EBB_INTERNAL_OTHERWISE(ebb_status, ebb_internal_reduce_to_##name, of_reduce)        \
    EBB_INTERNAL_OTHERWISE(ebb_array, ebb_internal_reduce_in_##name, of_reduce)
#define EBB_INTERNAL_EXPECT_BY_LAUNCH(name) \
    EBB_INTERNAL_OTHER_CALLS(name, WRONG_ARGUMENTS, WRONG_CALL)
#define EBB_INTERNAL_EXPECT_BY_REDUCE(name) \
    EBB_INTERNAL_OTHER_CALLS(name, WRONG_CALL, WRONG_ARGUMENTS)
#define EBB_INTERNAL_EXPECT_CALLS(kind, name, rank, ...) EBB_INTERNAL_EXPECT_##kind(name)
#define EBB_INTERNAL_CHECK_CALL(kind, name, range, ...)
#define EBB_INTERNAL_CALLEE(prefix, kernel, ...) prefix##kernel

#else

extern struct ebb_internal_no_array ebb_internal_stand_in;
#define EBB_INTERNAL_RECORD_CLASS 12 /* Of a struct, for __builtin_classify_type. */
#define EBB_INTERNAL_AS_ARRAY(a)                                                     \
    __builtin_choose_expr(__builtin_classify_type(a) == EBB_INTERNAL_RECORD_CLASS && \
                              !EBB_INTERNAL_SAME_TYPE(__typeof__(a), ebb_array),     \
                          a, ebb_internal_stand_in)

/* A kernel leaves what its launches must match in types, which can be compared even where a
 * misspelt name means that there are none. */
#define EBB_INTERNAL_ARGUMENT_FORM(...) +1
#define EBB_INTERNAL_ARGUMENT_VALUE(...) +1
#define EBB_INTERNAL_ARGUMENT_SHARED(...)
#define EBB_INTERNAL_EXPECT_CALLS(kind, name, rank, ...)                \
    enum {                                                              \
        ebb_internal_argument_count_of_##name =                         \
            0 EBB_INTERNAL_FIELDS(EBB_INTERNAL_ARGUMENT, , __VA_ARGS__) \
    };                                                                  \
    typedef char ebb_internal_runs_##kind##_##name;                     \
    typedef char(*ebb_internal_dims_of_##name)[1 + rank];               \
    typedef char(*ebb_internal_arguments_of_##name)[1 + ebb_internal_argument_count_of_##name];

/* EBB_INTERNAL_COUNT for a list of any length, as one with a long compound literal is. */
/* clang-format off */
#define EBB_INTERNAL_COUNT_ANY(...)                                                                \
    EBB_INTERNAL_IF(EBB_INTERNAL_IS_EMPTY(EBB_INTERNAL_COUNTED(                                    \
                        __VA_ARGS__, ,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,)),          \
                    EBB_INTERNAL_COUNT(__VA_ARGS__), 49)
/* clang-format on */

/* The preprocessor miscounts a list that has a comma between braces, so that is left to the call.
 * __builtin_constant_p lets the search be part of a constant expression. */
#define EBB_INTERNAL_MISCOUNTS(type, ...)                                                    \
    (!EBB_INTERNAL_SAME_TYPE(void(int(type)),                                                \
                             void(int(char(*)[1 + EBB_INTERNAL_COUNT_ANY(__VA_ARGS__)]))) && \
     (__builtin_constant_p(0) ? !__builtin_strchr(#__VA_ARGS__, '{') : 0))
#define EBB_INTERNAL_MISCOUNTS_RANGE(...) EBB_INTERNAL_MISCOUNTS(__VA_ARGS__)

/* This is kept short, since a user's macro may make a string of it. */
/* clang-format off */
#define EBB_INTERNAL_CHECK_CALL(kind, kernel, dims, ...)                                           \
    __extension__({                                                                                \
        enum {                                                                                     \
            internal_wrong =                                                                       \
                !EBB_INTERNAL_IS_TYPE(ebb_internal_dims_of_##kernel)                           ? 1 \
                : !EBB_INTERNAL_IS_TYPE(ebb_internal_runs_##kind##_##kernel)                   ? 2\
                : EBB_INTERNAL_MISCOUNTS_RANGE(ebb_internal_dims_of_##kernel,                      \
                                               EBB_INTERNAL_UNWRAP dims)                       ? 3 \
                : EBB_INTERNAL_MISCOUNTS(ebb_internal_arguments_of_##kernel, __VA_ARGS__)      ? 4 \
                                                                                               : 0 \
        };                                                                                         \
        EBB_INTERNAL_FATALLY(EBB_INTERNAL_EXPLAIN(WRONG_NAME, internal_wrong != 1);                \
                             EBB_INTERNAL_EXPLAIN(WRONG_CALL, internal_wrong != 2);                \
                             EBB_INTERNAL_EXPLAIN(WRONG_RANGE, internal_wrong != 3);               \
                             EBB_INTERNAL_EXPLAIN(WRONG_COUNT, internal_wrong != 4);)              \
    }),
/* clang-format on */

/* With clang, the call itself fails where -w silences the warning. */
#ifdef __clang__
#define EBB_INTERNAL_EXPLAIN(what, test) (void)(EBB_INTERNAL_WARN_UNLESS(what, test))
#define EBB_INTERNAL_CALLEE(prefix, kernel, ...) prefix##kernel
#else
#define EBB_INTERNAL_EXPLAIN(what, test) _Static_assert(test, EBB_INTERNAL_##what)

/* Where an argument is missing, one of these keeps gcc from objecting to each that follows. */
ebb_status ebb_internal_launch_(const char *site, ...);
ebb_status ebb_internal_reduce_to_(const char *site, ...);
ebb_array ebb_internal_reduce_in_(const char *site, ...);
#define EBB_INTERNAL_CALLEE(prefix, kernel, ...)                       \
    __builtin_choose_expr(EBB_INTERNAL_COUNT_ANY(__VA_ARGS__) <        \
                              ebb_internal_argument_count_of_##kernel, \
                          prefix, prefix##kernel)
#endif

#endif

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
