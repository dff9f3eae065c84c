/* Conjugate gradients for the Poisson problem, in three kernels a step. Each dot product is summed
 * by the kernel that makes its terms, and each scalar is worked out where it is used.
 *
 * The grids have a border of zeros, and the kernels run over the points inside it. */
#ifndef FUSED_CG_H
#define FUSED_CG_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("gallery/fused_cg.h");

/* A kernel file that includes this one may choose double. */
#ifndef CG_REAL
#define CG_REAL float
#endif
EBB_KERNEL_SETTING(CG_REAL);

/* Once the residual is exactly 0, so are both operands. Further steps then leave x as it is. */
static inline CG_REAL step_ratio(CG_REAL above, CG_REAL below) {
    return above / (below + (CG_REAL)(below == 0));
}

/* image = A direction. Gives the dot product of the two. */
EBB_REDUCTION(apply_operator, (row, column), CG_REAL, EBB_SUM, EBB_ARRAY(CG_REAL, 2) image,
              const EBB_ARRAY(CG_REAL, 2) direction) {
    const int64_t i = row + 1, j = column + 1;
    CG_REAL centre = ebb_at(direction, i, j);
    CG_REAL value = 4 * centre - ebb_at(direction, i - 1, j) - ebb_at(direction, i + 1, j) -
                    ebb_at(direction, i, j - 1) - ebb_at(direction, i, j + 1);
    ebb_at(image, i, j) = value;
    return centre * value;
}

/* Moves x along the direction. Gives the square of the new residual. */
EBB_REDUCTION(descend, (row, column), CG_REAL, EBB_SUM, EBB_ARRAY(CG_REAL, 2) x,
              EBB_ARRAY(CG_REAL, 2) residual, const EBB_ARRAY(CG_REAL, 2) direction,
              const EBB_ARRAY(CG_REAL, 2) image, const EBB_ARRAY(CG_REAL, 0) squared,
              const EBB_ARRAY(CG_REAL, 0) curvature) {
    const int64_t i = row + 1, j = column + 1;
    CG_REAL alpha = step_ratio(ebb_at(squared), ebb_at(curvature));
    CG_REAL remainder = ebb_at(residual, i, j) - alpha * ebb_at(image, i, j);
    ebb_at(x, i, j) += alpha * ebb_at(direction, i, j);
    ebb_at(residual, i, j) = remainder;
    return remainder * remainder;
}

EBB_KERNEL(turn, (row, column), EBB_ARRAY(CG_REAL, 2) direction,
           const EBB_ARRAY(CG_REAL, 2) residual, const EBB_ARRAY(CG_REAL, 0) squared,
           const EBB_ARRAY(CG_REAL, 0) last_squared) {
    const int64_t i = row + 1, j = column + 1;
    CG_REAL beta = step_ratio(ebb_at(squared), ebb_at(last_squared));
    ebb_at(direction, i, j) = ebb_at(residual, i, j) + beta * ebb_at(direction, i, j);
}

#ifndef EBB_ON_DEVICE

typedef struct {
    ebb_array x;
    ebb_array residual;
    ebb_array direction;
    ebb_array squared; /* Of the residual. */
    ebb_array last_squared;
} fused_cg;

/* From a guess of 0. */
static inline fused_cg fused_cg_start(ebb_scope s, ebb_array b) {
    fused_cg cg = {ebb_similar(s, b), ebb_similar(s, b), ebb_similar(s, b), ebb_dot(s, b, b),
                   ebb_scalar(s, b.dtype, 0)};
    ebb_fill(cg.x, 0);
    ebb_copy(cg.residual, b);
    ebb_copy(cg.direction, b);
    return cg;
}

/* The two scalars trade places, so a captured graph must hold an even number of steps. */
static inline void fused_cg_step(ebb_pool *pool, fused_cg *cg) {
    EBB_SCOPE_ON(s, pool);
    const int64_t rows = cg->x.dims[0] - 2, columns = cg->x.dims[1] - 2;
    ebb_array image = ebb_similar(s, cg->x);
    ebb_array curvature = ebb_reduce(s, apply_operator, (rows, columns), image, cg->direction);

    ebb_array next_squared = cg->last_squared;
    ebb_reduce_into(next_squared, descend, (rows, columns), cg->x, cg->residual, cg->direction,
                    image, cg->squared, curvature);
    cg->last_squared = cg->squared;
    cg->squared = next_squared;
    ebb_launch(turn, (rows, columns), cg->direction, cg->residual, cg->squared, cg->last_squared);
}

#endif
#endif
