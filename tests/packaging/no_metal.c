#include "support/test.h"

TEST(metal_says_that_it_needs_macos) {
    CHECK_REFUSED(ebb_local_pool("metal"), EBB_ERROR_UNAVAILABLE, "Metal needs macOS");
    CHECK_REFUSED(ebb_device_supports("metal", EBB_F32), EBB_ERROR_UNAVAILABLE, "needs macOS");
    CHECK_CONTAINS(device_listing(), "metal     absent: ");
}
