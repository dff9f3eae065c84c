/* Operations allocate nothing and wait for nothing once warm, as seen from outside the library. */
#include "support/spy.h"
#include "support/test.h"

static void check_no_allocation_since(spy_counts warm) {
    CHECK_EQUAL(spy.host_calls, warm.host_calls);
    CHECK_EQUAL(spy.driver_allocations, warm.driver_allocations);
}

TEST(add_and_sum_allocate_on_the_first_pass_only) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    spy_counts warm = spy;
    for (int pass = 0; pass < 1000; pass++) {
        EBB_SCOPE_ON(s, pool);
        ebb_array a = ebb_ones(s, REAL, 100, 100);
        ebb_array b = ebb_similar(s, a);
        ebb_array c = ebb_similar(s, a);
        CHECK(ebb_fill(b, 2) == EBB_OK && ebb_add(c, a, b) == EBB_OK);
        CHECK_EQUAL(ebb_item(ebb_sum(s, c)), 30000);
        warm = pass == 0 ? spy : warm;
    }
    check_no_allocation_since(warm);
}

static void use_scalars(ebb_pool *pool) {
    EBB_SCOPE_ON(s, pool);
    ebb_array a = ebb_rand(s, REAL, 9, 9);
    ebb_array x = ebb_randn(s, REAL, 9);
    ebb_array y = ebb_zeros(s, REAL, 9);
    ebb_array two = ebb_scalar(s, REAL, 2);
    ebb_array norm = ebb_nrm2(s, x);
    CHECK_OK(ebb_divide(norm, two, norm));
    CHECK_OK(ebb_gemv(y, 3, a, x, norm));
    CHECK_OK(ebb_axpy(y, ebb_dot(s, x, y), x));
    CHECK_OK(ebb_gemm(ebb_zeros(s, REAL, 9, 9), two, a, a, 1));
}

TEST(warm_blas_with_device_scalars_never_waits) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    use_scalars(pool);
    spy_counts warm = spy;
    for (int pass = 0; pass < 20; pass++)
        use_scalars(pool);
    check_no_allocation_since(warm);
    CHECK_EQUAL(spy.driver_waits, warm.driver_waits);
}

TEST(empty_operands_never_reach_the_driver) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array square = ebb_ones(s, REAL, 100, 100);
    ebb_array column = ebb_ones(s, REAL, 100);
    spy_counts before = spy;
    ebb_array a = ebb_rand(s, REAL, 0, 100);
    ebb_array b = ebb_randn(s, REAL, 0, 100);
    CHECK(ebb_add(a, a, b) == EBB_OK && ebb_sqrt(a, b) == EBB_OK && ebb_axpy(a, 2, b) == EBB_OK);
    CHECK(ebb_scal(a, 2) == EBB_OK && ebb_rot(a, b, 1, 0) == EBB_OK &&
          ebb_matmul(a, b, square) == EBB_OK);
    CHECK_OK(ebb_convert(a, ebb_randint(s, EBB_I8, 0, 9, 0, 100)));
    CHECK_OK(ebb_gemv(ebb_select(a, 1, 0), 1, b, column, 0));
    CHECK_EQUAL(spy.driver_calls, before.driver_calls);
    CHECK(ebb_item(ebb_sum(s, a)) == 0 && ebb_item(ebb_dot(s, a, b)) == 0 &&
          ebb_item(ebb_nrm2(s, a)) == 0);
    CHECK_EQUAL(ebb_item(ebb_count_trues(s, ebb_trues(s, 0, 100))), 0);
}

TEST(reduction_works_after_any_call_has_failed) {
    for (int64_t calls = 0, came = true; came; calls++) {
        ebb_pool *pool = ebb_pool_create(test_device);
        ebb_scope s = ebb_checkpoint(pool);
        ebb_array x = ebb_ones(s, REAL, 10000);
        ebb_array result = ebb_zeros(s, REAL);
        spy_fail_after(calls);
        ebb_status status = ebb_dot_into(result, x, x);
        came = spy_disarm();
        CHECK(ebb_stream_wait(ebb_pool_stream(pool)) == status && (came || status == EBB_OK));
        CHECK(ebb_dot_into(result, x, x) == EBB_OK && ebb_item(result) == 10000);
        ebb_rewind(s);
        CHECK_OK(ebb_pool_destroy(pool));
    }
}

/* How many copies, fills and launches a call hands to the driver. */
#define WORK_OF(call) (spy.driver_work = 0, CHECK_OK(call), spy.driver_work)

/* Leaves a gap along every axis, so that no two merge. */
static ebb_array interior_of(ebb_scope s, ebb_dtype dtype, int rank, const int64_t *dims) {
    ebb_array view = ebb_zeros_nd(s, dtype, rank, dims);
    for (int axis = 0; axis < rank; axis++)
        view = ebb_slice(view, axis, 1, dims[axis] - 1);
    return view;
}

TEST(work_on_any_view_is_one_call_of_the_driver_and_a_reduction_two) {
    SKIP_IF(device_is("cpu"), "the CPU has no driver");
    static const int64_t dims[] = {40, 5, 4, 6, 4, 35};
    for (int rank = 1; rank <= EBB_MAX_RANK; rank += rank < 3 ? 2 : 3) {
        EBB_SCOPE_ON(s, pool_in(EBB_MODE_FAST));
        ebb_array a = interior_of(s, REAL, rank, dims);
        ebb_array b = interior_of(s, REAL, rank, dims);
        ebb_array pairs = interior_of(s, narrowed(EBB_C128), rank, dims);
        ebb_array turned = ebb_similar(s, ebb_swap_axes(a, 0, rank - 1));
        ebb_array total = ebb_acquire(s, REAL);
        CHECK_EQUAL(WORK_OF(ebb_fill(a, 0.1)), 1);
        CHECK_EQUAL(WORK_OF(ebb_fill(turned, 0.1)), 1);
        CHECK_EQUAL(WORK_OF(ebb_fill(pairs, 0.1)), 1);
        CHECK_EQUAL(WORK_OF(ebb_copy(b, a)), 1);
        CHECK_EQUAL(WORK_OF(ebb_subtract(b, b, a)), 1);
        CHECK_EQUAL(WORK_OF(ebb_copy(turned, ebb_swap_axes(b, 0, rank - 1))), 1);
        CHECK_BETWEEN(WORK_OF(ebb_sum_into(total, b)), 1, 2);
        CHECK(all_equal(total, 0) && all_equal(turned, 0));
        ebb_array sums = ebb_similar(s, ebb_select(a, rank / 2, 0));
        CHECK_BETWEEN(WORK_OF(ebb_sum_along_into(sums, b, rank / 2)), 1, 2);
        CHECK_BETWEEN(WORK_OF(ebb_nrm2_into(total, a)), 1, 2);
    }
}

TEST(long_reduction_takes_two_launches) {
    SKIP_IF(device_is("cpu"), "the CPU has no driver");
    EBB_SCOPE_ON(s, pool_in(EBB_MODE_FAST));
    ebb_array x = ebb_ones(s, REAL, 1 << 23);
    ebb_array total = ebb_acquire(s, REAL);
    CHECK(WORK_OF(ebb_sum_into(total, x)) == 2 && all_equal(total, 1 << 23));
}
