/* The heat equation on the unit square, on the interior points of a grid with a border of zeros. */
#ifndef STENCIL_KERNELS_H
#define STENCIL_KERNELS_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("stencil_kernels.h");

#define PI 3.14159265F

static inline float laplacian(const EBB_ARRAY(float, 2) u, int64_t i, int64_t j) {
    return ebb_at(u, i - 1, j) + ebb_at(u, i + 1, j) + ebb_at(u, i, j - 1) + ebb_at(u, i, j + 1) -
           4 * ebb_at(u, i, j);
}

EBB_KERNEL(set_lowest_mode, (i, j), EBB_ARRAY(float, 2) u) {
    float angle = PI / (float)(u.dims[0] - 1);
    ebb_at(u, i + 1, j + 1) = sin(angle * (float)(i + 1)) * sin(angle * (float)(j + 1));
}

/* The output may be `start`, since each point reads only its own element of that. */
EBB_KERNEL(advance, (i, j), EBB_ARRAY(float, 2) next, const EBB_ARRAY(float, 2) start, float rate,
           const EBB_ARRAY(float, 2) u) {
    ebb_at(next, i + 1, j + 1) = ebb_at(start, i + 1, j + 1) + rate * laplacian(u, i + 1, j + 1);
}

#endif
