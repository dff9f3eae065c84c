/* A function returns an array of its own scope.
 *
 * gcc: is returned from its function
 * always: the array's scope has closed
 * check: It was acquired at [^ ]*returned_array.c
 */
#include "common.h"

ebb_array make(ebb_scope outer) {
#ifdef WRONG
    EBB_SCOPE_ON(s, outer.pool);
#else
    ebb_scope s = outer;
#endif
    return ebb_ones(s, EBB_F64, 4);
}

int main(void) {
    EBB_SCOPE(s);
    sink = ebb_item(ebb_sum(s, make(s)));
}
