/* A pointer leaves through an out parameter, which is cleared on another path.
 *
 * gcc: is stored in [*]out|storing the address of local
 * asan: heap-use-after-free
 * valgrind: Invalid write
 */
#include "common.h"

int make(ebb_scope outer, double **out) {
#ifdef WRONG
    EBB_SCOPE_ON(s, outer.pool);
#else
    ebb_scope s = outer;
#endif
    double *x = ebb_new(s, double, n);
    if (fflush(stdout) != 0) {
        *out = NULL;
        return -1;
    }
    *out = x;
    return 0;
}

int main(void) {
    EBB_SCOPE(s);
    double *x;
    if (make(s, &x) == 0)
        x[0] = 1;
}
