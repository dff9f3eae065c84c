/* Plain loops, built for this very processor and allowed to reorder their sums. */
#include "bench.h"

double native_sum(size_t n, const double *restrict x) {
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += x[i];
    return sum;
}

double native_dot(size_t n, const double *restrict x, const double *restrict y) {
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

void native_add(size_t n, double *restrict out, const double *restrict a,
                const double *restrict b) {
    for (size_t i = 0; i < n; i++)
        out[i] = a[i] + b[i];
}

void native_axpy(size_t n, double *restrict y, double alpha, const double *restrict x) {
    for (size_t i = 0; i < n; i++)
        y[i] += alpha * x[i];
}

void native_fill(size_t n, double *out, double value) {
    for (size_t i = 0; i < n; i++)
        out[i] = value;
}

void native_copy(size_t n, double *restrict out, const double *restrict a) {
    for (size_t i = 0; i < n; i++)
        out[i] = a[i];
}

void naive_transpose(size_t n, double *restrict out, const double *restrict a) {
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            out[i * n + j] = a[j * n + i];
}

double native_fill_add_and_sum(size_t n, double *restrict a, double *restrict b,
                               double *restrict c) {
    native_fill(n, a, 1);
    native_fill(n, b, 2);
    native_add(n, c, a, b);
    return native_sum(n, c);
}
