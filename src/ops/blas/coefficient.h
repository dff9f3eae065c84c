/* An alpha or a beta, as kernels and vendors take it. */
#ifndef EBB_OPS_BLAS_COEFFICIENT_H
#define EBB_OPS_BLAS_COEFFICIENT_H

#include "ops/operation.h"

#include <ebbpool/blas.h>

#include <string.h>

/* A kernel takes a coefficient as two arguments: the number, and then the scalar. */
typedef struct {
    ebb_element number;
    ebb_array scalar; /* A vector of one element if the value is on a device, and else of none. */
} ebb_factor;

/* For a coefficient that is a number. Gives the element's address. */
static inline void *ebb_convert_number(ebb_element *element, ebb_dtype dtype,
                                       const ebb_coefficient *given) {
    if (dtype == EBB_F32 || dtype == EBB_C64)
        return memcpy(element, (float[]){(float)given->re, (float)given->im}, 2 * sizeof(float));
    return memcpy(element, (double[]){given->re, given->im}, 2 * sizeof(double));
}

/* For a checked operation, whose first output gives the type. A scalar on the CPU is read now. */
void ebb_factor_from(ebb_factor *factor, const ebb_operation *operation,
                     const ebb_coefficient *given);

/* The coefficient is the operand of that number, in an operation whose types have been checked. */
ebb_status ebb_check_coefficient(const ebb_operation *operation, int number,
                                 const ebb_coefficient *given);

static inline bool ebb_factor_is_on_device(const ebb_factor *factor) {
    return factor->scalar.dims[0] > 0;
}

/* Whether the host knows it to be 0, of either sign. */
bool ebb_factor_is_zero(const ebb_factor *factor);

#endif
