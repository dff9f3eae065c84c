/* A pointer is read after the block of its scope.
 *
 * gcc: dangling pointer
 * asan: heap-use-after-free.*READ
 * valgrind: Invalid read
 */
#include "common.h"

int main(void) {
    EBB_SCOPE(outer);
    double *x;
    {
#ifdef WRONG
        EBB_SCOPE_ON(s, outer.pool);
#else
        ebb_scope s = outer;
#endif
        x = ebb_new(s, double, n);
        x[0] = 1;
    }
    sink = x[0];
}
