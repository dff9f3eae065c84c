/* How the host turns declarations into tables. The layouts are tied to the library's soname.
 *
 * Each array and struct has a *form*, its type inside kernels. Beside a form F stand F_host, its
 * type outside them; F_type, its table; F_bind, which makes one from the other; and F_unit, which
 * promises the compiler that one stride of each array is 1. F_arrays counts its arrays, and
 * F_trade exchanges their addresses for those of a list. */
#ifndef EBBPOOL_INTERNAL_DESCRIBE_H
#define EBBPOOL_INTERNAL_DESCRIBE_H

#include <ebbpool/internal/declarations.h>
#include <ebbpool/scope.h>

typedef struct ebb_internal_field {
    const struct ebb_internal_type *type; /* NULL for a plain value. */
    uint32_t host_offset;
    uint32_t form_offset;
    ebb_dtype value_dtype;
    const char *value_type;
    const char *name;
    bool read_only;
    bool is_shared; /* A group's shared memory. Then `type` is part of an ebb_internal_shared. */
} ebb_internal_field;

/* In place of a rank, for a field of the host that may be an array of any type and rank. */
#define EBB_INTERNAL_ANY_ARRAY (-1)

typedef struct ebb_internal_type {
    ebb_dtype dtype; /* 0 for a struct. */
    int rank;
    int field_count;
    const ebb_internal_field *fields;
    const char *name; /* Of the struct, or of the array's element. */
    size_t host_size;
} ebb_internal_type;

typedef struct ebb_internal_shared {
    ebb_internal_type type;
    int64_t dims[3]; /* With leading 1s below rank 3. */
} ebb_internal_shared;

/* What binding has learnt of a launch's arrays. */
typedef struct ebb_internal_binding {
    ebb_stream *stream; /* The first one's, unless the caller named a stream. */
    bool needs_care;    /* Some array has another stream, or a stride of 0 and no const. */
    bool is_strided;    /* Some last stride is not 1. */
    bool is_wrong;      /* One is dead, read-only, or not of its declared type and rank. */
    bool names_stream;  /* The caller chose `stream`. */

    /* For the inline path alone. */
    int consts; /* How many const declarations enclose the array that is being bound. */
} ebb_internal_binding;

/* Which stride of each array is known to be 1. */
typedef enum ebb_internal_unit {
    EBB_INTERNAL_NO_UNIT,
    EBB_INTERNAL_FIRST_IS_UNIT,
    EBB_INTERNAL_LAST_IS_UNIT
} ebb_internal_unit;

/* A form is written in words, since its fields may be const. It starts with the address, the dims
 * and the strides. */
typedef int64_t __attribute__((may_alias)) ebb_internal_word;

/* Inline, as a copy of each whole descriptor for the library would cost more than all of this. What
 * it keeps for the library lacks `data`, the strides, and any dims past the declared rank. */
EBB_INTERNAL_INLINE void ebb_internal_bind_array(ebb_internal_binding *binding, int rank,
                                                 void *form, ebb_array *kept,
                                                 const ebb_array *given) {
    ebb_internal_word *words = EBB_INTERNAL_CAST(ebb_internal_word *, form);
    words[0] = EBB_INTERNAL_POINTER(intptr_t, given->data);
    EBB_INTERNAL_UNROLL
    for (int axis = 0; axis < rank; axis++) {
        words[1 + axis] = kept->dims[axis] = given->dims[axis];
        words[1 + rank + axis] = given->strides[axis];
    }
    kept->dtype = given->dtype;
    kept->rank = given->rank;
    kept->internal_block = given->internal_block;
    kept->internal_offset = given->internal_offset;
    kept->internal_lifetime = given->internal_lifetime;
    kept->internal_generation = given->internal_generation;
    if (rank > 0 && !EBB_INTERNAL_LIKELY(given->strides[rank - !!rank] == 1)) {
        binding->is_strided |= given->dims[rank - !!rank] > 1;
        binding->needs_care |= given->strides[rank - !!rank] == 0 && binding->consts == 0;
    }
}

