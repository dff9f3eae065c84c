/* Where each product of a batch finds its matrices. Device compilers read this file. */
#ifndef EBB_OPS_BLAS_BATCH_KERNELS_H
#define EBB_OPS_BLAS_BATCH_KERNELS_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/blas/batch_kernels.h");

#define EBB_MOST_BATCH_AXES 4

/* In elements, from the first matrix of each operand. */
typedef struct {
    int64_t c, a, b;
} ebb_offsets;

/* The batch axes that are left after merging, innermost first. A single product has none. */
typedef struct {
    int64_t count; /* Of products. */
    int64_t rank;
    int64_t dims[EBB_MOST_BATCH_AXES];
    ebb_offsets steps[EBB_MOST_BATCH_AXES];
} ebb_batch;

static inline ebb_offsets ebb_offsets_in(ebb_batch batch, int64_t number) {
    ebb_offsets offsets = {0, 0, 0};
    for (int axis = 0; axis < EBB_MOST_BATCH_AXES && axis < batch.rank; axis++) {
        const int64_t outer = axis + 1 < batch.rank ? number / batch.dims[axis] : 0;
        const int64_t index = number - outer * batch.dims[axis];
        offsets.c += index * batch.steps[axis].c;
        offsets.a += index * batch.steps[axis].a;
        offsets.b += index * batch.steps[axis].b;
        number = outer;
    }
    return offsets;
}

#endif
