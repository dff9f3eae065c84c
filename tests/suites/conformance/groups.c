#include "kernels/groups.h"
#include "support/test.h"

TEST(group_kernel_shares_memory_in_three_dims) {
    int32_t values[4][9][10];
    EBB_SCOPE_ON(s, any_pool());
    for (int64_t step = 1; step <= 2; step++) {
        ebb_array out = ebb_every(ebb_zeros(s, EBB_I32, 4, 9, 10 * step), 2, step);
        CHECK(ebb_launch(mirror, (2, 3, 2), out) == EBB_OK && ebb_download(values, out) == EBB_OK);
        for (int i = 0; i < 4; i++)
            for (int j = 0; j < 9; j++)
                for (int k = 0; k < 10; k++)
                    CHECK_EQUAL(values[i][j][k], (i ^ 1) * 10000 + (j + 2 - 2 * (j % 3)) * 100 +
                                                     (k < 5 ? 4 : 14) - k);
    }
    CHECK_OK(ebb_launch(mirror, (2, 0, 2), ebb_acquire(s, EBB_I32, 0, 0, 0)));
}

TEST(group_kernel_keeps_values_across_barriers_in_a_loop) {
    enum {
        ROWS = 40
    };
    int32_t given[ROWS][SCAN_ITEMS], sums[ROWS][SCAN_ITEMS], totals[ROWS];
    for (int i = 0; i < ROWS * SCAN_ITEMS; i++)
        given[i / SCAN_ITEMS][i % SCAN_ITEMS] = i * i % 101;
    EBB_SCOPE_ON(s, any_pool());
    ebb_array x = ebb_acquire(s, EBB_I32, ROWS, SCAN_ITEMS);
    ebb_array total_array = ebb_zeros(s, EBB_I32, ROWS);
    CHECK(ebb_upload(x, given) == EBB_OK &&
          ebb_launch(scan_rows, (ROWS), x, total_array) == EBB_OK);
    CHECK(ebb_download(sums, x) == EBB_OK && ebb_download(totals, total_array) == EBB_OK);
    for (int row = 0; row < ROWS; row++) {
        int32_t sum = 0;
        for (int i = 0; i < SCAN_ITEMS; sum += given[row][i++])
            CHECK_EQUAL(sums[row][i], sum);
        CHECK_EQUAL(totals[row], sum);
    }
}

TEST(block_waits_for_items_that_still_read_outside_it) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array x = ebb_zeros(s, EBB_I64, 2, 3);
    CHECK_OK(ebb_launch(read_between_blocks, (2), x));
    CHECK(all_equal(ebb_slice(x, 1, 1, 3), 1245));
    CHECK_OK(ebb_launch(read_and_jump_past_block, (2), x));
    CHECK(all_equal(ebb_slice(x, 1, 1, 3), 7));
}

TEST(group_beyond_the_devices_limits_is_refused) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array out = ebb_zeros(s, EBB_I32, 1);
    CHECK_FAILS(ebb_launch(too_many_items, (1), out), EBB_ERROR_UNSUPPORTED,
                "its group (256, 256) has 65536 items");
    CHECK_FAILS(ebb_launch(too_much_shared, (1), out), EBB_ERROR_UNSUPPORTED,
                "its shared memory takes 16 MiB");
    CHECK_FAILS(ebb_compile(too_much_shared, ebb_pool_stream(s.pool)), EBB_ERROR_UNSUPPORTED,
                "16 MiB");
    CHECK_EQUAL(launches(s.pool), 0);
}

TEST(group_that_would_differ_between_devices_is_refused_on_all) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array out = ebb_zeros(s, EBB_I32, 1);
    CHECK_FAILS(ebb_launch(writes_outside, (1), out), EBB_ERROR_COMPILE,
                "writes outside EBB_EACH_ITEM");
    CHECK_CONTAINS(ebb_last_error(), "kernels/groups.h:");
    CHECK_FAILS(ebb_launch(shares_in_its_body, (1), out), EBB_ERROR_COMPILE, "kernel's parameters");
    CHECK_FAILS(ebb_launch(returns_inside, (1), out), EBB_ERROR_COMPILE, "`return` would leave");
    CHECK_FAILS(ebb_launch(assigns_outer_variable, (1), out), EBB_ERROR_COMPILE,
                "`count` is assigned");
    CHECK_FAILS(ebb_launch(assigns_outer_variable_after_using_it, (1), out), EBB_ERROR_COMPILE,
                "`next` is assigned");
    CHECK_EQUAL(launches(s.pool), 0);
}
