/* A softmax of each row. A result of rank 1 keeps the first index, so each row has its own. */
#ifndef SOFTMAX_H
#define SOFTMAX_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("gallery/softmax.h");

EBB_REDUCTION(largest, (i, j), float, EBB_MAX, const EBB_ARRAY(float, 2) x) {
    return ebb_at(x, i, j);
}

/* With the row's peak taken off, no exponential overflows. */
EBB_REDUCTION(exponentiate, (i, j), float, EBB_SUM, EBB_ARRAY(float, 2) out,
              const EBB_ARRAY(float, 2) x, const EBB_ARRAY(float, 1) peaks) {
    return ebb_at(out, i, j) = exp(ebb_at(x, i, j) - ebb_at(peaks, i));
}

EBB_KERNEL(normalise, (i, j), EBB_ARRAY(float, 2) out, const EBB_ARRAY(float, 1) totals) {
    ebb_at(out, i, j) /= ebb_at(totals, i);
}

#ifndef EBB_ON_DEVICE
static inline void softmax(ebb_pool *pool, ebb_array out, ebb_array x) {
    EBB_SCOPE_ON(s, pool);
    const int64_t rows = x.dims[0], columns = x.dims[1];
    ebb_array peaks = ebb_acquire(s, EBB_F32, rows);
    ebb_array totals = ebb_acquire(s, EBB_F32, rows);
    ebb_reduce_into(peaks, largest, (rows, columns), x);
    ebb_reduce_into(totals, exponentiate, (rows, columns), out, x, peaks);
    ebb_launch(normalise, (rows, columns), out, totals);
}
#endif

#endif
