/* Two threads use one created pool at once.
 *
 * always: another thread is using the pool
 * check: another thread is using the pool
 */
#include "common.h"

int main(void) {
    ebb_pool *pools[] = {ebb_pool_create("cpu"), ebb_pool_create("cpu")};
#ifdef WRONG
    ebb_scope shared = ebb_checkpoint(pools[0]);
#pragma omp parallel num_threads(2)
    for (int i = 0; i < 100000; i++)
        ebb_new(shared, double, 10 * n)[0] = i;
#else
#pragma omp parallel for num_threads(2)
    for (int thread = 0; thread < 2; thread++) {
        EBB_SCOPE_ON(own, pools[thread]);
        ebb_new(own, double, 10 * n)[0] = thread;
    }
#endif
    return ebb_pool_destroy(pools[0]) || ebb_pool_destroy(pools[1]);
}
