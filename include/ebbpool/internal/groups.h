/* The host's side of EBB_GROUP_KERNEL. The layouts are tied to the library's soname.
 *
 * One thread runs a whole group. Each block of EBB_EACH_ITEM is a nest of loops over the items, so
 * the end of a block is the barrier. Shared memory is on the stack. */
#ifndef EBBPOOL_INTERNAL_GROUPS_H
#define EBBPOOL_INTERNAL_GROUPS_H

#include <ebbpool/internal/launch.h>

typedef struct ebb_internal_group {
    int64_t sides[3]; /* With leading 1s below rank 3. */
    int rank;
} ebb_internal_group;

EBB_INTERNAL_HIDE_EXPANSIONS

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarations. */

/* The body's parameter ebb_internal_shape points nowhere. Its type holds the group's sides, so that
 * they are constant expressions in the body. A member's name makes the wrong number of indices for
 * EBB_EACH_ITEM a readable error. */
#define EBB_INTERNAL_SHAPE_TYPE(rank, z, y, x) \
    struct {                                   \
        char items[z][y][x];                   \
        char internal_group_is_of_rank_##rank; \
    }
#define EBB_INTERNAL_ITEM_COUNT sizeof(ebb_internal_shape->items)
#define EBB_INTERNAL_PLANE_ITEMS sizeof(ebb_internal_shape->items[0])
#define EBB_INTERNAL_ROW_ITEMS sizeof(ebb_internal_shape->items[0][0])

#define EBB_INTERNAL_PER_ITEM(type, name)               \
    struct {                                            \
        type internal_of_item[EBB_INTERNAL_ITEM_COUNT]; \
    } name;                                             \
    EBB_INTERNAL_ASSERT(true, "no initialiser can follow")

#define EBB_INTERNAL_ALONG(index, side) \
    for (int64_t index = 0; index < EBB_INTERNAL_CAST(int64_t, side); index++)
#define EBB_INTERNAL_UNUSED __attribute__((unused))
#define EBB_INTERNAL_NAME_ITEM_1(i) i EBB_INTERNAL_UNUSED = ebb_internal_x
#define EBB_INTERNAL_NAME_ITEM_2(i, j) \
    i EBB_INTERNAL_UNUSED = ebb_internal_y, EBB_INTERNAL_NAME_ITEM_1(j)
#define EBB_INTERNAL_NAME_ITEM_3(i, j, k) \
    i EBB_INTERNAL_UNUSED = ebb_internal_z, EBB_INTERNAL_NAME_ITEM_2(j, k)

/* The last two loops run once. They declare the indices, and make `break` end one item's turn, as
 * it does on a device. */
/* clang-format off */
#define EBB_INTERNAL_EACH_ITEM(rank, ...)                                                          \
    EBB_INTERNAL_ALONG(ebb_internal_z, EBB_INTERNAL_ITEM_COUNT / EBB_INTERNAL_PLANE_ITEMS)         \
    EBB_INTERNAL_ALONG(ebb_internal_y, EBB_INTERNAL_PLANE_ITEMS / EBB_INTERNAL_ROW_ITEMS)          \
    EBB_INTERNAL_ALONG(ebb_internal_x, EBB_INTERNAL_ROW_ITEMS)                                     \
    for (bool ebb_internal_is_due =                                                                \
             sizeof ebb_internal_shape->EBB_INTERNAL_JOIN(internal_group_is_of_rank_, rank);       \
         ebb_internal_is_due; ebb_internal_is_due = false)                                         \
    for (const int64_t EBB_INTERNAL_JOIN(EBB_INTERNAL_NAME_ITEM_, rank)(__VA_ARGS__),              \
         ebb_internal_item EBB_INTERNAL_UNUSED =                                                   \
             ebb_internal_z * EBB_INTERNAL_CAST(int64_t, EBB_INTERNAL_PLANE_ITEMS) +               \
             ebb_internal_y * EBB_INTERNAL_CAST(int64_t, EBB_INTERNAL_ROW_ITEMS) + ebb_internal_x; \
         ebb_internal_is_due; ebb_internal_is_due = false)
/* clang-format on */

#define EBB_INTERNAL_TABULATE_FORM EBB_INTERNAL_DROP
#define EBB_INTERNAL_TABULATE_VALUE EBB_INTERNAL_DROP
#define EBB_INTERNAL_TABULATE_SHARED(owner, read_only, type, name)                            \
    EBB_INTERNAL_TABLE ebb_internal_shared EBB_INTERNAL_SHARED_TABLE(owner, name) = {         \
        {EBB_INTERNAL_CONSTANT_DTYPE(EBB_INTERNAL_SHARED_PART(type, _element)),               \
         EBB_INTERNAL_CALL(EBB_INTERNAL_COUNT, EBB_INTERNAL_DROP type), 0, EBB_INTERNAL_NULL, \
         EBB_INTERNAL_SHARED_PART(type, _spelling), 0},                                       \
        {EBB_INTERNAL_SHARED_DIMS(type)}};

