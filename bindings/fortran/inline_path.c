/* The inline path, as functions that the Fortran module can call. Flags are ints, because gfortran
 * does not widen a bool as clang expects. */
#include <ebbpool.h>

#define SITE "Fortran"

/* Variables end in no given order, so an outer scope may have closed this one. */
void ebb_internal_fortran_close(ebb_scope *scope) {
    ebb_internal_close_if_open(*scope);
    scope->pool = NULL;
}

void ebb_internal_fortran_open(ebb_scope *scope, int may_fail) {
    if (scope->pool)
        ebb_internal_fortran_close(scope);
    *scope =
        may_fail ? ebb_internal_try_open(ebb_local_pool("cpu"), SITE) : ebb_internal_open_cpu(SITE);
}

void ebb_internal_fortran_open_beside(ebb_scope *scope, const ebb_scope *beside, int may_fail) {
    ebb_internal_fortran_close(scope);
    ebb_pool *twin = beside->pool ? ebb_pool_twin(beside->pool) : NULL;
    *scope = may_fail ? ebb_internal_try_open(twin, SITE) : ebb_internal_open(twin, SITE);
}

/* One for each type, so that its size is a constant. */
#define DEFINE_NEW(name, dtype)                                                                 \
    void *ebb_internal_fortran_new_##name(const ebb_scope *scope, size_t count, int may_fail) { \
        return ebb_internal_new(*scope, dtype, count,                                           \
                                may_fail ? EBB_INTERNAL_TRY : EBB_INTERNAL_MUST, SITE);         \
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
