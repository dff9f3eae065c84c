/* Running the library's reduction kernels over any view, in at most two launches on a device. */
#ifndef EBB_OPS_FOLD_H
#define EBB_OPS_FOLD_H

#include "builtin/dense.h"

/* The kernels are those of builtin/elements.h. The inputs are not empty, and y may be NULL. */

/* The result has rank 0. On the CPU it may be plain memory, with the kernel's type. */
ebb_status ebb_fold_all(ebb_internal_kernel *kernel, ebb_stream *stream, const ebb_array *result,
                        const ebb_array *x, const ebb_array *y);

/* The result has the dims of x, without that axis. */
ebb_status ebb_fold_along(ebb_internal_kernel *kernel, ebb_stream *stream, const ebb_array *result,
                          const ebb_array *x, int axis);

/* As ebb_fold_all, with the same bits, for dense inputs of that length. y may be x again. */
EBB_INTERNAL_INLINE void ebb_fold_dense(const ebb_internal_kernel *kernel, void *result,
                                        const void *x, const void *y, int64_t length) {
    const ebb_internal_reducer *reducer = kernel->details;
    ebb_dense_form form;
    /* No leaf is shorter than 512 terms, and no term is longer than three doubles. */
    double leaves[EBB_DENSE_MOST / 512 * 3];
    const bool is_one_leaf = length <= reducer->leaf;
    const ebb_internal_runs runs = {
        {1, 1, length}, 0, length, reducer->leaf, is_one_leaf ? result : leaves, 1};
    ebb_dense_bind(&form, 0, x);
    ebb_dense_bind(&form, 1, y);
    reducer->folds[0](&form, &runs);
    if (!is_one_leaf) {
        reducer->merge(leaves, ((length - 1) >> __builtin_ctzll((uint64_t)reducer->leaf)) + 1);
        __builtin_memcpy(result, leaves, ebb_internal_size(reducer->dtype));
    }
}

#endif
