/* The mistakes in a kernel's macros that the preprocessor can see. Each is told by one error, which
 * names the cure. checks.h has those that only the compiler can see.
 *
 * A kernel expands to hundreds of lines, and a mistake that got into them would be told by each. So
 * a macro named VET stands before the expansion, and stops the compiler at the first mistake. */
#ifndef EBBPOOL_INTERNAL_MISTAKES_H
#define EBBPOOL_INTERNAL_MISTAKES_H

#include <ebbpool/internal/checks.h>

EBB_INTERNAL_HIDE_EXPANSIONS

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarations. */

/* Stopping. A missing file is the one fatal error that a macro can give to gcc. clang can make the
 * message itself fatal, unless -w silences it. */

#define EBB_INTERNAL_PRAGMA(...) _Pragma(#__VA_ARGS__)
#ifdef __clang__
#define EBB_INTERNAL_FATAL(message)                                  \
    EBB_INTERNAL_PRAGMA(clang diagnostic fatal "-W#pragma-messages") \
    EBB_INTERNAL_PRAGMA(GCC warning message)
#else
#define EBB_INTERNAL_FATAL(message)
#endif
#define EBB_INTERNAL_STOP(message)         \
    EBB_INTERNAL_FATAL(message)            \
    EBB_INTERNAL_PRAGMA(GCC error message) \
    EBB_INTERNAL_PRAGMA(GCC dependency "(ebbpool stops the compiler at the error above)")

/* The messages. They are not strings, since a pragma cannot join one with the user's text X. */

/* clang-format off */
#define EBB_INTERNAL_REFUSE(...) EBB_INTERNAL_STOP(#__VA_ARGS__)
#define EBB_INTERNAL_REFUSE_NAME(X) \
    EBB_INTERNAL_REFUSE(ebbpool: the name is missing: put one before X)
#define EBB_INTERNAL_REFUSE_INDICES(X) \
    EBB_INTERNAL_REFUSE(ebbpool: the indices follow the name, in one pair of parentheses: write (i), (i, j) or (i, j, k))
#define EBB_INTERNAL_REFUSE_MANY_INDICES(X) \
    EBB_INTERNAL_REFUSE(ebbpool: X is more than three indices: loop over the others in the body)
#define EBB_INTERNAL_REFUSE_TYPED_INDEX(X) \
    EBB_INTERNAL_REFUSE(ebbpool: the index X has a type: write only its name, since it is always an int64_t)
#define EBB_INTERNAL_REFUSE_SHAPE(X) \
    EBB_INTERNAL_REFUSE(ebbpool: a group kernel needs a shape of one to three sides after its indices: write (64) or (16, 16))
#define EBB_INTERNAL_REFUSE_TERM(X) \
    EBB_INTERNAL_REFUSE(ebbpool: a reduction needs a type and then a combiner after its indices: write (i), float, EBB_SUM)
#define EBB_INTERNAL_REFUSE_UNORDERED(X) \
    EBB_INTERNAL_REFUSE(ebbpool: X has no order for EBB_MIN or EBB_MAX: reduce a real number, or name a combiner of your own)
#define EBB_INTERNAL_REFUSE_NOTHING(X) \
    EBB_INTERNAL_REFUSE(ebbpool: a parameter or field is missing: declare at least one, and put no comma after the last)
#define EBB_INTERNAL_REFUSE_MANY(X) \
    EBB_INTERNAL_REFUSE(ebbpool: more than 32 parameters or fields: put some in a struct from EBB_DEFINE_STRUCT)
#define EBB_INTERNAL_REFUSE_LIST(X) \
    EBB_INTERNAL_REFUSE(ebbpool: X is not a parameter: parameters have no parentheses, all indices share one pair, and only EBB_GROUP_KERNEL has a shape)
#define EBB_INTERNAL_REFUSE_UNKNOWN(X) \
    EBB_INTERNAL_REFUSE(ebbpool: X does not start with a number type: write EBB_VALUE(type) for a typedef, an enum or a plain struct, and EBB_STRUCT(name) for one from EBB_DEFINE_STRUCT)
#define EBB_INTERNAL_REFUSE_HOST_ARRAY(X) \
    EBB_INTERNAL_REFUSE(ebbpool: X has the type of an array on the host: in a kernel, write EBB_ARRAY(element, rank))
#define EBB_INTERNAL_REFUSE_NAMELESS(X) \
    EBB_INTERNAL_REFUSE(ebbpool: a parameter or field is a type and a name, and cannot be a pointer or a reference: pass memory as EBB_ARRAY(element, rank))
