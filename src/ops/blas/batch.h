/* The leading axes of gemm's operands. An operand's *matrices* lie along its last two. */
#ifndef EBB_OPS_BLAS_BATCH_H
#define EBB_OPS_BLAS_BATCH_H

#include "array/array.h"

#include "ops/blas/batch_kernels.h"

/* Gives c's rank and dims, as NumPy's matmul does, or fails if the batch axes do not broadcast.
 * Both operands have at least two axes. */
ebb_status ebb_find_product_shape(ebb_array *c, const ebb_array *a, const ebb_array *b);

/* For operands that fit, and a c that is not empty. */
ebb_batch ebb_batch_of(const ebb_array *c, const ebb_array *a, const ebb_array *b);

/* The matrix that starts so many elements into the array. */
ebb_array ebb_matrix_in(const ebb_array *array, int64_t offset);

/* For a kernel: all the array's matrices, behind one axis whose index is such an offset. */
ebb_array ebb_matrices_by_offset(const ebb_array *array);

/* With a dim of 1 for each batch axis along which it repeats. */
ebb_array ebb_without_repeats(const ebb_array *array);

/* If all products have one b, and the rows of their a's and c's continue each other, the batch is a
 * single product of more rows. Then this changes the first matrices to say so. */
bool ebb_join_batch_to_rows(const ebb_batch *batch, ebb_array *first_c, ebb_array *first_a);

#endif
