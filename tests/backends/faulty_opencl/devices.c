/* Devices that cannot be used. */
#define CL_TARGET_OPENCL_VERSION 120
#include "backends/faulty_opencl/driver.h"

#include <CL/cl.h>

static const mock_gpu gpus[] = {{.version = "OpenCL 1.1 Mesa"},
                                {.version = "OpenCL 1.0"},
                                {"OpenCL 3.0", .failing_query = CL_DEVICE_LOCAL_MEM_SIZE},
                                {"OpenCL 3.0", .is_unavailable = true},
                                {.version = "OpenCL 1.2 CUDA"}};

static void use_the_real_device(void) {
    mock = (mock_controls){gpus, .gpu_count = 4};
    EBB_SCOPE_ON(s, ebb_local_pool("opencl"));
    CHECK(all_equal(ebb_ones(s, EBB_F32, 3), 1));
    CHECK(!strstr(device_listing(), "mock GPU"));
}

static void list_the_last_gpu(void) {
    mock = (mock_controls){gpus, .gpu_count = 5};
    CHECK_CONTAINS(device_listing(), "opencl:0  mock GPU 4");
}

TEST(devices_that_are_old_broken_or_unavailable_hide_no_others) {
    CHECK_IN_NEW_PROCESS(use_the_real_device);
    CHECK_IN_NEW_PROCESS(list_the_last_gpu);
}

static void find_only_an_old_gpu(void) {
    mock = (mock_controls){gpus, .gpu_count = 1, .hides_real_devices = true};
    CHECK_REFUSED(ebb_local_pool("opencl"), EBB_ERROR_UNAVAILABLE,
                  "mock GPU 0 has only OpenCL 1.1. Install a driver for OpenCL 1.2");
}

TEST(device_before_version_1_2_is_refused_with_the_cure) {
    CHECK_IN_NEW_PROCESS(find_only_an_old_gpu);
}
