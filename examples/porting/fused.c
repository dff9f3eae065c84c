/* Step 2: one kernel works on the solver's own fields, which are wrapped and not copied. */
#include "porting/plate.h"
#include "porting/relax.h"

static double solve(const char *device, int n, int steps, float *u, float *spare) {
    (void)device;
    EBB_SCOPE(s);
    ebb_array even = ebb_wrap(u, EBB_F32, n, n);
    ebb_array odd = ebb_wrap(spare, EBB_F32, n, n);
    ebb_array squared = ebb_acquire(s, EBB_F32);
    for (int step = 0; step < steps; step += 2) {
        ebb_reduce_into(squared, relax, (n - 2, n - 2), odd, even);
        ebb_reduce_into(squared, relax, (n - 2, n - 2), even, odd);
    }
    return ebb_item(squared);
}
