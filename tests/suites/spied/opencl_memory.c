/* OpenCL drivers grant buffers that do not fit. Some also touch them, so this device is made to
 * look small. */
#include "support/spy.h"
#include "support/test.h"

static void fill_a_small_device(void) {
    spy_opencl_memory_bytes = 100 * MIB;
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    {
        EBB_SCOPE_ON(s, pool);
        for (int i = 0; i < 3; i++)
            ebb_acquire(s, EBB_U8, 30 * MIB);
        CHECK_RAISES(ebb_acquire(s, EBB_U8, 30 * MIB), EBB_ERROR_MEMORY, "out of memory");
        CHECK_BETWEEN(held(pool), 90 * MIB, 100 * MIB);
    }
    CHECK_OK(ebb_pool_destroy(pool));
}

TEST(pool_never_holds_more_than_an_opencl_device_has) {
    SKIP_IF(!device_is("opencl"), "it is about OpenCL");
    CHECK_IN_NEW_PROCESS(fill_a_small_device);
}
