/* Step 1: the temporaries come from a scope. */
#include "porting/passes.h"
#include "porting/plate.h"

#include <ebbpool.h>

static double relax(int n, float *next, const float *u) {
    EBB_SCOPE(s);
    float *mean = ebb_new(s, float, (n * n));
    float *change = ebb_new(s, float, (n * n));
    average_neighbours(n, mean, u);
    add_scaled(n, change, mean, -1, u);
    add_scaled(n, next, u, 1, change);
    return squared_norm(n, change);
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
