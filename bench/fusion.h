/* The reductions that race against hand-written ones. */
#ifndef BENCH_FUSION_H
#define BENCH_FUSION_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("fusion.h");

#define CG_REAL double
#include "gallery/fused_cg.h"

/* A Jacobi sweep, with the square of its change. */
EBB_REDUCTION(sweep, (row, column), double, EBB_SUM, EBB_ARRAY(double, 2) next,
              const EBB_ARRAY(double, 2) u) {
    const int64_t i = row + 1, j = column + 1;
    double value = 0.25 * (ebb_at(u, i - 1, j) + ebb_at(u, i + 1, j) + ebb_at(u, i, j - 1) +
                           ebb_at(u, i, j + 1));
    double change = value - ebb_at(u, i, j);
    ebb_at(next, i, j) = value;
    return change * change;
}

EBB_REDUCTION(sum_floats, (i), float, EBB_SUM, const EBB_ARRAY(float, 1) x) {
    return ebb_at(x, i);
}

#endif
