/* The inline acquire, as functions that the Fortran module can call. Flags are ints, because
 * gfortran does not widen a bool as clang expects. */
#include "variables.h"

__attribute__((noinline, cold)) static void *new_slowly(const scope_variable *from, ebb_dtype dtype,
                                                        size_t count, int may_fail,
                                                        const fortran_site *site) {
    const site_text text = text_of(site);
    return ebb_internal_new_slowly(from->scope, dtype, count,
                                   may_fail ? EBB_INTERNAL_TRY : EBB_INTERNAL_MUST, text.chars);
}

static inline bool bump(const scope_variable *from, ebb_dtype dtype, size_t count,
                        uintptr_t *start) {
    return ebb_internal_bump(from->scope,
                             ebb_internal_clamped_bytes(count, ebb_internal_size(dtype)), start);
}

__attribute__((noinline)) static void *new_of(const scope_variable *from, size_t count,
                                              int may_fail, const fortran_site *site,
                                              ebb_dtype dtype) {
    uintptr_t start;
    if (dtype && bump(from, dtype, count, &start))
        return (void *)start;
    return new_slowly(from, dtype, count, may_fail, site);
}

/* For objects of any type, of at least one byte each. */
void *ebb_internal_fortran_new(const scope_variable *from, size_t count, size_t bytes, int may_fail,
                               const fortran_site *site) {
    return new_of(from, count, may_fail, site, ebb_internal_dtype(EBB_INTERNAL_OPAQUE, bytes, 1));
}

/* For each type, so that its size is a constant. The first is for the usual call, whose count is at
 * most 2^56. */
#define DEFINE_NEW(name, dtype)                                                           \
    void *ebb_internal_fortran_new_##name(const scope_variable *from, size_t count) {     \
        uintptr_t start;                                                                  \
        if (ebb_internal_bump(from->scope, count * ebb_internal_size(dtype), &start))     \
            return (void *)start;                                                         \
        return new_of(from, count, false, NULL, dtype);                                   \
    }                                                                                     \
    void *ebb_internal_fortran_new_fully_##name(const scope_variable *from, size_t count, \
                                                int may_fail, const fortran_site *site) { \
        uintptr_t start;                                                                  \
        if (bump(from, dtype, count, &start))                                             \
            return (void *)start;                                                         \
        return new_of(from, count, may_fail, site, dtype);                                \
    }

DEFINE_NEW(f32, EBB_F32)
DEFINE_NEW(f64, EBB_F64)
DEFINE_NEW(c64, EBB_C64)
DEFINE_NEW(c128, EBB_C128)
DEFINE_NEW(i8, EBB_I8)
DEFINE_NEW(i16, EBB_I16)
DEFINE_NEW(i32, EBB_I32)
DEFINE_NEW(i64, EBB_I64)
DEFINE_NEW(logical, EBB_I32)
DEFINE_NEW(boolean, EBB_BOOL)
