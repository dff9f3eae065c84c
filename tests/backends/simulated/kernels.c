/* Kernels, where the test must see or control the device. */
#include "kernels/basics.h"
#include "kernels/groups.h"
#include "kernels/readers.h"
#include "kernels/reductions.h"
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

static void check_two_gpus_share(const char *memory) {
    ebb_array y = ebb_array_create(memory, EBB_F32, 8);
    ebb_array halves[] = {ebb_slice(y, 0, 0, 4), ebb_slice(y, 0, 4, 8)};
    EBB_SCOPE_ON(s, ebb_local_pool("cuda:1"));
    ebb_stream *second = ebb_pool_stream(s.pool);
    ebb_array own = ebb_ones(s, EBB_F32, 4);
    CHECK_OK(ebb_fill(y, 1));
    const uint64_t launched = launches(s.pool), waited = sim_count.waits;
    CHECK_OK(ebb_launch(axpy, (4), halves[0], 1, halves[0]));
    CHECK_OK(ebb_launch_on(second, axpy, (4), halves[1], 2, halves[1]));
    CHECK_OK(ebb_launch(axpy, (4), halves[1], 10, own));
    CHECK_OK(ebb_add(halves[0], halves[0], own));
    CHECK_OK(ebb_axpy(own, 2, halves[1]));
    CHECK(launches(s.pool) == launched + 4 && sim_count.waits == waited);
    CHECK(all_equal(halves[0], 3) && all_equal(halves[1], 13) && all_equal(own, 27));
    CHECK_EQUAL(ebb_item(ebb_sum(s, y)), 64);
    CHECK_EQUAL(ebb_item(ebb_dot(s, halves[0], own)), 4 * 3 * 27);
    CHECK_EQUAL(ebb_item(ebb_reduce(s, total, (8), y)), 64);
    CHECK_OK(ebb_array_destroy(y));
}

TEST(two_gpus_work_on_one_managed_or_pinned_array) {
    check_two_gpus_share("cuda:0:managed");
    check_two_gpus_share("cuda:0:pinned");
}

TEST(simulator_shows_a_missing_barrier) {
    int32_t values[2][2];
    EBB_SCOPE_ON(s, any_pool());
    ebb_array out = ebb_zeros(s, EBB_I32, 2, 2);
    CHECK(ebb_launch(swap_without_barrier, (2), out) == EBB_OK &&
          ebb_download(values, out) == EBB_OK);
    CHECK(values[0][0] == 7 && values[0][1] != 7); /* Each item is first in one of the groups. */
    CHECK(values[1][0] != 7 && values[1][1] == 7);
}

/* ptx.py reads the kernels that this compiles. */
TEST(rows_in_packs_are_right_up_to_a_last_pack_that_is_not_whole) {
    static const ebb_dtype types[] = {EBB_F32, EBB_F64, EBB_F16, EBB_U8};
    EBB_SCOPE_ON(s, any_pool());
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        ebb_array all = ebb_ones(s, types[i], 1040);
        ebb_array row = ebb_slice(all, 0, 0, 1027);
        CHECK_OK(ebb_add(row, row, row));
        CHECK(ebb_item(ebb_select(all, 0, 1026)) == 2 && ebb_item(ebb_select(all, 0, 1027)) == 1);
    }
    ebb_array x = ebb_ones(s, EBB_F32, 13, 79);
    ebb_array halves = ebb_acquire(s, EBB_F16, 13, 79);
    CHECK(ebb_axpy(x, 2, x) == EBB_OK && ebb_convert(halves, x) == EBB_OK);
    CHECK(all_equal(ebb_sum(s, x), 3 * 1027) && all_equal(ebb_sum(s, halves), 3 * 1027));
    ebb_array sparse = ebb_every(x, 1, 2); /* cuBLAS takes no such matrix. */
    ebb_array product = ebb_acquire(s, EBB_F32, 13, 13);
    CHECK(ebb_matmul(product, sparse, ebb_transpose(sparse)) == EBB_OK && all_equal(product, 360));
}

/* ptx.py reads the kernels that this compiles, too. */
TEST(view_of_three_axes_gives_each_thread_several_elements) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array all = ebb_ones(s, EBB_F32, 3, 130, 132);
    ebb_array aligned = ebb_slice(ebb_slice(all, 1, 0, 128), 2, 0, 128);
    ebb_array shifted = ebb_slice(ebb_slice(all, 1, 1, 129), 2, 1, 129);
    ebb_array out = ebb_zeros(s, EBB_F32, 3, 128, 128);
    const ebb_array inputs[] = {aligned, shifted, ebb_swap_axes(shifted, 1, 2)};
    const uint64_t before = sim_count.items;
    CHECK_OK(ebb_copy(out, inputs[2]));
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        CHECK_OK(ebb_add(out, out, inputs[i]));
    CHECK(all_equal(out, 4));
    CHECK_EQUAL(sim_count.items - before, ebb_length(out)); /* A quarter in each launch. */
}

TEST(short_rows_that_fill_the_gpu_go_several_to_a_group) {
    enum {
        ROWS = 300000
    };
    EBB_SCOPE_ON(s, any_pool());
    ebb_array factors = ebb_randint(s, EBB_I32, 0, 1000, ROWS, 1);
    ebb_array x = ebb_acquire(s, EBB_F32, ROWS, 1), sums = ebb_acquire(s, EBB_F32, ROWS);
    CHECK_OK(ebb_convert(x, factors));
    CHECK_OK(ebb_reduce_into(sums, row_totals, (ROWS, 8), ebb_broadcast(x, ROWS, 8)));
    CHECK_OK(ebb_axpy(sums, -8, ebb_reshape(x, ROWS)));
    CHECK(all_equal(sums, 0));
}

/* Only the last group runs, which has the last row. */
TEST(reduction_finds_its_last_row_on_both_sides_of_2_to_the_31_points) {
    for (int64_t rows = 2149633; rows < 9000000; rows *= 2) {
        EBB_SCOPE_ON(s, any_pool());
        ebb_array x = ebb_broadcast(ebb_ones(s, EBB_F32, 999), rows, 999);
        ebb_array sums[] = {ebb_acquire(s, EBB_F32, rows), ebb_acquire(s, EBB_F32, rows)};
        CHECK_OK(ebb_stream_wait(ebb_pool_stream(s.pool)));
        sim_control.last_group_only = true;
        CHECK_OK(ebb_reduce_into(sums[0], row_totals, (rows, 999), x));
        CHECK_OK(ebb_sum_along_into(sums[1], x, 1));
        sim_restore_controls();
        for (int i = 0; i < 2; i++)
            CHECK_EQUAL(ebb_item(ebb_select(sums[i], 0, rows - 1)), 999);
    }
}

TEST(neighbouring_threads_of_a_reduction_read_neighbouring_columns) {
    static int32_t readers[200][96];
    EBB_SCOPE_ON(s, any_pool());
    ebb_array x = ebb_ones(s, EBB_I32, 200, 96);
    ebb_array sums = ebb_acquire(s, EBB_I32, 96);
    CHECK(ebb_reduce_into(sums, sum_columns, (96, 200), x) == EBB_OK &&
          ebb_download(readers, x) == EBB_OK);
    CHECK(ebb_item(ebb_min(s, sums)) == 200 && ebb_item(ebb_max(s, sums)) == 200);
    for (int row = 0; row < 200; row++)
        for (int column = 0; column < 96; column++)
            CHECK_EQUAL(readers[row][column], readers[row][0] + column);
}
