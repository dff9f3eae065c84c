/* The host's side of structs of arrays: thin skins that give the library's calls their types. */
#ifndef EBBPOOL_INTERNAL_STRUCTS_H
#define EBBPOOL_INTERNAL_STRUCTS_H

#include <ebbpool/internal/array_types.h>
#include <ebbpool/sparse.h>

EBB_INTERNAL_API ebb_status ebb_internal_adapt(ebb_scope scope, const ebb_internal_type *type,
                                               void *to, const void *from,
                                               ebb_internal_intent intent, const char *site);
EBB_INTERNAL_API ebb_status ebb_internal_struct_create(const char *device,
                                                       const ebb_internal_type *type, void *to,
                                                       const void *from);
EBB_INTERNAL_API ebb_status ebb_internal_struct_create_on(ebb_stream *stream, ebb_memory memory,
                                                          const ebb_internal_type *type, void *to,
                                                          const void *from);
EBB_INTERNAL_API ebb_status ebb_internal_struct_copy(const ebb_internal_type *type, void *to,
                                                     const void *from);
EBB_INTERNAL_API ebb_status ebb_internal_struct_destroy(const ebb_internal_type *type, void *value);

EBB_INTERNAL_HIDE_EXPANSIONS

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */

#define EBB_INTERNAL_DEFINE_STRUCT(name, ...)                                 \
    EBB_INTERNAL_VET_DECLARATIONS(ebb_internal_struct_##name, 0, __VA_ARGS__) \
    EBB_INTERNAL_STRUCT_OF(name, EBB_INTERNAL_READ_FIELDS(ebb_internal_struct_##name, __VA_ARGS__))
#define EBB_INTERNAL_STRUCT_OF(name, ...)                                       \
    EBB_INTERNAL_DESCRIBE_STRUCT(ebb_internal_struct_##name, name, __VA_ARGS__) \
    EBB_INTERNAL_DEFINE_TRADE(ebb_internal_struct_##name, __VA_ARGS__)          \
    typedef struct name name;                                                   \
    EBB_INTERNAL_DEFINE_ADAPT(name)                                             \
    EBB_INTERNAL_END
#define EBB_INTERNAL_DEFINE_ADAPT(name)                                                 \
    EBB_INTERNAL_INLINE name ebb_internal_adapt_##name(ebb_scope ebb_internal_scope,    \
                                                       const name *ebb_internal_from,   \
                                                       const char *ebb_internal_site) { \
        name ebb_internal_to;                                                           \
        ebb_internal_adapt(ebb_internal_scope, &ebb_internal_struct_##name##_type,      \
                           &ebb_internal_to, ebb_internal_from, EBB_INTERNAL_MUST,      \
                           ebb_internal_site);                                          \
        return ebb_internal_to;                                                         \
    }

/* The host's struct is an ebb_sparse, which has these fields in this order. */
#define EBB_INTERNAL_DEFINE_SPARSE(name, ...)                                 \
    EBB_INTERNAL_VET_DECLARATIONS(ebb_internal_struct_##name, 0, __VA_ARGS__) \
    EBB_INTERNAL_SPARSE_OF(name, EBB_INTERNAL_READ_FIELDS(ebb_internal_struct_##name, __VA_ARGS__))
#define EBB_INTERNAL_SPARSE_OF(name, ...)                                     \
    typedef ebb_sparse ebb_internal_struct_##name##_host;                     \
    EBB_INTERNAL_DESCRIBE_FORM(ebb_internal_struct_##name, name, __VA_ARGS__) \
    EBB_INTERNAL_DEFINE_TRADE(ebb_internal_struct_##name, __VA_ARGS__)        \
    EBB_INTERNAL_END
#define EBB_INTERNAL_SPARSE_FIELDS(element, index, rank) \
    EBB_ARRAY(index, 1)                                  \
    row_starts, EBB_ARRAY(index, 1) columns, EBB_ARRAY(element, rank) values, int64_t column_count

/* With this table, ebb_adapt and its kin take an ebb_sparse of any types. */
#define EBB_INTERNAL_SPARSE_ROW(type, dtype, name) \
    { type, offsetof(ebb_sparse, name), 0, dtype, EBB_INTERNAL_NULL, #name, false, false }
EBB_INTERNAL_TABLE ebb_internal_type ebb_internal_any_array = {
    EBB_U8, EBB_INTERNAL_ANY_ARRAY, 0, EBB_INTERNAL_NULL, "any", sizeof(ebb_array)};
EBB_INTERNAL_TABLE ebb_internal_field ebb_internal_sparse_fields[] = {
    EBB_INTERNAL_SPARSE_ROW(&ebb_internal_any_array, 0, row_starts),
    EBB_INTERNAL_SPARSE_ROW(&ebb_internal_any_array, 0, columns),
    EBB_INTERNAL_SPARSE_ROW(&ebb_internal_any_array, 0, values),
    EBB_INTERNAL_SPARSE_ROW(EBB_INTERNAL_NULL, EBB_I64, column_count)};
EBB_INTERNAL_TABLE ebb_internal_type ebb_internal_struct_ebb_sparse_type = {
    0, 0, 4, ebb_internal_sparse_fields, "ebb_sparse", sizeof(ebb_sparse)};
EBB_INTERNAL_DEFINE_ADAPT(ebb_sparse)

#define EBB_INTERNAL_TYPE_OF(name) (&EBB_INTERNAL_JOIN(ebb_internal_struct_##name, _type))

/* The pointer, if it is to that type. Else the compiler objects. */
#ifdef __cplusplus
#define EBB_INTERNAL_TO(type, pointer) static_cast<type *>(pointer)
#define EBB_INTERNAL_FROM(type, pointer) static_cast<const type *>(pointer)
#else
#define EBB_INTERNAL_TO(type, pointer) _Generic((pointer), type * : (pointer))
#define EBB_INTERNAL_FROM(type, pointer) \
    _Generic((pointer), type * : (pointer), const type * : (pointer))
#endif

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