#define EBB_INTERNAL_REFUSE_C_ARRAY(X) \
    EBB_INTERNAL_REFUSE(ebbpool: a parameter or field ends with its name, and cannot be a C array: use EBB_ARRAY, or put it in a struct and pass that as EBB_VALUE)
#define EBB_INTERNAL_REFUSE_NUMBER(X) \
    EBB_INTERNAL_REFUSE(ebbpool: devices lack this number type, or differ on it: write int8_t or uint8_t for char, double for long double, and ebb_c64 or ebb_c128 for a complex number)
#define EBB_INTERNAL_REFUSE_STD(X) \
    EBB_INTERNAL_REFUSE(ebbpool: devices have nothing from std: write a type of C, such as size_t, or ebb_c64 for a complex number)
#define EBB_INTERNAL_REFUSE_SHARING(X) \
    EBB_INTERNAL_REFUSE(ebbpool: only a group has shared memory: use EBB_SHARED among the parameters of an EBB_GROUP_KERNEL)
#define EBB_INTERNAL_REFUSE_ARRAY(X) \
    EBB_INTERNAL_REFUSE(ebbpool: EBB_ARRAY takes an element and a rank, which counts its axes: write EBB_ARRAY(float, 1))
#define EBB_INTERNAL_REFUSE_RANK(X) \
    EBB_INTERNAL_REFUSE(ebbpool: EBB_ARRAY cannot have the rank X: write a digit from 0 to 6, and reshape an array that needs more axes)
#define EBB_INTERNAL_REFUSE_SHARED_DIMS(X) \
    EBB_INTERNAL_REFUSE(ebbpool: EBB_SHARED takes an element and one to three dims: write EBB_SHARED(float, 16, 16))
#define EBB_INTERNAL_REFUSE_CONST_ELEMENT(X) \
    EBB_INTERNAL_REFUSE(ebbpool: an element cannot be X: put the const in front, as in const EBB_ARRAY(float, 1))
#define EBB_INTERNAL_REFUSE_ELEMENT(X) \
    EBB_INTERNAL_REFUSE(ebbpool: an element is a number type such as float, or one word: make a typedef, and give that to EBB_DEFINE_ELEMENT)
#define EBB_INTERNAL_REFUSE_KNOWN_ELEMENT(X) \
    EBB_INTERNAL_REFUSE(ebbpool: X is an element already: leave out its EBB_DEFINE_ELEMENT)
#define EBB_INTERNAL_REFUSE_RANGE(X) \
    EBB_INTERNAL_REFUSE(ebbpool: the range follows the name of the kernel, in one pair of parentheses: write (n) or (rows, columns))
#define EBB_INTERNAL_REFUSE_SCOPE(X) \
    EBB_INTERNAL_REFUSE(ebbpool: an argument is missing before the range X: write the scope, result or stream, and then the name of the kernel)

/* First words that are mistakes. Each drops the rest of its declaration. A pragma is what an
 * EBB_ARRAY or an EBB_SHARED left, to refuse itself. */
/* NOLINTBEGIN(bugprone-reserved-identifier): the words are C's own. */
#define EBB_INTERNAL_WORD_              , MISTAKE, EBB_INTERNAL_REFUSE_NOTHING, internal_name,
#define EBB_INTERNAL_WORD_internal_list , MISTAKE, EBB_INTERNAL_REFUSE_LIST, internal_name,
#define EBB_INTERNAL_WORD_ebb_array     , MISTAKE, EBB_INTERNAL_REFUSE_HOST_ARRAY, internal_name,
#define EBB_INTERNAL_WORD_void          , MISTAKE, EBB_INTERNAL_REFUSE_NAMELESS, internal_name,
#define EBB_INTERNAL_WORD_std           , MISTAKE, EBB_INTERNAL_REFUSE_STD, internal_name,
#define EBB_INTERNAL_WORD_struct        , MISTAKE, EBB_INTERNAL_REFUSE_UNKNOWN, internal_name,
#define EBB_INTERNAL_WORD_union         , MISTAKE, EBB_INTERNAL_REFUSE_UNKNOWN, internal_name,
#define EBB_INTERNAL_WORD_enum          , MISTAKE, EBB_INTERNAL_REFUSE_UNKNOWN, internal_name,
#define EBB_INTERNAL_WORD__Pragma       , MISTAKE, EBB_INTERNAL_UNWRAP, internal_name,
/* NOLINTEND(bugprone-reserved-identifier) */

#define EBB_INTERNAL_NAMED_internal_nameless , MISTAKE, EBB_INTERNAL_REFUSE_NAMELESS,
/* clang-format on */

