/* A pointer leaves through an out parameter.
 *
 * gcc: storing the address of local
 * clang: still referred to by the stack variable
 * asan: heap-use-after-free.*READ
 * valgrind: Invalid read
 */
#include "common.h"

void make(ebb_scope outer, double **out) {
#ifdef WRONG
    EBB_SCOPE_ON(s, outer.pool);
#else
    ebb_scope s = outer;
#endif
    *out = ebb_new(s, double, n);
    **out = 1;
}

int main(void) {
    EBB_SCOPE(s);
    double *x;
    make(s, &x);
    sink = *x;
}
