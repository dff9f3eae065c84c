/* The operator of the Poisson problem on a square, with zeros around its edge. */
#ifndef POISSON_H
#define POISSON_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("poisson.h");

#define INSIDE(u, i, j) \
    ((i) >= 0 && (i) < (u).dims[0] && (j) >= 0 && (j) < (u).dims[1] ? ebb_at(u, i, j) : 0)
#define POISSON(u, i, j)                                                                       \
    (4 * ebb_at(u, i, j) - INSIDE(u, (i)-1, j) - INSIDE(u, (i) + 1, j) - INSIDE(u, i, (j)-1) - \
     INSIDE(u, i, (j) + 1))

EBB_KERNEL(poisson_f32, (i, j), EBB_ARRAY(float, 2) out, const EBB_ARRAY(float, 2) u) {
    ebb_at(out, i, j) = POISSON(u, i, j);
}

#if EBB_HAS_F64
EBB_KERNEL(poisson_f64, (i, j), EBB_ARRAY(double, 2) out, const EBB_ARRAY(double, 2) u) {
    ebb_at(out, i, j) = POISSON(u, i, j);
}
#endif

#ifndef EBB_ON_DEVICE
static inline ebb_status apply_poisson(ebb_array out, ebb_array u) {
    return u.dtype == EBB_F64 ? ebb_launch(poisson_f64, (u.dims[0], u.dims[1]), out, u)
                              : ebb_launch(poisson_f32, (u.dims[0], u.dims[1]), out, u);
}
#endif

#endif
