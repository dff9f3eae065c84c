/* A function returns memory of its own scope.
 *
 * gcc: returns address of local
 * clang: returned to caller
 * asan: heap-use-after-free.*READ
 * valgrind: Invalid read
 */
#include "common.h"

double *make(ebb_scope outer) {
#ifdef WRONG
    EBB_SCOPE_ON(s, outer.pool);
#else
    ebb_scope s = outer;
#endif
    double *x = ebb_new(s, double, n);
    x[0] = 1;
    return x;
}

int main(void) {
    EBB_SCOPE(s);
    sink = make(s)[0];
}