/* Tests. Each gives 0 or 1. A set has a macro for each of its words. */

#define EBB_INTERNAL_IS_IN(set, word) EBB_INTERNAL_SECOND(EBB_INTERNAL_PASTE(set##_, word), 0, )

/* clang-format off */
#define EBB_INTERNAL_NOTHING_                                , 1,
#define EBB_INTERNAL_UP_TO_THREE_1                           , 1,
#define EBB_INTERNAL_UP_TO_THREE_2                           , 1,
#define EBB_INTERNAL_UP_TO_THREE_3                           , 1,
#define EBB_INTERNAL_TOO_MANY_49                             , 1,
#define EBB_INTERNAL_NO_TYPE_OTHER_WORD                      , 1,
#define EBB_INTERNAL_COMBINERS_EBB_INTERNAL_PLUS             , 1,
#define EBB_INTERNAL_COMBINERS_EBB_INTERNAL_LESSER           , 1,
#define EBB_INTERNAL_COMBINERS_EBB_INTERNAL_GREATER          , 1,
#define EBB_INTERNAL_UNORDERED_EBB_INTERNAL_LESSER_ebb_c64   , 1,
#define EBB_INTERNAL_UNORDERED_EBB_INTERNAL_LESSER_ebb_c128  , 1,
#define EBB_INTERNAL_UNORDERED_EBB_INTERNAL_GREATER_ebb_c64  , 1,
#define EBB_INTERNAL_UNORDERED_EBB_INTERNAL_GREATER_ebb_c128 , 1,

/* Punctuation cannot be pasted onto a word. The compiler says so, in an error that quotes the word,
 * and then expands the word. So these are named as advice. */
#define EBB_INTERNAL_USE_EBB_SUM_AND_NOT_AN_OPERATOR_        , 1,
#define EBB_INTERNAL_USE_EBB_ARRAY_AND_NOT_A_C_ARRAY         , 1,
/* clang-format on */

#define EBB_INTERNAL_IS_LIST(text) EBB_INTERNAL_IS_EMPTY(EBB_INTERNAL_DROP text)
#define EBB_INTERNAL_ARE_FEW(...) \
    EBB_INTERNAL_IS_IN(EBB_INTERNAL_UP_TO_THREE, EBB_INTERNAL_COUNT(__VA_ARGS__))
#define EBB_INTERNAL_ARE_SIDES(...) \
    EBB_INTERNAL_IF(EBB_INTERNAL_IS_EMPTY(__VA_ARGS__), 0, EBB_INTERNAL_ARE_FEW(__VA_ARGS__))

/* Whether a text could name a variable or a function, as far as its first word tells. */
#define EBB_INTERNAL_IS_NAME(text) \
    EBB_INTERNAL_IS_IN(EBB_INTERNAL_NO_TYPE, EBB_INTERNAL_KIND_OF(EBB_INTERNAL_READ(text)))
#define EBB_INTERNAL_KIND_OF(...) EBB_INTERNAL_FIRST(__VA_ARGS__)

/* Each gives a macro, to be called with the user's text. */
#define EBB_INTERNAL_WHEN(test, refuse) EBB_INTERNAL_IF(test, refuse, EBB_INTERNAL_DROP)
#define EBB_INTERNAL_UNLESS(test, refuse) EBB_INTERNAL_IF(test, EBB_INTERNAL_DROP, refuse)

/* clang-format off */

/* What stands before a kernel's parameters. A line may rely on those before it. */

#define EBB_INTERNAL_VET_START(name, indices)                                                      \
    EBB_INTERNAL_WHEN(EBB_INTERNAL_IN_PARENTHESES(name), EBB_INTERNAL_REFUSE_NAME)(name)           \
    EBB_INTERNAL_UNLESS(EBB_INTERNAL_IS_LIST(indices), EBB_INTERNAL_REFUSE_INDICES)()              \
    EBB_INTERNAL_UNLESS(EBB_INTERNAL_ARE_FEW indices, EBB_INTERNAL_REFUSE_MANY_INDICES)(indices)   \
    EBB_INTERNAL_EACH(EBB_INTERNAL_VET_INDEX, , EBB_INTERNAL_UNWRAP indices)
