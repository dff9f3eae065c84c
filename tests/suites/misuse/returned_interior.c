/* A function returns a pointer into memory of its own scope.
 *
 * gcc: returns address of local
 * clang: returned to caller
 * check: acquired at [^ ]*returned_interior.c:[0-9]+.*was written after the scope
 * asan: heap-use-after-free.*WRITE.*#0 [^#]*returned_interior.c
 * valgrind: Invalid write.*at [^ ]* main \(returned_interior.c
 */
#include "common.h"

double *with_halo(ebb_scope outer) {
#ifdef WRONG
    EBB_SCOPE_ON(s, outer.pool);
#else
    ebb_scope s = outer;
#endif
    return ebb_new(s, double, n + 2) + 1;
}

int main(void) {
    EBB_SCOPE(s);
    with_halo(s)[-1] = 0;
}
