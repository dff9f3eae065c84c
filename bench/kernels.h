/* The kernels that race against hand-written ones. */
#ifndef BENCH_KERNELS_H
#define BENCH_KERNELS_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels.h");

EBB_KERNEL(triad, (i), EBB_ARRAY(double, 1) a, const EBB_ARRAY(double, 1) b,
           const EBB_ARRAY(double, 1) c, double s) {
    ebb_at(a, i) = ebb_at(b, i) + s * ebb_at(c, i);
}

EBB_KERNEL(stencil, (i, j), EBB_ARRAY(double, 2) out, const EBB_ARRAY(double, 2) u) {
    ebb_at(out, i + 1, j + 1) = ebb_at(u, i, j + 1) + ebb_at(u, i + 2, j + 1) +
                                ebb_at(u, i + 1, j) + ebb_at(u, i + 1, j + 2) -
                                4 * ebb_at(u, i + 1, j + 1);
}

EBB_KERNEL(stencil_3d, (i, j, k), EBB_ARRAY(double, 3) out, const EBB_ARRAY(double, 3) u) {
    ebb_at(out, i + 1, j + 1, k + 1) = ebb_at(u, i, j + 1, k + 1) + ebb_at(u, i + 2, j + 1, k + 1) +
                                       ebb_at(u, i + 1, j, k + 1) + ebb_at(u, i + 1, j + 2, k + 1) +
                                       ebb_at(u, i + 1, j + 1, k) + ebb_at(u, i + 1, j + 1, k + 2) -
                                       6 * ebb_at(u, i + 1, j + 1, k + 1);
}

EBB_DEFINE_STRUCT(trio, EBB_ARRAY(double, 1) a, const EBB_ARRAY(double, 1) b,
                  const EBB_ARRAY(double, 1) c);

EBB_KERNEL(tiny, (i), EBB_STRUCT(trio) t) {
    ebb_at(t.a, i) = ebb_at(t.b, i) + ebb_at(t.c, i);
}

#endif
