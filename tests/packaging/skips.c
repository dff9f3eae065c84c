/* Tests for skips.sh to run. They open no device. */
#include "support/test.h"

TEST(runs_everywhere) {
    CHECK(device_is("cpu") || device_is("opencl"));
}

TEST(runs_only_on_opencl) {
    SKIP_IF(!device_is("opencl"), "it is about OpenCL");
    CHECK(!has_addresses());
}

TEST(runs_on_no_machine) {
    NEEDS_MACHINE(device_is("abacus"), "an abacus");
    CHECK(!"it ran");
}
