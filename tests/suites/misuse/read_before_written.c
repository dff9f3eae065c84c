/* An array is summed into before it is cleared.
 *
 * check: the sum is -?nan
 * valgrind: uninitialised value
 */
#include "common.h"

int main(void) {
    EBB_SCOPE(s);
#ifdef WRONG
    double *sum = ebb_acquire(s, EBB_F64, 1).data;
#else
    double *sum = ebb_zeros(s, EBB_F64, 1).data;
#endif
    *sum += 2;
    return *sum == 2 ? 0 : printf("the sum is %g\n", *sum);
}
