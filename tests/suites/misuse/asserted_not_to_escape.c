/* A function asserts that the buffer that it ends with outlives its scope.
 *
 * always: ebb_scope_owns
 */
#include "common.h"

#include <assert.h>

static void relax(double *x, size_t sweeps) {
    EBB_SCOPE(s);
    double *buffers[] = {x, ebb_new(s, double, n)};
    for (size_t i = 0; i < sweeps; i++)
        buffers[(i + 1) % 2][0] = buffers[i % 2][0] / 2;
    assert(!ebb_scope_owns(s, buffers[sweeps % 2]));
}

int main(void) {
    EBB_SCOPE(s);
    double *x = ebb_ones(s, EBB_F64, n).data;
#ifdef WRONG
    relax(x, n + 1);
#else
    relax(x, n);
#endif
}
