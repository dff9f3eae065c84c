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
