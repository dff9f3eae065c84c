/* Arrays that overlap in one launch. */
#include "kernels/aliases.h"
#include "support/test.h"

enum {
    COUNT = 3000
};

/* 2, 3, 4 and so on. */
static ebb_array counting(ebb_scope s, int count) {
    int32_t values[COUNT];
    for (int i = 0; i < count; i++)
        values[i] = i + 2;
    ebb_array made = ebb_acquire(s, EBB_I32, count);
    CHECK_OK(ebb_upload(made, values));
    return made;
}

static void check_line(ebb_array array, int first, int step) {
    int32_t values[COUNT];
    CHECK_OK(ebb_download(values, array));
    for (int i = 0; i < array.dims[0]; i++)
        CHECK_EQUAL(values[i], first + i * step);
}

TEST(kernel_reads_an_overlapped_argument_as_it_was_before_the_launch) {
    EBB_SCOPE_ON(s, any_pool());
    for (int count = 6; count <= COUNT; count *= 500) {
        ebb_array x = counting(s, count);
        ebb_array total = ebb_reduce(s, reverse_and_scale, (count), x, x, ebb_select(x, 0, 0));
        check_line(x, 2 * (count + 1), -2);
        CHECK_EQUAL(ebb_item(total), 4 * count);

        x = counting(s, count);
        ebb_array seen = ebb_zeros(s, EBB_I32, count - 1);
        ebb_array later = ebb_slice(x, 0, 1, count);
        CHECK_OK(ebb_launch(write_and_read_back, (count - 1), later, x, seen));
        check_line(later, 4, 2);
        check_line(seen, 2, 1);
    }
}

TEST(kernel_that_updates_in_place_sees_its_own_write_and_copies_nothing) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array x = counting(s, 8);
    ebb_array seen = ebb_zeros(s, EBB_I32, 8);
    const uint64_t copies = ebb_pool_stat(s.pool, EBB_STAT_COPIES);
    for (int i = 0; i < 2; i++)
        CHECK_OK(ebb_launch(write_and_read_back, (8), x, x, seen));
    CHECK_EQUAL(ebb_pool_stat(s.pool, EBB_STAT_COPIES), copies);
    check_line(x, 8, 4);
    check_line(seen, 8, 4);
}

TEST(kernel_that_writes_two_overlapping_views_is_refused) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array x = counting(s, 8);
    ebb_array in = counting(s, 4);
    CHECK_FAILS(ebb_launch(write_and_read_back, (4), x, in, ebb_slice(x, 0, 1, 8)),
                EBB_ERROR_ARGUMENT, "out overlaps seen, and both may be written");
    CHECK_EQUAL(ebb_stream_wait(ebb_pool_stream(s.pool)), EBB_ERROR_ARGUMENT);
    check_line(x, 2, 1);
    CHECK_OK(ebb_launch(write_and_read_back, (4), ebb_every(x, 0, 2), in,
                        ebb_every(ebb_slice(x, 0, 1, 8), 0, 2)));
    check_line(ebb_every(x, 0, 2), 4, 2);
}
