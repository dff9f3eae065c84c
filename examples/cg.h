/* Conjugate gradients whose scalars never leave the device. No status is looked at, since a failure
 * would surface at the caller's next wait. */
#ifndef CG_H
#define CG_H

#include "poisson.h"

typedef struct {
    ebb_array x;
    ebb_array residual;
    ebb_array direction;
    ebb_array squared_residual;
} cg_state;

/* From a guess of 0. */
static inline cg_state cg_start(ebb_scope s, ebb_array b) {
    cg_state cg = {ebb_similar(s, b), ebb_similar(s, b), ebb_similar(s, b), ebb_dot(s, b, b)};
    ebb_fill(cg.x, 0);
    ebb_copy(cg.residual, b);
    ebb_copy(cg.direction, b);
    return cg;
}

static inline void cg_step(ebb_pool *pool, const cg_state *cg) {
    EBB_SCOPE_ON(s, pool);
    ebb_array image = ebb_similar(s, cg->x);
    apply_poisson(image, cg->direction);

    ebb_array alpha = ebb_dot(s, cg->direction, image);
    ebb_divide(alpha, cg->squared_residual, alpha);
    ebb_axpy(cg->x, alpha, cg->direction);
    ebb_negate(alpha, alpha);
    ebb_axpy(cg->residual, alpha, image);

    ebb_array squared = ebb_dot(s, cg->residual, cg->residual);
    ebb_array beta = ebb_similar(s, squared);
    ebb_divide(beta, squared, cg->squared_residual);
    ebb_copy(cg->squared_residual, squared);
    ebb_scal(cg->direction, beta);
    ebb_add(cg->direction, cg->direction, cg->residual);
}

#endif
