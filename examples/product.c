#include "product.h"

double product_sum(const char *device, int64_t n) {
    EBB_SCOPE_ON(s, ebb_local_pool(device));
    ebb_array a = ebb_rand(s, EBB_F32, n, n);
    ebb_array b = ebb_rand(s, EBB_F32, n, n);
    ebb_array c = ebb_acquire(s, EBB_F32, n, n);
    ebb_matmul(c, a, b);
    return ebb_item(ebb_sum(s, c)); /* The only wait. */
}

/* Every device draws the same numbers. The sum is that of each column's sum in a times that row's
 * in b. */
double expected_product_sum(int64_t n) {
    EBB_SCOPE(s);
    const float *a = ebb_rand(s, EBB_F32, n, n).data;
    const float *b = ebb_rand(s, EBB_F32, n, n).data;
    double sum = 0;
    for (int64_t k = 0; k < n; k++) {
        double column = 0;
        double row = 0;
        for (int64_t i = 0; i < n; i++) {
            column += a[i * n + k];
            row += b[k * n + i];
        }
        sum += column * row;
    }
    return sum;
}
