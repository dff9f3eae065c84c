/* Step 3: the same kernel on any device. The field goes there and back once, and no step waits. */
#include "porting/plate.h"
#include "porting/relax.h"

static double solve(const char *device, int n, int steps, float *u, float *spare) {
    EBB_SCOPE_ON(s, ebb_local_pool(device));
    ebb_array field = ebb_wrap(u, EBB_F32, n, n);
    ebb_array even = ebb_similar(s, field);
    ebb_array odd = ebb_similar(s, field);
    ebb_array squared = ebb_acquire(s, EBB_F32);
    ebb_copy(even, field);
    ebb_copy(odd, ebb_wrap(spare, EBB_F32, n, n)); /* For its edges, which no step writes. */
    for (int step = 0; step < steps; step += 2) {
        ebb_reduce_into(squared, relax, (n - 2, n - 2), odd, even);
        ebb_reduce_into(squared, relax, (n - 2, n - 2), even, odd);
    }
    double result = ebb_item(squared); /* Waits, and brings out any failure so far. */
    return ebb_copy(field, even) == EBB_OK ? result : NAN;
}
