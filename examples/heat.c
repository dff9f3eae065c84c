#include "heat.h"

#include <ebbpool.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PI 3.14159265358979323846

static void laplacian(size_t n, double *restrict out, const double *restrict u) {
    double scale = (double)((n - 1) * (n - 1));
    memset(out, 0, n * sizeof *out);
    memset(out + (n - 1) * n, 0, n * sizeof *out);
    for (size_t row = n; row < (n - 1) * n; row += n) {
        out[row] = out[row + n - 1] = 0;
        for (size_t i = row + 1; i < row + n - 1; i++)
            out[i] = scale * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] - 4 * u[i]);
    }
}

static void runge_kutta(size_t n, double *u, double dt, double *const k[4], double *trial) {
    const double reach[] = {dt / 2, dt / 2, dt};
    laplacian(n, k[0], u);
    for (int stage = 0; stage < 3; stage++) {
        for (size_t i = 0; i < n * n; i++)
            trial[i] = u[i] + reach[stage] * k[stage][i];
        laplacian(n, k[stage + 1], trial);
    }
    for (size_t i = 0; i < n * n; i++)
        u[i] += dt / 6 * (k[0][i] + 2 * k[1][i] + 2 * k[2][i] + k[3][i]);
}

void heat_step_pooled(size_t n, double *u, double dt) {
    EBB_SCOPE(s);
    double *k[4];
    for (int stage = 0; stage < 4; stage++)
        k[stage] = ebb_new(s, double, (n * n));
    runge_kutta(n, u, dt, k, ebb_new(s, double, (n * n)));
}

void heat_step_malloc(size_t n, double *u, double dt) {
    double *k[4];
    for (int stage = 0; stage < 4; stage++)
        k[stage] = malloc(n * n * sizeof(double));
    double *trial = malloc(n * n * sizeof(double));
    if (!k[0] || !k[1] || !k[2] || !k[3] || !trial)
        abort();
    runge_kutta(n, u, dt, k, trial);
    free(trial);
    for (int stage = 3; stage >= 0; stage--)
        free(k[stage]);
}

static double sine_mode(size_t n, size_t index) {
    size_t row = index / n;
    double h = 1 / (double)(n - 1);
    return sin(PI * h * (double)row) * sin(PI * h * (double)(index % n));
}

double heat_solve(heat_stepper *step, size_t n, int steps) {
    double *u = calloc(n * n, sizeof *u);
    if (!u)
        return NAN;
    for (size_t i = 0; i < n * n; i++)
        u[i] = sine_mode(n, i);
    double dt = 0.25 / (double)((n - 1) * (n - 1));
    for (int i = 0; i < steps; i++)
        step(n, u, dt);

    double decay = exp(-2 * PI * PI * dt * steps);
    double worst = 0;
    for (size_t i = 0; i < n * n; i++) {
        double error = fabs(u[i] - decay * sine_mode(n, i));
        worst = error > worst || isnan(error) ? error : worst;
    }
    free(u);
    return worst / (1 - decay);
}
