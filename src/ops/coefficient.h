/* An alpha or a beta, as kernels and vendors take it. */
#ifndef EBB_OPS_COEFFICIENT_H
#define EBB_OPS_COEFFICIENT_H

#include "ops/operation.h"

#include <ebbpool/blas.h>

/* A kernel's coefficient is these two in turn. */
typedef struct {
    ebb_element number;
    ebb_array scalar; /* A vector of one element if the value is on a device, and else of none. */
} ebb_factor;

/* For an operation that has started, whose first output gives the type. A scalar on the CPU is read
 * now. */
void ebb_factor_from(ebb_factor *factor, const ebb_operation *operation,
                     const ebb_coefficient *given);

/* The coefficient is the operand of that number, in an operation whose types have been checked. */
ebb_status ebb_check_coefficient(const ebb_operation *operation, int number,
                                 const ebb_coefficient *given);

static inline bool ebb_factor_is_on_device(const ebb_factor *factor) {
    return factor->scalar.dims[0] > 0;
}

#endif
