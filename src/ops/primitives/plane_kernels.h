/* A range that covers a plane. Device compilers read this file. */
#ifndef EBB_OPS_PRIMITIVES_PLANE_KERNELS_H
#define EBB_OPS_PRIMITIVES_PLANE_KERNELS_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/primitives/plane_kernels.h");

#include "loops/arithmetic.h"

/* Neighbouring items should take neighbouring elements. So the range of ebb_range_over has the
 * plane's two axes in the order of memory, and these give a point's line and its position there. */
#define LIES_ACROSS(plane) \
    ((plane).dims[0] > 1 && (plane).dims[1] > 1 && (plane).strides[0] < (plane).strides[1])
#define LINE_OF(plane, outer, inner) (LIES_ACROSS(plane) ? (inner) : (outer))
#define POSITION_OF(plane, outer, inner) (LIES_ACROSS(plane) ? (outer) : (inner))

/* For kernels that only move elements, as the words of ebb_common_word. */
#define EACH_WORD(X) X(uint8_t) X(uint16_t) X(uint32_t) X(uint64_t) X(widest_word)

#endif
