/* Writes past an array, to show that run.sh would notice. */
#include "kernels/basics.h"

int main(void) {
    EBB_SCOPE_ON(s, ebb_local_pool("opencl"));
    ebb_launch(number_1d, (5), ebb_zeros(s, EBB_I32, 4));
    return ebb_stream_wait(ebb_pool_stream(s.pool)) != EBB_OK;
}