/* Notes whether an argument is as it was declared, and on which stream it is. */
EBB_INTERNAL_INLINE void ebb_internal_vet_array(ebb_internal_binding *binding, ebb_dtype dtype,
                                                int rank, const ebb_array *given) {
    /* The null array has no type, so one that gets past the first test has a record. */
    if (!EBB_INTERNAL_LIKELY(given->dtype == dtype && given->rank == rank &&
                             ebb_internal_is_usable(given, binding->consts == 0))) {
        binding->is_wrong = true;
        return;
    }
    ebb_stream *stream = *EBB_INTERNAL_POINTER(ebb_stream **, given->internal_block);
    if (!binding->stream && !binding->names_stream)
        binding->stream = stream;
    if (!EBB_INTERNAL_LIKELY(stream == binding->stream))
        binding->needs_care = true;
    EBB_INTERNAL_UNROLL
    for (int axis = 0; axis < rank - 1; axis++)
        if (binding->consts == 0 && !EBB_INTERNAL_LIKELY(given->strides[axis] != 0))
            binding->needs_care = true;
}

EBB_INTERNAL_HIDE_EXPANSIONS

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarations. */

#define EBB_INTERNAL_TABLE static const __attribute__((unused))
#define EBB_INTERNAL_CONSTANT_DTYPE(type)                     \
    EBB_INTERNAL_DTYPE(EBB_INTERNAL_KIND(type), sizeof(type), \
                       EBB_INTERNAL_CAST(unsigned, __builtin_ctz(__alignof__(type))))

#ifdef __cplusplus
extern "C++" {
template <bool, class Then, class Otherwise> struct ebb_internal_choice { typedef Then type; };
template <class Then, class Otherwise> struct ebb_internal_choice<false, Then, Otherwise> {
    typedef Otherwise type;
};
}
#define EBB_INTERNAL_ASSERT static_assert
#define EBB_INTERNAL_SAME_TYPE __is_same
#define EBB_INTERNAL_TYPE_IF(test, then, otherwise) ebb_internal_choice<test, then, otherwise>::type
#else
#define EBB_INTERNAL_ASSERT _Static_assert
#define EBB_INTERNAL_SAME_TYPE __builtin_types_compatible_p
#define EBB_INTERNAL_TYPE_IF(test, then, otherwise) \
    __typeof__(*__builtin_choose_expr(test, (then *)0, (otherwise *)0))
#endif

/* The devices' size_t has 64 bits. */
EBB_INTERNAL_ASSERT(sizeof(long long) == 8 && sizeof(size_t) == 8 && sizeof(ptrdiff_t) == 8,
                    "ebbpool: kernels need a host whose size_t has 64 bits");

/* These members take no room. The first is const where the array is, and ebb_at casts to its type.
 * The sizes of the others tell the rank, and whether the array is a group's shared memory. */
#ifdef __cplusplus
#define EBB_INTERNAL_MARK_ARRAY(element, rank, is_shared) \
    element *internal_element();                          \
    const element *internal_element() const;              \
    char(&internal_rank() const)[1 + rank];               \
    char(&internal_sharing() const)[1 + is_shared];       \
    element &operator[](ebb_internal_brackets<0>) const;
#define EBB_INTERNAL_POINTER_INTO(a) decltype((a).internal_element())
#define EBB_INTERNAL_MARK(a, member) sizeof((a).member())
#else
#define EBB_INTERNAL_MARK_ARRAY(element, rank, is_shared) \
    __extension__ element internal_element[0];            \
    __extension__ char internal_rank[0][1 + rank];        \
    __extension__ char internal_sharing[0][1 + is_shared];
#define EBB_INTERNAL_POINTER_INTO(a) __typeof__(&(a).internal_element[0])
#define EBB_INTERNAL_MARK(a, member) sizeof((a).member[0])
#endif
#define EBB_INTERNAL_ELEMENT(a, rank, offset)                                            \
    (((void)(EBB_INTERNAL_CHECK_RANK(a, rank) + EBB_INTERNAL_MARK(a, internal_sharing)), \
      EBB_INTERNAL_CAST(EBB_INTERNAL_POINTER_INTO(a), EBB_INTERNAL_ADDRESS(a, offset)))[0])

/* Whether an element is in shared memory. This looks inside the two pairs of parentheses that
 * EBB_INTERNAL_ELEMENT starts with, and gives false for an expression of any other shape. */
#define EBB_INTERNAL_IS_SHARED(element) \
    (EBB_INTERNAL_SECOND(EBB_INTERNAL_OPEN_OUTER element, 1, ) == 2)
#define EBB_INTERNAL_OPEN_OUTER(...) EBB_INTERNAL_OPEN_INNER __VA_ARGS__
#define EBB_INTERNAL_OPEN_INNER(...) \
    , EBB_INTERNAL_THIRD(__VA_ARGS__, EBB_INTERNAL_FIRST(EBB_INTERNAL_DROP __VA_ARGS__, ), 1, ),
