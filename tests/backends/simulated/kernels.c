/* Kernels, where the test must see or control the device. */
#include "kernels/basics.h"
#include "sim/sim.h"
#include "support/test.h"

ebb_status compile_axpy_elsewhere(ebb_stream *stream);

TEST(kernel_is_compiled_once_for_each_device) {
    int64_t before = sim_count.modules;
    for (int round = 0; round < 2; round++) {
        CHECK_OK(ebb_compile(axpy, ebb_local_stream("cuda:0")));
        CHECK_OK(ebb_compile(axpy, ebb_pool_stream(any_pool())));
        CHECK_OK(compile_axpy_elsewhere(ebb_local_stream("cuda:0")));
    }
    CHECK_EQUAL(sim_count.modules, before + 1);
    CHECK_OK(ebb_compile(axpy, ebb_local_stream("cuda:1")));
    CHECK_EQUAL(sim_count.modules, before + 2);
}

TEST(indices_have_64_bits) {
    const int64_t end = ((int64_t)1 << 40) + 3;
    int64_t last[3];
    EBB_SCOPE_ON(s, any_pool());
    ebb_array noted = ebb_zeros(s, EBB_I64, 3);
    uint64_t before = sim_count.launches;
    sim_control.last_group_only = true;
    CHECK_OK(ebb_launch(note_last, (1, 2, end), noted, 1, 2, end));
    sim_restore_controls();
    CHECK(ebb_download(last, noted) == EBB_OK && last[1] == 1 && last[2] == end - 1);
    CHECK_EQUAL(sim_count.launches - before, 3); /* A grid has at most 2^31 - 1 groups of 256. */
}

TEST(device_newer_than_nvrtc_gets_ptx_and_an_older_one_an_error) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array out = ebb_zeros(s, EBB_I32, 1);
    sim_control.architectures[0] = 70;
    CHECK_FAILS(ebb_compile(number_1d, ebb_array_stream(out)), EBB_ERROR_UNSUPPORTED,
                "dropped sm_70");
    sim_control.architectures[0] = 150;
    CHECK(ebb_launch(number_1d, (1), out) == EBB_OK && ebb_item(out) == 1);
    sim_restore_controls();
}

TEST(kernel_refuses_arrays_of_two_gpus) {
    EBB_SCOPE_ON(s, ebb_local_pool("cuda:0"));
    EBB_SCOPE_ON(t, ebb_local_pool("cuda:1"));
    CHECK_FAILS(ebb_launch(axpy, (1), ebb_ones(s, EBB_F32, 1), 1, ebb_ones(t, EBB_F32, 1)),
                EBB_ERROR_ARGUMENT, "x is on cuda:1, and the first array is on cuda:0");
}
