/* Products of small matrices on the CPU, which take less time than a call of a vendor's BLAS. */
#ifndef EBB_OPS_BLAS_SMALL_PRODUCT_H
#define EBB_OPS_BLAS_SMALL_PRODUCT_H

#include <ebbpool/array.h>

/* Sets c to alpha a b if the matrices are small, real and dense, and would pass gemm's checks. Else
 * gives false. */
bool ebb_multiply_if_small(const ebb_array *c, double alpha, const ebb_array *a,
                           const ebb_array *b);

#endif
