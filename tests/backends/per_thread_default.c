/* A program that is built as by `nvcc --default-stream per-thread`. */
#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include <ebbpool.h>
#undef CUDA_API_PER_THREAD_DEFAULT_STREAM /* The simulator has only the plain names of the calls. \
                                           */

#include "backends/cuda/driver_calls.h"

TEST(work_on_the_per_thread_default_stream_is_in_order_with_a_local_pool) {
    EBB_SCOPE_ON(s, ebb_local_pool(test_device));
    ebb_array x = ebb_ones(s, EBB_F32, 100);
    ebb_array copy = ebb_zeros(s, EBB_F32, 100);
    enter_device(0);
    CHECK_CUDA(cuMemcpyAsync(address_of(copy), address_of(x), 400, CU_STREAM_PER_THREAD));
    CHECK(ebb_fill(x, 2) == EBB_OK && all_equal(copy, 1));
}