#define EBB_INTERNAL_VOLUME(...) EBB_INTERNAL_PRODUCT(__VA_ARGS__)
#define EBB_INTERNAL_PRODUCT(z, y, x) (INT64_C(1) * (z) * (y) * (x))
#define EBB_INTERNAL_STORE_FORM EBB_INTERNAL_DROP
#define EBB_INTERNAL_STORE_VALUE EBB_INTERNAL_DROP
#define EBB_INTERNAL_STORE_SHARED(owner, read_only, type, name)                                 \
    EBB_INTERNAL_SHARED_PART(type, _element)                                                    \
    ebb_internal_storage_##name[EBB_INTERNAL_VOLUME(EBB_INTERNAL_SHARED_DIMS(type))]            \
        __attribute__((aligned(64)));                                                           \
    const __typeof__(type) ebb_internal_placed_##name = EBB_INTERNAL_SHARED_PART(type, _place)( \
        ebb_internal_form.name, ebb_internal_storage_##name,                                    \
        &EBB_INTERNAL_SHARED_TABLE(owner, name));
#define EBB_INTERNAL_PASS_SHARED(owner, read_only, type, name) , ebb_internal_placed_##name

#define EBB_INTERNAL_RUN_GROUPS(name, rank, form, ...)                    \
    EBB_INTERNAL_FIELDS(EBB_INTERNAL_STORE, form, __VA_ARGS__)            \
    EBB_INTERNAL_NEST_##rank(ebb_internal_part) ebb_internal_body_##name( \
        0, EBB_INTERNAL_POINT_##rank,                                     \
        EBB_INTERNAL_NULL EBB_INTERNAL_FIELDS(EBB_INTERNAL_PASS, ebb_internal_form, __VA_ARGS__));
#define EBB_INTERNAL_GROUP_LOOPS(name, form, ...)                                              \
    EBB_INTERNAL_DEFINE_LOOP(ebb_internal_any_loop_##name, , form, ebb_internal_box,           \
                             EBB_INTERNAL_NO_UNIT, __VA_ARGS__)                                \
    EBB_INTERNAL_DEFINE_FAST_LOOP(ebb_internal_unit_loop_##name, ebb_internal_any_loop_##name, \
                                  form, ebb_internal_box, EBB_INTERNAL_LAST_IS_UNIT, __VA_ARGS__)

#define EBB_INTERNAL_GROUP_BODY(use, name, indices, ...)                                       \
    EBB_INTERNAL_BODY(use, void, name, indices,                                                \
                      const ebb_internal_shape_##name *ebb_internal_shape EBB_INTERNAL_UNUSED, \
                      EBB_INTERNAL_DECLARATIONS(__VA_ARGS__))

#define EBB_INTERNAL_GROUP_KERNEL(name, rank, form, indices, ...) \
    EBB_INTERNAL_VET_SHAPE(__VA_ARGS__, )                         \
    EBB_INTERNAL_READ_GROUP_KERNEL(name, rank, form, indices, __VA_ARGS__)
#define EBB_INTERNAL_READ_GROUP_KERNEL(name, rank, form, indices, shape, ...) \
    EBB_INTERNAL_VET_DECLARATIONS(form, 1, __VA_ARGS__)                       \
    EBB_INTERNAL_GROUP_KERNEL_OF(name, rank, form, indices, shape,            \
                                 EBB_INTERNAL_READ_FIELDS(form, __VA_ARGS__))
#define EBB_INTERNAL_GROUP_KERNEL_OF(name, rank, form, indices, shape, ...)                      \
    typedef EBB_INTERNAL_CALL(EBB_INTERNAL_SHAPE_TYPE,                                           \
                              (EBB_INTERNAL_COUNT shape, EBB_INTERNAL_THREE_SIDES shape))        \
        ebb_internal_shape_##name;                                                               \
    EBB_INTERNAL_GROUP_BODY(DECLARE, name, indices, __VA_ARGS__);                                \
    EBB_INTERNAL_FIELDS(EBB_INTERNAL_TABULATE, form, __VA_ARGS__)                                \
    EBB_INTERNAL_DESCRIBE_STRUCT(form, form##_tag, __VA_ARGS__)                                  \
    EBB_INTERNAL_DEFINE_TRADE(form, __VA_ARGS__)                                                 \
    EBB_INTERNAL_GROUP_LOOPS(name, form, EBB_INTERNAL_RUN_GROUPS(name, rank, form, __VA_ARGS__)) \
    EBB_INTERNAL_TABLE ebb_internal_group ebb_internal_group_##name = {                          \
        {EBB_INTERNAL_THREE_SIDES shape}, EBB_INTERNAL_COUNT shape};                             \
    EBB_INTERNAL_DESCRIBE_KERNEL(name, rank, form, indices, EBB_INTERNAL_OF_GROUPS,              \
                                 &ebb_internal_group_##name, ebb_internal_unit_loop_##name,      \
                                 ebb_internal_any_loop_##name)                                   \
    EBB_INTERNAL_DEFINE_LAUNCH(name, form, 0, __VA_ARGS__)                                       \
    EBB_INTERNAL_EXPECT_CALLS(BY_LAUNCH, name, rank, __VA_ARGS__)                                \
    EBB_INTERNAL_GROUP_BODY(START, name, indices, __VA_ARGS__)

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
