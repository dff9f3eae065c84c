/* What EBB_ARRAY, EBB_SHARED and EBB_DEFINE_ELEMENT are on the host. The first two give a refusal
 * from mistakes.h, or a type in a spelling that declarations.h can take apart. */
#ifndef EBBPOOL_INTERNAL_ARRAY_TYPES_H
#define EBBPOOL_INTERNAL_ARRAY_TYPES_H

#include <ebbpool/internal/mistakes.h>

EBB_INTERNAL_HIDE_EXPANSIONS

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarations. */

/* clang-format off */
#define EBB_INTERNAL_TWO_2               , 1,
#define EBB_INTERNAL_QUALIFIED_const     , 1,
#define EBB_INTERNAL_A_RANK_IS_A_DIGIT_0 , 1,
#define EBB_INTERNAL_A_RANK_IS_A_DIGIT_1 , 1,
#define EBB_INTERNAL_A_RANK_IS_A_DIGIT_2 , 1,
#define EBB_INTERNAL_A_RANK_IS_A_DIGIT_3 , 1,
#define EBB_INTERNAL_A_RANK_IS_A_DIGIT_4 , 1,
#define EBB_INTERNAL_A_RANK_IS_A_DIGIT_5 , 1,
#define EBB_INTERNAL_A_RANK_IS_A_DIGIT_6 , 1,

#define EBB_INTERNAL_ARRAY_TYPE(...)                                                               \
    EBB_INTERNAL_IF(EBB_INTERNAL_IS_IN(EBB_INTERNAL_TWO, EBB_INTERNAL_COUNT(__VA_ARGS__)),         \
                    EBB_INTERNAL_OF_RANK, EBB_INTERNAL_OF_NO_RANK)(__VA_ARGS__)
#define EBB_INTERNAL_OF_NO_RANK(...) EBB_INTERNAL_REFUSE_ARRAY()
#define EBB_INTERNAL_OF_RANK(element, rank)                                                        \
    EBB_INTERNAL_IF(EBB_INTERNAL_IS_IN(EBB_INTERNAL_A_RANK_IS_A_DIGIT,                             \
                                       EBB_INTERNAL_IF_PARENTHESES(rank, , rank)),                 \
                    EBB_INTERNAL_OF_ELEMENT, EBB_INTERNAL_OF_WRONG_RANK)(FORM, element, rank)
#define EBB_INTERNAL_OF_WRONG_RANK(kind, element, rank) EBB_INTERNAL_REFUSE_RANK(rank)

#define EBB_INTERNAL_SHARED_TYPE(element, ...)                                                     \
    EBB_INTERNAL_IF(EBB_INTERNAL_ARE_SIDES(__VA_ARGS__),                                           \
                    EBB_INTERNAL_OF_ELEMENT, EBB_INTERNAL_OF_WRONG_DIMS)(SHARED, element, __VA_ARGS__)
#define EBB_INTERNAL_OF_WRONG_DIMS(...) EBB_INTERNAL_REFUSE_SHARED_DIMS()

/* An element is read as the type of a declaration, whose kind then chooses one of the macros below.
 * Their `array` is "(FORM, element, rank)" or "(SHARED, element, dims)". */
#define EBB_INTERNAL_OF_ELEMENT(kind, element, ...)                                                \
    EBB_INTERNAL_OF_READ((kind, element, __VA_ARGS__), element, EBB_INTERNAL_READ(element internal_name))
