/* A result is taken from the caller's scope while a newer one is open.
 *
 * always: a newer scope is open
 */
#include "common.h"

double *make(ebb_scope outer) {
#ifdef WRONG
    EBB_SCOPE_ON(inner, outer.pool);
#else
    EBB_SCRATCH(inner, outer);
#endif
    ebb_new(inner, double, n)[0] = 1;
    return ebb_new(outer, double, n);
}

int main(void) {
    EBB_SCOPE(s);
    make(s)[0] = 1;
}
