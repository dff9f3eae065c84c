/* Launching our own kernels for products. */
#ifndef EBB_OPS_BLAS_GEMM_H
#define EBB_OPS_BLAS_GEMM_H

#include "ops/blas/batch.h"
#include "ops/blas/vendor.h"
#include "ops/builtin.h"

/* The last two have tiles in shared memory, and only a GPU runs them. */
extern const ebb_variant ebb_gemm_variants[], ebb_tiled_gemm_variants[], ebb_deep_gemm_variants[];

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name. */
#define EBB_GEMM_VARIANTS(name)                                                              \
    EBB_BUILTIN_VARIANT(EBB_F64, name##_double), EBB_BUILTIN_VARIANT(EBB_F32, name##_float), \
        EBB_BUILTIN_VARIANT(EBB_C128, name##_ebb_c128),                                      \
        EBB_BUILTIN_VARIANT(EBB_C64, name##_ebb_c64)

/* For matrices, with or without batch axes. */
ebb_status ebb_launch_gemm(ebb_stream *stream, const ebb_product *p);

static inline ebb_array ebb_with_last_axis(ebb_array array) {
    array.dims[array.rank] = array.strides[array.rank] = 1;
    array.rank++;
    return array;
}

static inline int64_t ebb_rows_of(const ebb_array *matrices) {
    return matrices->dims[matrices->rank - 2];
}

static inline int64_t ebb_columns_of(const ebb_array *matrices) {
    return matrices->dims[matrices->rank - 1];
}

/* The stride of an axis of one element says nothing of the order in memory. */
static inline bool ebb_lies_along_columns(const ebb_array *matrices) {
    const int64_t *strides = matrices->strides + matrices->rank - 2;
    return ebb_rows_of(matrices) > 1 && ebb_columns_of(matrices) > 1 && strides[0] < strides[1];
}

/* The three arrays come first among the kernel's parameters. Then come alpha and beta, and for gemm
 * the batch. */
static inline ebb_status ebb_launch_product(ebb_job job, const ebb_array arrays[3],
                                            const ebb_factor *f, const ebb_batch *batch) {
    return ebb_bind_and_run(job, (const void *[]){&arrays[0], &arrays[1], &arrays[2], &f[0].number,
                                                  &f[0].scalar, &f[1].number, &f[1].scalar, batch});
}

static inline ebb_job ebb_product_job(const ebb_variant *variants, ebb_stream *stream,
                                      const ebb_product *p, ebb_internal_box range) {
    return ebb_builtin_job(ebb_find_variant(variants, p->c->dtype)->builtin, stream, range);
}

#endif