#define EBB_INTERNAL_THIRD(first, second, third, ...) third

/* How many of a form's arrays can trade their addresses, from the first on. */
#define EBB_INTERNAL_MAX_ADDRESSES 16

/* Gives the address at a place in the list, and leaves `address` there. */
EBB_INTERNAL_INLINE void *ebb_internal_trade(void **addresses, int place, void *address) {
    if (place >= EBB_INTERNAL_MAX_ADDRESSES)
        return address;
    void *listed = addresses[place];
    addresses[place] = address;
    return listed;
}

/* The elements from an array's first to its last. */
EBB_INTERNAL_INLINE int64_t ebb_internal_span(int rank, const int64_t *dims,
                                              const int64_t *strides) {
    int64_t span = 1;
    EBB_INTERNAL_UNROLL
    for (int axis = 0; axis < rank; axis++)
        span += (dims[axis] - 1) * strides[axis];
    return span;
}

/* The addresses from an array's first byte up to its end. */
typedef struct ebb_internal_reach {
    uintptr_t start;
    uintptr_t end;
    bool is_written;
} ebb_internal_reach;

/* For an array that was declared with this rank, and with elements of this size. */
EBB_INTERNAL_INLINE ebb_internal_reach ebb_internal_reach_of(const ebb_array *array, int rank,
                                                             size_t size, bool is_written) {
    const uintptr_t start = EBB_INTERNAL_POINTER(uintptr_t, array->data);
    const int64_t span = ebb_internal_span(rank, array->dims, array->strides);
    const ebb_internal_reach reach = {start, start + EBB_INTERNAL_CAST(size_t, span) * size,
                                      is_written};
    return reach;
}

/* Whether no array that is written reaches a byte of another. */
EBB_INTERNAL_INLINE bool ebb_internal_are_apart(const ebb_internal_reach *reaches, int count) {
    EBB_INTERNAL_UNROLL
    for (int i = 1; i < count; i++) {
        EBB_INTERNAL_UNROLL
        for (int j = 0; j < i; j++)
            if ((reaches[i].is_written || reaches[j].is_written) &&
                !EBB_INTERNAL_LIKELY(reaches[j].end <= reaches[i].start ||
                                     reaches[i].end <= reaches[j].start))
                return false;
    }
    return true;
}

#define EBB_INTERNAL_DESCRIBE_ARRAY(form, element, rank) \
    EBB_INTERNAL_DESCRIBE_ARRAY_AS(form, element, #element, rank)
#define EBB_INTERNAL_DESCRIBE_ARRAY_AS(form, element, spelling, rank)                         \
    typedef ebb_array form##_host;                                                            \
    enum {                                                                                    \
        form##_arrays = 1                                                                     \
    };                                                                                        \
    EBB_INTERNAL_TABLE ebb_internal_type form##_type = {EBB_INTERNAL_CONSTANT_DTYPE(element), \
                                                        rank,                                 \
                                                        0,                                    \
                                                        EBB_INTERNAL_NULL,                    \
                                                        spelling,                             \
                                                        sizeof(ebb_array)};                   \
    EBB_INTERNAL_INLINE void form##_bind(ebb_internal_binding *binding, char *room,           \
                                         ebb_array *kept, ebb_internal_reach *reach,          \
                                         const ebb_array *given) {                            \
        *reach = ebb_internal_reach_of(given, rank, sizeof(element), binding->consts == 0);   \
        ebb_internal_bind_array(binding, rank, room, kept, given);                            \
        ebb_internal_vet_array(binding, EBB_INTERNAL_CONSTANT_DTYPE(element), rank, given);   \
    }                                                                                         \
    EBB_INTERNAL_INLINE form form##_unit(form array, ebb_internal_unit unit) {                \
        if (unit != EBB_INTERNAL_NO_UNIT)                                                     \
            array.strides[unit == EBB_INTERNAL_LAST_IS_UNIT ? rank - !!rank : 0] = 1;         \
        return array;                                                                         \
    }                                                                                         \
    EBB_INTERNAL_INLINE form form##_trade(form array, void **addresses, int place) {          \
        array.internal_data = EBB_INTERNAL_CAST(                                              \
            element *, ebb_internal_trade(addresses, place, array.internal_data));            \
        return array;                                                                         \
    }

/* EBB_SHARED is the type of a call to the function `name`, which is never defined. That lets the
 * preprocessor find the dims in a declaration. */
