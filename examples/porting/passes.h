/* The solver's own loops, over the points inside the edges of n x n grids. */
#ifndef PASSES_H
#define PASSES_H

static inline void average_neighbours(int n, float *restrict mean, const float *restrict u) {
    for (int i = 1; i < n - 1; i++)
        for (int at = i * n + 1; at < (i + 1) * n - 1; at++)
            mean[at] = 0.25F * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1]);
}

static inline void add_scaled(int n, float *restrict sum, const float *restrict a, float scale,
                              const float *restrict b) {
    for (int i = 1; i < n - 1; i++)
        for (int at = i * n + 1; at < (i + 1) * n - 1; at++)
            sum[at] = a[at] + scale * b[at];
}

static inline double squared_norm(int n, const float *x) {
    double total = 0;
    for (int i = 1; i < n - 1; i++) {
        float row = 0;
#pragma omp simd reduction(+ : row)
        for (int at = i * n + 1; at < (i + 1) * n - 1; at++)
            row += x[at] * x[at];
        total += row;
    }
    return total;
}

#endif
