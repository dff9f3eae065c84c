/* The solver as it starts: plain C, which allocates its temporaries at each step. */
#include "porting/passes.h"
#include "porting/plate.h"

static double relax(int n, float *next, const float *u) {
    float *mean = malloc(sizeof *mean * n * n);
    float *change = malloc(sizeof *change * n * n);
    if (!mean || !change)
        abort();
    average_neighbours(n, mean, u);
    add_scaled(n, change, mean, -1, u);
    add_scaled(n, next, u, 1, change);
    double squared = squared_norm(n, change);
    free(change);
    free(mean);
    return squared;
}

static double solve(const char *device, int n, int steps, float *u, float *spare) {
    (void)device;
    double squared = 0;
    for (int step = 0; step < steps; step += 2) {
        relax(n, spare, u);
        squared = relax(n, u, spare);
    }
    return squared;
}
