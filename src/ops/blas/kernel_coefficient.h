/* An alpha or a beta, which is a number or a scalar on the device. */
#ifndef EBB_OPS_BLAS_KERNEL_COEFFICIENT_H
#define EBB_OPS_BLAS_KERNEL_COEFFICIENT_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/blas/kernel_coefficient.h");

#include "loops/arithmetic.h"

/* On the CPU, the scalar was read into the number before the launch. */
#ifdef EBB_ON_DEVICE
#define HAS_SCALAR(given) (given.scalar.dims[0] > 0)
#else
#define HAS_SCALAR(given) false
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */

/* The array has one element, or none if the number counts. */
#define DEFINE_COEFFICIENT(T)                                                              \
    EBB_DEFINE_STRUCT(coefficient_##T, EBB_VALUE(T) number, const EBB_ARRAY(T, 1) scalar); \
    static inline T value_of_##T(EBB_STRUCT(coefficient_##T) given) {                      \
        if (HAS_SCALAR(given))                                                             \
            return ebb_at(given.scalar, 0);                                                \
        return given.number;                                                               \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_COEFFICIENT(float)
DEFINE_COEFFICIENT(ebb_c64)
#if EBB_HAS_F64
DEFINE_COEFFICIENT(double)
DEFINE_COEFFICIENT(ebb_c128)
#endif

/* For a file that is included once for each type T: value_of_float, say. */
#define OF_T(name) EBB_INTERNAL_JOIN(name##_, T)
#define COEFFICIENT const EBB_STRUCT(OF_T(coefficient))

#endif