#define EBB_INTERNAL_DESCRIBE_SHARED(name, element, rank) \
    EBB_INTERNAL_DESCRIBE_SHARED_AS(name, element, #element, rank)
#define EBB_INTERNAL_DESCRIBE_SHARED_AS(name, element, spelling, rank)                  \
    __attribute__((unused)) name##_form name(int64_t first_dim, ...);                   \
    typedef element name##_element;                                                     \
    EBB_INTERNAL_TABLE char name##_spelling[] = spelling;                               \
    EBB_INTERNAL_INLINE name##_form name##_place(name##_form array, element *storage,   \
                                                 const ebb_internal_shared *declared) { \
        int64_t stride = 1;                                                             \
        array.internal_data = storage;                                                  \
        EBB_INTERNAL_UNROLL                                                             \
        for (int axis = rank - 1; axis >= 0; axis--) {                                  \
            array.dims[axis] = declared->dims[3 - rank + axis];                         \
            array.strides[axis] = stride;                                               \
            stride *= array.dims[axis];                                                 \
        }                                                                               \
        return array;                                                                   \
    }

/* The parts of a shared array's type, which is "(name)(dims)". */
#define EBB_INTERNAL_SHARED_PART(type, part) \
    EBB_INTERNAL_JOIN(EBB_INTERNAL_SECOND(EBB_INTERNAL_AS_SECOND type, , ), part)
#define EBB_INTERNAL_AS_SECOND(name) , name,
#define EBB_INTERNAL_SHARED_DIMS(type) \
    EBB_INTERNAL_CALL(EBB_INTERNAL_THREE_SIDES, EBB_INTERNAL_DROP type)
#define EBB_INTERNAL_CALL(macro, arguments) macro arguments

#define EBB_INTERNAL_SHARED_TABLE(owner, name) owner##_shares_##name

#define EBB_INTERNAL_HOST_MEMBER_FORM(owner, read_only, form, name) form##_host name;
#define EBB_INTERNAL_HOST_MEMBER_VALUE(owner, read_only, type, name) type name;
#define EBB_INTERNAL_HOST_MEMBER_SHARED EBB_INTERNAL_DROP
#define EBB_INTERNAL_ARRAYS_IN_FORM(owner, read_only, form, name) +form##_arrays
#define EBB_INTERNAL_ARRAYS_IN_VALUE EBB_INTERNAL_DROP
#define EBB_INTERNAL_ARRAYS_IN_SHARED EBB_INTERNAL_DROP
#define EBB_INTERNAL_UNIT_FORM(owner, read_only, form, name) \
    form##_unit(owner.name, ebb_internal_known),
