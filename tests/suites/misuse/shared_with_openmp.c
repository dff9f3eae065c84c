/* A scope is opened outside a parallel loop, and used inside it.
 *
 * always: the pool belongs to another thread
 * check: the pool belongs to another thread
 */
#include "common.h"

int main(void) {
    EBB_SCOPE(outer);
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 2; i++) {
#ifdef WRONG
        ebb_scope s = outer;
#else
        EBB_SCOPE(s);
#endif
        ebb_new(s, double, n)[0] = i;
    }
}
