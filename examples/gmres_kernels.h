/* The two steps of GMRES that are no calls of the library. */
#ifndef GMRES_KERNELS_H
#define GMRES_KERNELS_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("gmres_kernels.h");

/* A norm of 0 means that the basis already holds the solution. The rest of the cycle adds nothing.
 */
EBB_KERNEL(normalise, (i), EBB_ARRAY(float, 1) v, const EBB_ARRAY(float, 0) norm) {
    if (ebb_at(norm) > 0)
        ebb_at(v, i) /= ebb_at(norm);
}

/* Turns the Hessenberg matrix's newest column into one of a triangle, by Givens rotations. The
 * column's last element is below the diagonal. A rotation is a cosine and a sine. */
EBB_KERNEL(rotate_column, (only), EBB_ARRAY(float, 1) column, EBB_ARRAY(float, 2) rotations,
           EBB_ARRAY(float, 1) right_side) {
    (void)only; /* Each rotation needs the one before, so the range is one point. */
    const int64_t j = column.dims[0] - 2;
    for (int64_t i = 0; i < j; i++) {
        const float upper = ebb_at(column, i), lower = ebb_at(column, i + 1);
        ebb_at(column, i) = ebb_at(rotations, i, 0) * upper + ebb_at(rotations, i, 1) * lower;
        ebb_at(column, i + 1) = ebb_at(rotations, i, 0) * lower - ebb_at(rotations, i, 1) * upper;
    }
    const float length = hypot(ebb_at(column, j), ebb_at(column, j + 1));
    const float diagonal = length > 0 ? length : 1;
    ebb_at(rotations, j, 0) = ebb_at(column, j) / diagonal;
    ebb_at(rotations, j, 1) = ebb_at(column, j + 1) / diagonal;
    ebb_at(column, j) = diagonal;
    ebb_at(right_side, j + 1) = -ebb_at(rotations, j, 1) * ebb_at(right_side, j);
    ebb_at(right_side, j) *= ebb_at(rotations, j, 0);
}

#endif
