/* The host's side of EBB_DEFINE_STRUCT: thin skins that give the library's calls their types. */
#ifndef EBBPOOL_INTERNAL_STRUCTS_H
#define EBBPOOL_INTERNAL_STRUCTS_H

#include <ebbpool/internal/array_types.h>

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
#define EBB_INTERNAL_STRUCT_OF(name, ...)                                               \
    EBB_INTERNAL_DESCRIBE_STRUCT(ebb_internal_struct_##name, name, __VA_ARGS__)         \
    EBB_INTERNAL_DEFINE_TRADE(ebb_internal_struct_##name, __VA_ARGS__)                  \
    typedef struct name name;                                                           \
    EBB_INTERNAL_INLINE name ebb_internal_adapt_##name(ebb_scope ebb_internal_scope,    \
                                                       const name *ebb_internal_from,   \
                                                       const char *ebb_internal_site) { \
        name ebb_internal_to;                                                           \
        ebb_internal_adapt(ebb_internal_scope, &ebb_internal_struct_##name##_type,      \
                           &ebb_internal_to, ebb_internal_from, EBB_INTERNAL_MUST,      \
                           ebb_internal_site);                                          \
        return ebb_internal_to;                                                         \
    }                                                                                   \
    EBB_INTERNAL_END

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
