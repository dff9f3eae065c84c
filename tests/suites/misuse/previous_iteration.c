/* A loop reads the last iteration's temporary.
 *
 * asan: heap-use-after-free.*READ
 * valgrind: Invalid read
 */
#include "common.h"

int main(void) {
    EBB_SCOPE(outer);
    const double *previous = NULL;
    for (size_t i = 0; i < n; i++) {
#ifdef WRONG
        EBB_SCOPE_ON(s, outer.pool);
#else
        ebb_scope s = outer;
#endif
        double *current = ebb_new(s, double, n);
        current[0] = previous ? previous[0] + 1 : 0;
        previous = current;
    }
}
