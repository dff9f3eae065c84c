/* Runs where the only CUDA driver is the toolkit's stub, and OpenCL has no platform. */
#include "support/test.h"

TEST(listing_says_why_back_ends_are_absent) {
    const char *listing = device_listing();
    CHECK_CONTAINS(listing, "cpu       the host, ");
    CHECK_CONTAINS(listing, "cuda      absent: only the toolkit's stub driver was found");
    CHECK_CONTAINS(listing, "opencl    absent: the loader found no OpenCL platform");
    CHECK(ebb_device_count() == 1 && !ebb_device_name(1) && !ebb_device_name(-1));
}

TEST(absent_devices_are_refused_and_the_cpu_works) {
    CHECK_REFUSED(ebb_local_pool("cuda"), EBB_ERROR_UNAVAILABLE, "stub");
    CHECK_REFUSED(ebb_pool_create("opencl"), EBB_ERROR_UNAVAILABLE, "no OpenCL platform");
    CHECK_REFUSED(ebb_local_pool("gpu"), EBB_ERROR_UNAVAILABLE, "no GPU was found");
    CHECK_CONTAINS(ebb_last_error(), "stub");
    EBB_SCOPE(s);
    CHECK(all_equal(ebb_ones(s, EBB_F64, 10), 1));
}