#define EBB_INTERNAL_OF_READ(...) EBB_INTERNAL_OF_PARTS(__VA_ARGS__)
#define EBB_INTERNAL_OF_PARTS(array, element, kind, type, qualifier, name)                         \
    EBB_INTERNAL_IF(EBB_INTERNAL_IS_IN(EBB_INTERNAL_QUALIFIED, qualifier),                         \
                    EBB_INTERNAL_OF_CONST, EBB_INTERNAL_OF_##kind)(array, element, type)

#define EBB_INTERNAL_OF_VALUE(array, element, type)   __typeof__(EBB_INTERNAL_OF_NUMBERS array)
#define EBB_INTERNAL_OF_OTHER_WORD(array, element, type) __typeof__(__extension__ EBB_INTERNAL_OF_CUSTOM array)
#define EBB_INTERNAL_OF_CONST(array, element, type)   EBB_INTERNAL_REFUSE_CONST_ELEMENT(element)
#define EBB_INTERNAL_OF_FORM(array, element, type)    EBB_INTERNAL_REFUSE_ELEMENT()
#define EBB_INTERNAL_OF_MISTAKE(array, element, refuse) \
    EBB_INTERNAL_SECOND(refuse##_AS_ELEMENT, EBB_INTERNAL_REFUSE_ELEMENT, )(element)
#define EBB_INTERNAL_REFUSE_NUMBER_AS_ELEMENT , EBB_INTERNAL_REFUSE_NUMBER,
#define EBB_INTERNAL_REFUSE_STD_AS_ELEMENT    , EBB_INTERNAL_REFUSE_STD,
/* clang-format on */

#define EBB_INTERNAL_OF_NUMBERS(kind, ...) EBB_INTERNAL_NUMBERS_##kind(__VA_ARGS__)
#define EBB_INTERNAL_NUMBERS_FORM EBB_INTERNAL_ARRAY
#define EBB_INTERNAL_NUMBERS_SHARED(element, ...) \
    (EBB_INTERNAL_SHARED_ARRAY(element, EBB_INTERNAL_COUNT(__VA_ARGS__)))(__VA_ARGS__)

/* An array of the user's element has the type of a call to a *maker*, which is never defined. The
 * call keeps the element and the rank readable. In a helper, the maker's name is the error if
 * EBB_DEFINE_ELEMENT has not declared it. */
#define EBB_INTERNAL_OF_CUSTOM(kind, ...) EBB_INTERNAL_CUSTOM_##kind(__VA_ARGS__)
#define EBB_INTERNAL_CUSTOM_FORM(element, rank) \
    (EBB_INTERNAL_MAKER(array, element, rank))(sizeof(element), 0, rank)
#define EBB_INTERNAL_CUSTOM_SHARED(element, ...)                                               \
    (EBB_INTERNAL_MAKER(shared, element, EBB_INTERNAL_COUNT(__VA_ARGS__)))(sizeof(element), 1, \
                                                                           __VA_ARGS__)
#define EBB_INTERNAL_MAKER(kind, element, rank) \
    EBB_INTERNAL_JOIN(ebb_internal_give_##element##_to_EBB_DEFINE_ELEMENT_for_##kind##_, rank)
#define EBB_INTERNAL_DECLARE_MAKER(form, maker) \
    __attribute__((unused)) form maker(size_t size, ...);
#define EBB_INTERNAL_ARRAY_MAKER(element, rank)                       \
    EBB_INTERNAL_DECLARE_MAKER(ebb_internal_array_##element##_##rank, \
                               EBB_INTERNAL_MAKER(array, element, rank))
#define EBB_INTERNAL_SHARED_MAKER(element, rank)                              \
    EBB_INTERNAL_DECLARE_MAKER(ebb_internal_shared_##element##_##rank##_form, \
                               EBB_INTERNAL_MAKER(shared, element, rank))

/* clang-format off */
#define EBB_INTERNAL_DEFINE_ELEMENT(type)                                              \
    EBB_INTERNAL_USE_DECLARATION((EBB_INTERNAL_VET_ELEMENT, type), type internal_name) \
    EBB_INTERNAL_DEFINE_ARRAYS(type);                                                  \
    EBB_INTERNAL_EACH(EBB_INTERNAL_ARRAY_MAKER, type, 0, 1, 2, 3, 4, 5, 6)             \
    EBB_INTERNAL_EACH(EBB_INTERNAL_SHARED_MAKER, type, 1, 2, 3)                        \
    EBB_INTERNAL_END
#define EBB_INTERNAL_VET_ELEMENT_OTHER_WORD EBB_INTERNAL_DROP
#define EBB_INTERNAL_VET_ELEMENT_MISTAKE(element, text, qualifier, refuse, name) \
    EBB_INTERNAL_OF_MISTAKE(, element, refuse)

/* size_t and C's other integers have no arrays under their own names, so defining those is harmless. */
#define EBB_INTERNAL_VET_ELEMENT_VALUE(element, ...)                                               \
    EBB_INTERNAL_UNLESS(EBB_INTERNAL_IS_IN(EBB_INTERNAL_NO_TYPE,                                   \
                                           EBB_INTERNAL_SECOND(EBB_INTERNAL_WORD_##element, OTHER_WORD, )), \
                        EBB_INTERNAL_REFUSE_KNOWN_ELEMENT)(element)

/* Only the compiler knows whether an element was defined. So a parameter or field with the user's
 * element gets a form of its `own`. That is another name for the element's form, or else for a
 * stand-in, so that nothing fails but the check. */
#define EBB_INTERNAL_DEFINE_OWN(form, can_share, name, kind, element, ...)                         \
    EBB_INTERNAL_DEFINE_OWN_##kind(EBB_INTERNAL_OWN_FORM(form, name), can_share, element, __VA_ARGS__)
#define EBB_INTERNAL_DEFINE_OWN_FORM(own, can_share, element, rank)                                \
    EBB_INTERNAL_OWN_ARRAY(own, element, rank)
#define EBB_INTERNAL_DEFINE_OWN_SHARED(own, can_share, element, ...)                               \
    EBB_INTERNAL_UNLESS(can_share, EBB_INTERNAL_REFUSE_SHARING)()                                  \
    EBB_INTERNAL_CALL(EBB_INTERNAL_OWN_SHARED, (own, element, EBB_INTERNAL_COUNT(__VA_ARGS__)))
#define EBB_INTERNAL_OWN_ARRAY(own, element, rank)                                                 \
    EBB_INTERNAL_CHOOSE_FORM(own, ebb_internal_array_##element##_##rank, 0, element, rank)         \
    EBB_INTERNAL_DESCRIBE_ARRAY_AS(own, own##_item, #element, rank)
#define EBB_INTERNAL_OWN_SHARED(own, element, rank)                                                \
    EBB_INTERNAL_CHOOSE_FORM(own##_form, ebb_internal_shared_##element##_##rank##_form, 1, element, rank) \
    EBB_INTERNAL_DESCRIBE_SHARED_AS(own, own##_form_item, #element, rank)
#define EBB_INTERNAL_CHOOSE_FORM(own, form, is_shared, element, rank)                              \
    enum { own##_is_defined = EBB_INTERNAL_IS_TYPE(ebb_internal_array_##element##_0_host) };       \
    EBB_INTERNAL_CHECK_ELEMENT(own##_is_defined, element)                                          \
    typedef __typeof__(element) own##_item;                                                        \
    EBB_INTERNAL_DEFINE_ARRAY_FORM(own##_stand_in, , is_shared, own##_item, rank)                  \
    typedef EBB_INTERNAL_TYPE_IF(own##_is_defined, struct form, own##_stand_in) own;
/* clang-format on */

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
