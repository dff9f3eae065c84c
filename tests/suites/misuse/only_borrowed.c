/* Nothing is wrong here: pooled memory is lent to threads and objects, and taken back in time. */
#include "common.h"

typedef struct {
    double *values;
} holder;

__attribute__((noinline)) int use(holder *it) {
    sink = it->values[0] = 1;
    return fflush(stdout);
}

void lend(holder *callers) {
    EBB_SCOPE(s);
    double *x = ebb_new(s, double, n);
#pragma omp parallel for num_threads(1)
    for (int i = 0; i < 100; i++)
        x[i] = i;

    holder *own = malloc(sizeof *own);
    own->values = x;
    use(own);
    free(own);

    callers->values = x;
    if (use(callers) == 0)
        use(callers);
    callers->values = NULL;
}

int main(void) {
    lend(&(holder){NULL});
}
