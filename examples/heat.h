/* The heat equation u_t = u_xx + u_yy on the unit square, with u = 0 on its edge: central
 * differences on an n x n grid, and the classic Runge-Kutta method in time. */
#ifndef HEAT_H
#define HEAT_H

#include <stddef.h>

typedef void heat_stepper(size_t n, double *u, double dt);

/* The same step, with its five temporaries from a scope or from malloc. */
heat_stepper heat_step_pooled;
heat_stepper heat_step_malloc;

/* Starts from one sine mode, and returns the largest difference from the exact solution after that
 * many steps, as a share of how much the solution has changed. NaN if memory ran out. */
double heat_solve(heat_stepper *step, size_t n, int steps);

#endif