#define EBB_INTERNAL_VET_INDEX(unused, index)                                                      \
    EBB_INTERNAL_WHEN(EBB_INTERNAL_IN_PARENTHESES(index), EBB_INTERNAL_REFUSE_INDICES)()           \
    EBB_INTERNAL_WHEN(EBB_INTERNAL_IS_IN(EBB_INTERNAL_NOTHING, index), EBB_INTERNAL_REFUSE_INDICES)() \
    EBB_INTERNAL_UNLESS(EBB_INTERNAL_IS_NAME(index), EBB_INTERNAL_REFUSE_TYPED_INDEX)(index)

#define EBB_INTERNAL_VET_SHAPE(shape, ...)                                                         \
    EBB_INTERNAL_UNLESS(EBB_INTERNAL_IS_LIST(shape), EBB_INTERNAL_REFUSE_SHAPE)()                  \
    EBB_INTERNAL_UNLESS(EBB_INTERNAL_ARE_SIDES shape, EBB_INTERNAL_REFUSE_SHAPE)()

#define EBB_INTERNAL_VET_TERM(T, combiner, ...)                                                    \
    EBB_INTERNAL_WHEN(EBB_INTERNAL_IS_IN(EBB_INTERNAL_USE_EBB_SUM_AND_NOT_AN_OPERATOR, combiner),  \
                      EBB_INTERNAL_REFUSE_TERM)()                                                  \
    EBB_INTERNAL_WHEN(EBB_INTERNAL_IS_IN(EBB_INTERNAL_COMBINERS, T), EBB_INTERNAL_REFUSE_TERM)()   \
    EBB_INTERNAL_UNLESS(EBB_INTERNAL_IS_NAME(combiner), EBB_INTERNAL_REFUSE_TERM)()                \
    EBB_INTERNAL_WHEN(EBB_INTERNAL_IS_IN(EBB_INTERNAL_UNORDERED_##combiner, T),                    \
                      EBB_INTERNAL_REFUSE_UNORDERED)(T)

/* Parameters and fields, by kind. `can_share` is 1 for those of a group kernel. */

#define EBB_INTERNAL_VET_DECLARATIONS(form, can_share, ...)                                        \
    EBB_INTERNAL_WHEN(EBB_INTERNAL_IS_IN(EBB_INTERNAL_TOO_MANY, EBB_INTERNAL_COUNT(__VA_ARGS__)),  \
                      EBB_INTERNAL_REFUSE_MANY)()                                                  \
    EBB_INTERNAL_EACH_DECLARATION(EBB_INTERNAL_VET, (form, can_share), __VA_ARGS__)
#define EBB_INTERNAL_VET_MISTAKE(owner, text, qualifier, refuse, name) refuse(text)
#define EBB_INTERNAL_VET_OTHER_WORD(owner, text, ...) EBB_INTERNAL_REFUSE_UNKNOWN(text)
#define EBB_INTERNAL_VET_VALUE(owner, text, qualifier, type, name)                                 \
    EBB_INTERNAL_VET_END(name)                                                                     \
    EBB_INTERNAL_CHECK_VALUE(type)
#define EBB_INTERNAL_VET_FORM(owner, text, qualifier, type, name)                                  \
    EBB_INTERNAL_VET_END(name)                                                                     \
    EBB_INTERNAL_CHECK_FORM(type)
#define EBB_INTERNAL_VET_SHARED(owner, text, qualifier, type, name)                                \
    EBB_INTERNAL_VET_END(name)                                                                     \
    EBB_INTERNAL_UNLESS(EBB_INTERNAL_REST owner, EBB_INTERNAL_REFUSE_SHARING)()
#define EBB_INTERNAL_VET_CUSTOM_ARRAY(owner, text, qualifier, type, name)                                \
    EBB_INTERNAL_VET_END(name)                                                                     \
    EBB_INTERNAL_THEN(EBB_INTERNAL_DEFINE_OWN, EBB_INTERNAL_UNWRAP owner, name, EBB_INTERNAL_UNWRAP type)
#define EBB_INTERNAL_VET_END(name)                                                                 \
    EBB_INTERNAL_WHEN(EBB_INTERNAL_SECOND(name##EBB_INTERNAL_USE_EBB_ARRAY_AND_NOT_A_C_ARRAY, 0, ), \
                      EBB_INTERNAL_REFUSE_C_ARRAY)()

/* Launches. */

#define EBB_INTERNAL_VET_RANGE(kernel, range)                                                      \
    EBB_INTERNAL_WHEN(EBB_INTERNAL_IN_PARENTHESES(kernel), EBB_INTERNAL_REFUSE_SCOPE)(kernel)      \
    EBB_INTERNAL_UNLESS(EBB_INTERNAL_IS_LIST(range), EBB_INTERNAL_REFUSE_RANGE)()

/* clang-format on */

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
