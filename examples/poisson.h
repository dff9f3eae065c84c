/* The operator of the Poisson problem on a square, with zeros around its edge. */
#ifndef POISSON_H
#define POISSON_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("poisson.h");

static inline double inside(const EBB_ARRAY(double, 2) u, int64_t i, int64_t j) {
    return i >= 0 && i < u.dims[0] && j >= 0 && j < u.dims[1] ? ebb_at(u, i, j) : 0;
}

EBB_KERNEL(apply_poisson, (i, j), EBB_ARRAY(double, 2) out, const EBB_ARRAY(double, 2) u) {
    ebb_at(out, i, j) = 4 * ebb_at(u, i, j) - inside(u, i - 1, j) - inside(u, i + 1, j) -
                        inside(u, i, j - 1) - inside(u, i, j + 1);
}

#endif
