/* The operations borrow the threads of a program that uses OpenMP. */
#include "support/test.h"

#include <fenv.h>
#include <omp.h>

#define LENGTH 1000003

/* Ends in the sum, the dot product and the norm of the rest. */
static ebb_array compute(ebb_scope s) {
    ebb_seed(7);
    ebb_array all = ebb_acquire(s, EBB_F64, LENGTH + 3);
    ebb_array x = ebb_slice(all, 0, 0, LENGTH);
    ebb_array y = ebb_randn(s, EBB_F64, LENGTH);
    CHECK(ebb_convert(x, ebb_rand(s, EBB_F32, LENGTH)) == EBB_OK && ebb_axpy(x, 0.3, y) == EBB_OK);
    CHECK_OK(ebb_sum_into(ebb_select(all, 0, LENGTH), x));
    CHECK_OK(ebb_dot_into(ebb_select(all, 0, LENGTH + 1), x, y));
    CHECK_OK(ebb_nrm2_into(ebb_select(all, 0, LENGTH + 2), x));
    return all;
}

static const char *on_one_thread;

static void check_same_bits(void) {
    EBB_SCOPE(s);
    CHECK(memcmp(compute(s).data, on_one_thread, (LENGTH + 3) * sizeof(double)) == 0);
}

TEST(operations_give_the_same_bits_on_any_threads_in_a_region_and_after_a_fork) {
    EBB_SCOPE(s);
    omp_set_num_threads(1);
    on_one_thread = compute(s).data;
    for (int threads = 2; threads < 8; threads++) {
        omp_set_num_threads(threads);
        check_same_bits();
    }
#pragma omp parallel num_threads(2)
    check_same_bits();
    if (CAN_FORK)
        CHECK_IN_FORK(check_same_bits);
    on_one_thread = NULL;
}

TEST(the_team_borrows_the_callers_rounding_and_returns_its_exceptions) {
    EBB_SCOPE(s);
    ebb_array x = ebb_ones(s, EBB_F64, LENGTH);
    ebb_array y = ebb_acquire(s, EBB_F64, LENGTH);
    ebb_array tiny = ebb_scalar(s, EBB_F64, 0x1p-80);
    const int threads = omp_get_max_threads();
    omp_set_num_threads(3);
    CHECK_OK(ebb_fill(y, 2)); /* So the team's threads exist before the mode changes. */
    fesetround(FE_UPWARD);
    const ebb_status status = ebb_add(y, x, tiny);
    fesetround(FE_TONEAREST);
    CHECK(status == EBB_OK && all_equal(y, 1 + 0x1p-52));
    int left_changed = 0;
#pragma omp parallel reduction(+ : left_changed)
    left_changed += fegetround() != FE_TONEAREST;
    CHECK_EQUAL(left_changed, 0);

    CHECK_OK(ebb_fill(ebb_select(y, 0, LENGTH - 1), 0));
    feclearexcept(FE_ALL_EXCEPT);
    CHECK_OK(ebb_divide(y, x, y));
    CHECK_EQUAL(fetestexcept(FE_DIVBYZERO | FE_INVALID), FE_DIVBYZERO);
    omp_set_num_threads(threads);
}

static void count_threads_of_operations(void) {
    EBB_SCOPE(s);
    const int before = thread_count();
    ebb_sum(s, ebb_rand(s, EBB_F64, 1000));
    CHECK_EQUAL(thread_count(), before);
    ebb_rand(s, EBB_F64, LENGTH);
    CHECK_EQUAL(thread_count(), before + omp_get_max_threads() - 1);
}

TEST(only_large_operations_start_the_team) {
    SKIP_IF(thread_count() == 0, "this system does not list a process's threads");
    CHECK_IN_NEW_PROCESS(count_threads_of_operations);
}
