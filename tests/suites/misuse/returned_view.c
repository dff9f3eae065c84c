/* A function returns a view of an array of its own scope.
 *
 * gcc: is returned from its function
 * always: the array's scope has closed
 */
#include "common.h"

ebb_array first_row(ebb_scope outer) {
#ifdef WRONG
    EBB_SCOPE_ON(s, outer.pool);
#else
    ebb_scope s = outer;
#endif
    ebb_array matrix = ebb_rand(s, EBB_F64, 4, 4);
    return ebb_select(matrix, 0, 0);
}

int main(void) {
    EBB_SCOPE(s);
    sink = ebb_item(ebb_max(s, first_row(s)));
}
