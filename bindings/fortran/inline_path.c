/* The inline path, as functions that the Fortran module can call. Flags are ints, because gfortran
 * does not widen a bool as clang expects. */
#include <ebbpool.h>

#include <stdio.h>

#define UNKNOWN_SITE "Fortran"

/* The module's ebb_site. The name is padded with blanks. */
typedef struct {
    char file[256];
    int line;
} fortran_site;

typedef struct {
    char chars[sizeof(fortran_site) + 16];
} site_text;

static site_text text_of(const fortran_site *site) {
    site_text text = {UNKNOWN_SITE};
    int length = site ? (int)sizeof site->file : 0;
    while (length > 0 && site->file[length - 1] == ' ')
        length--;
    if (site)
        snprintf(text.chars, sizeof text.chars, "%.*s:%d", length, site->file, site->line);
    return text;
}

/* Variables end in no given order, so an outer scope may have closed this one. */
void ebb_internal_fortran_close(ebb_scope *scope) {
    ebb_internal_close_if_open(*scope);
    scope->pool = NULL;
}

void ebb_internal_fortran_open(ebb_scope *scope, int may_fail) {
    if (scope->pool)
        ebb_internal_fortran_close(scope);
    *scope = may_fail ? ebb_internal_try_open(ebb_local_pool("cpu"), UNKNOWN_SITE)
                      : ebb_internal_open_cpu(UNKNOWN_SITE);
}

/* `beside` and `site` may be NULL. A site is put into words only once the inline path has declined.
 */
void ebb_internal_fortran_open_at(ebb_scope *scope, const ebb_scope *beside, int may_fail,
                                  const fortran_site *site) {
    ebb_internal_fortran_close(scope);
    ebb_pool *pool = !beside        ? ebb_internal_get_cpu_pool()
                     : beside->pool ? ebb_pool_twin(beside->pool)
                                    : NULL;
    if (EBB_INTERNAL_POOLED && pool && ebb_internal_can_push(pool)) {
        *scope = ebb_internal_push(pool);
        return;
    }
    const site_text text = text_of(site);
    pool = beside ? pool : ebb_local_pool("cpu");
    *scope =
        may_fail ? ebb_internal_try_open(pool, text.chars) : ebb_internal_open(pool, text.chars);
}

__attribute__((noinline, cold)) static void *new_slowly(const ebb_scope *scope, ebb_dtype dtype,
                                                        size_t count, int may_fail,
                                                        const fortran_site *site) {
    const site_text text = text_of(site);
    return ebb_internal_new_slowly(*scope, dtype, count,
                                   may_fail ? EBB_INTERNAL_TRY : EBB_INTERNAL_MUST, text.chars);
}

static inline void *new_of(const ebb_scope *scope, ebb_dtype dtype, size_t count, int may_fail,
                           const fortran_site *site) {
    uintptr_t start;
    if (ebb_internal_bump(*scope, ebb_internal_clamped_bytes(count, ebb_internal_size(dtype)),
                          &start))
        return (void *)start;
    return new_slowly(scope, dtype, count, may_fail, site);
}

/* For objects of any type, of at least one byte each. */
void *ebb_internal_fortran_new(const ebb_scope *scope, size_t count, size_t bytes, int may_fail,
                               const fortran_site *site) {
    const ebb_dtype dtype = ebb_internal_dtype(EBB_INTERNAL_OPAQUE, bytes, 1);
    return (dtype ? new_of : new_slowly)(scope, dtype, count, may_fail, site);
}

/* One for each type, so that its size is a constant. */
#define DEFINE_NEW(name, dtype)                                                               \
    void *ebb_internal_fortran_new_##name(const ebb_scope *scope, size_t count, int may_fail, \
                                          const fortran_site *site) {                         \
        return new_of(scope, dtype, count, may_fail, site);                                   \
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
