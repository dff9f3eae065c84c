#define EBB_BOUNDS_CHECK
#include "kernels/gather.h"
#include "support/test.h"

/* The table is rows 1 and 2 of the frame, so that a write just outside it would show. */
static ebb_status bump(ebb_scope s, ebb_array frame, int64_t first, int64_t second,
                       int64_t column) {
    lookup where = {ebb_acquire(s, EBB_I64, 2), ebb_slice(frame, 0, 1, 3)};
    CHECK_OK(ebb_upload(where.rows, (int64_t[]){first, second}));
    return ebb_launch(bump_rows, (2), where, column);
}

TEST(checked_kernel_within_bounds_runs) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array frame = ebb_zeros(s, EBB_F32, 4, 3);
    for (int64_t column = 0; column < 3; column++)
        CHECK_OK(bump(s, frame, 1, 0, column));
    CHECK(all_equal(ebb_slice(frame, 0, 1, 3), 1) && all_equal(ebb_every(frame, 0, 3), 0));
}

TEST(index_out_of_bounds_is_named_and_touches_nothing) {
    char place[40];
    snprintf(place, sizeof place, "kernels/gather.h:%d, index", GATHER_LINE);
    EBB_SCOPE_ON(s, any_pool());
    ebb_array frame = ebb_zeros(s, EBB_F32, 4, 3);
    CHECK_FAILS(bump(s, frame, 2, 2, 0), EBB_ERROR_BOUNDS,
                "index 2 is out of bounds on axis 0 of where.table, which is f32[2][3]");
    CHECK_CONTAINS(ebb_last_error(), place);
    CHECK_FAILS(bump(s, frame, -1, -1, 0), EBB_ERROR_BOUNDS, "index -1 is out of bounds on axis 0");
    CHECK_FAILS(bump(s, frame, 0, 1, 3), EBB_ERROR_BOUNDS, "index 3 is out of bounds on axis 1");
    CHECK_FAILS(bump(s, frame, INT64_MAX, INT64_MAX, 0), EBB_ERROR_BOUNDS, "9223372036854775807");
    lookup empty = {ebb_acquire(s, EBB_I64, 0), frame};
    CHECK_FAILS(ebb_launch(bump_rows, (1), empty, -1), EBB_ERROR_BOUNDS, "of where.rows");
    CHECK(ebb_stream_wait(ebb_pool_stream(s.pool)) == EBB_ERROR_BOUNDS && all_equal(frame, 0));
}

TEST(bounds_are_checked_in_reductions_atomics_and_groups) {
    enum {
        N = 50000
    };
    EBB_SCOPE_ON(s, any_pool());
    ebb_array frame = ebb_ones(s, EBB_F32, N + 1);
    ebb_array x = ebb_slice(frame, 0, 0, N);
    ebb_array sum = ebb_reduce(s, sum_from, (N), x, 0);
    CHECK(ebb_item(sum) == N && ebb_launch(rotate, (2), x, 3) == EBB_OK);
    CHECK_FAILS(ebb_reduce_into(sum, sum_from, (N), x, 1), EBB_ERROR_BOUNDS,
                "index 50000 is out of bounds on axis 0 of x");
    CHECK_FAILS(ebb_reduce_into(sum, sum_from, (2), x, -1), EBB_ERROR_BOUNDS, "index -1");
    CHECK_FAILS(ebb_launch(count_at, (3), x, N), EBB_ERROR_BOUNDS, "of bins");
    CHECK_FAILS(ebb_launch(rotate, (2), ebb_slice(frame, 0, N - 7, N), 3), EBB_ERROR_BOUNDS,
                "index 7");
    CHECK_FAILS(ebb_launch(rotate, (1), x, 4), EBB_ERROR_BOUNDS,
                "of ring, which is f32[4] in shared memory");
    CHECK(ebb_stream_wait(ebb_pool_stream(s.pool)) == EBB_ERROR_BOUNDS);
    CHECK_EQUAL(ebb_item(ebb_select(frame, 0, N)), 1);
}
