/* What the four versions of one solver share: the problem, the timing and the check. They relax the
 * heat in a square plate, whose edges are held at 0. docs/porting.md walks through them. */
#ifndef PLATE_H
#define PLATE_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Takes an even number of steps from u into u, by way of `spare`. Both are n x n, with edges of 0.
 * Gives the squared norm of the last step's change. */
static double solve(const char *device, int n, int steps, float *u, float *spare);

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Arguments: the device, the side and the steps. The start is a wave that each step only scales, by
 * cos(angle), so the answer is known. */
int main(int argc, char **argv) {
    const char *device = argc > 1 ? argv[1] : "cpu";
    const int n = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 1024;
    const int steps = argc > 3 ? (int)strtol(argv[3], NULL, 10) / 2 * 2 : 500;
    if (n < 32 || n > 32768 || steps < 2)
        return fputs("The side must be from 32 to 32768, and the steps at least 2.\n", stderr), 2;
    const double angle = acos(-1) * floor(n / sqrt(steps + 16.0) / 3 + 1) / (n - 1);
    float *u = calloc((size_t)n * n, sizeof *u);
    float *spare = calloc((size_t)n * n, sizeof *spare);
    if (!u || !spare)
        abort();
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            u[i * n + j] = (float)(sin(angle * i) * sin(angle * j));

    solve(device, n, 2, u, spare); /* Warms up, and on a device compiles. */
    const double start = seconds();
    const double squared = solve(device, n, steps, u, spare);
    const double taken = seconds() - start;

    const double scale = pow(cos(angle), steps + 1);
    const double norm_error = sqrt(squared) / (scale * (1 - cos(angle)) * (n - 1) / 2) - 1;
    const double point_error = u[n + 1] / (scale * cos(angle) * pow(sin(angle), 2)) - 1;
    printf("%.0f us a step. The errors are %.1e in the norm and %.1e at a point.\n",
           1e6 * taken / steps, norm_error, point_error);
    free(spare);
    free(u);
    return !(fabs(norm_error) < 1e-2 && fabs(point_error) < 1e-2);
}

#endif