#define EBB_INTERNAL_UNIT_VALUE(owner, read_only, type, name) owner.name,
#define EBB_INTERNAL_UNIT_SHARED EBB_INTERNAL_UNIT_VALUE
#define EBB_INTERNAL_ROW_FORM(owner, read_only, form, name) \
    {&form##_type,                                          \
     offsetof(owner##_host, name),                          \
     offsetof(owner, name),                                 \
     0,                                                     \
     EBB_INTERNAL_NULL,                                     \
     #name,                                                 \
     read_only,                                             \
     false},
#define EBB_INTERNAL_ROW_VALUE(owner, read_only, type, name) \
    {EBB_INTERNAL_NULL,                                      \
     offsetof(owner##_host, name),                           \
     offsetof(owner, name),                                  \
     EBB_INTERNAL_CONSTANT_DTYPE(type),                      \
     #type,                                                  \
     #name,                                                  \
     read_only,                                              \
     false},
#define EBB_INTERNAL_ROW_SHARED(owner, read_only, shared, name) \
    {&EBB_INTERNAL_SHARED_TABLE(owner, name).type,              \
     0,                                                         \
     offsetof(owner, name),                                     \
     0,                                                         \
     EBB_INTERNAL_NULL,                                         \
     #name,                                                     \
     read_only,                                                 \
     true},

/* The owner is the form, and what stands before a field's name in the given struct. */
#define EBB_INTERNAL_PLACE(owner, name) \
    (ebb_internal_room + offsetof(EBB_INTERNAL_FIRST owner, name))
#define EBB_INTERNAL_BIND_FORM(owner, read_only, form, name)                                   \
    ebb_internal_bound->consts += read_only;                                                   \
    form##_bind(ebb_internal_bound, EBB_INTERNAL_PLACE(owner, name), &ebb_internal_kept->name, \
                ebb_internal_next, &EBB_INTERNAL_REST owner name);                             \
    ebb_internal_next += form##_arrays;                                                        \
    ebb_internal_bound->consts -= read_only;
#define EBB_INTERNAL_BIND_VALUE(owner, read_only, type, name) \
    __builtin_memcpy(EBB_INTERNAL_PLACE(owner, name), &EBB_INTERNAL_REST owner name, sizeof(type));
#define EBB_INTERNAL_BIND_SHARED(owner, read_only, type, name) \
    __builtin_memset(EBB_INTERNAL_PLACE(owner, name), 0,       \
                     sizeof(EBB_INTERNAL_SHARED_PART(type, _form)));

/* In statements of their own, since the order within an initialiser is not fixed. */
#define EBB_INTERNAL_TRADE_FORM(owner, read_only, form, name)            \
    const form ebb_internal_traded_##name =                              \
        form##_trade(owner.name, ebb_internal_list, ebb_internal_place); \
    ebb_internal_place += form##_arrays;
#define EBB_INTERNAL_TRADE_VALUE EBB_INTERNAL_DROP
#define EBB_INTERNAL_TRADE_SHARED EBB_INTERNAL_DROP
#define EBB_INTERNAL_TRADED_FORM(owner, read_only, form, name) ebb_internal_traded_##name,
#define EBB_INTERNAL_TRADED_VALUE EBB_INTERNAL_UNIT_VALUE
#define EBB_INTERNAL_TRADED_SHARED EBB_INTERNAL_UNIT_VALUE
#define EBB_INTERNAL_DEFINE_TRADE(form, ...)                                               \
    EBB_INTERNAL_INLINE form form##_trade(form ebb_internal_any, void **ebb_internal_list, \
                                          int ebb_internal_place) {                        \
                                                                                           \
        EBB_INTERNAL_FIELDS(EBB_INTERNAL_TRADE, ebb_internal_any, __VA_ARGS__)             \
        (void)ebb_internal_list, (void)ebb_internal_place;                                 \
        form ebb_internal_made = {                                                         \
            EBB_INTERNAL_FIELDS(EBB_INTERNAL_TRADED, ebb_internal_any, __VA_ARGS__)};      \
        return ebb_internal_made;                                                          \
    }

/* Defines a form, and all that stands beside it but F_trade. */
#define EBB_INTERNAL_DESCRIBE_STRUCT(form, tag, ...)                 \
    typedef struct tag {                                             \
        EBB_INTERNAL_FIELDS(EBB_INTERNAL_HOST_MEMBER, , __VA_ARGS__) \
    } form##_host;                                                   \
    EBB_INTERNAL_DESCRIBE_FORM(form, tag, __VA_ARGS__)

/* The same, where F_host exists already. */
#define EBB_INTERNAL_DESCRIBE_FORM(form, tag, ...)                                                \
    enum {                                                                                        \
        form##_arrays = 0 EBB_INTERNAL_FIELDS(EBB_INTERNAL_ARRAYS_IN, , __VA_ARGS__)              \
    };                                                                                            \
    EBB_INTERNAL_DEFINE_FORM(form, EBB_INTERNAL_DECLARATIONS(__VA_ARGS__));                       \
    EBB_INTERNAL_TABLE ebb_internal_field form##_fields[] = {                                     \
        EBB_INTERNAL_FIELDS(EBB_INTERNAL_ROW, form, __VA_ARGS__)};                                \
    EBB_INTERNAL_TABLE ebb_internal_type form##_type = {                                          \
        0, 0, EBB_INTERNAL_COUNT(__VA_ARGS__), form##_fields, #tag, sizeof(form##_host)};         \
    EBB_INTERNAL_INLINE void form##_bind(ebb_internal_binding *ebb_internal_bound,                \
                                         char *ebb_internal_room, form##_host *ebb_internal_kept, \
                                         ebb_internal_reach *ebb_internal_next,                   \
                                         const form##_host *ebb_internal_given) {                 \
        EBB_INTERNAL_FIELDS(EBB_INTERNAL_BIND, (form, ebb_internal_given->), __VA_ARGS__)         \
        (void)ebb_internal_bound, (void)ebb_internal_kept, (void)ebb_internal_next;               \
    }                                                                                             \
    EBB_INTERNAL_INLINE form form##_unit(form ebb_internal_any,                                   \
                                         ebb_internal_unit ebb_internal_known) {                  \
        (void)ebb_internal_known;                                                                 \
        form ebb_internal_made = {                                                                \
            EBB_INTERNAL_FIELDS(EBB_INTERNAL_UNIT, ebb_internal_any, __VA_ARGS__)};               \
        return ebb_internal_made;                                                                 \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
