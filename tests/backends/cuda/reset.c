/* A program that resets the device under the library. */
#include "backends/cuda/driver_calls.h"

static void use_after_reset(void) {
    ebb_pool *pool = ebb_pool_create(test_device);
    ebb_scope s = ebb_checkpoint(pool);
    ebb_array x = ebb_zeros(s, EBB_F32, 10);
    CHECK(ebb_upload(x, (float[10]){1}) == EBB_OK &&
          ebb_stream_wait(ebb_pool_stream(pool)) == EBB_OK);
    CHECK_CUDA(cuDevicePrimaryCtxReset(0));
    CHECK_FAILS(ebb_fill(x, 1), EBB_ERROR_DEVICE_LOST, "the device was reset");
    enter_device(0); /* As the runtime's next call would. */
    CHECK_FAILS(ebb_fill(x, 1), EBB_ERROR_DEVICE_LOST, "the device was reset");
    CHECK_REFUSED(ebb_stream_create(test_device), EBB_ERROR_DEVICE_LOST, "cudaDeviceReset");
    ebb_stream_clear_error(ebb_pool_stream(pool));
    ebb_rewind(s);
    CHECK_OK(ebb_pool_destroy(pool));
}

TEST(reset_is_noticed_and_no_dead_handle_reaches_the_driver) {
    CHECK_IN_NEW_PROCESS(use_after_reset);
}
