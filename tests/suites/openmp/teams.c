/* The threads of a program's own kernels, after a fork and under the caller's floating-point mode.
 */
#include "support/test.h"

#include <ebbpool/kernel.h>

#include <fenv.h>
#include <signal.h>
#include <unistd.h>

EBB_KERNEL_FILE("suites/openmp/teams.c");

#define GROUP 64
#define LENGTH (GROUP * 1000)

EBB_KERNEL(divide_points, (i), EBB_ARRAY(double, 1) out, const EBB_ARRAY(double, 1) x) {
    ebb_at(out, i) = 1 / ebb_at(x, i);
}

EBB_GROUP_KERNEL(divide_groups, (group), (GROUP), EBB_ARRAY(double, 1) out,
                 const EBB_ARRAY(double, 1) x) {
    EBB_EACH_ITEM (i) {
        ebb_at(out, group * GROUP + i) = 1 / ebb_at(x, group * GROUP + i);
    }
}

EBB_REDUCTION(divide_terms, (i), int, EBB_MAX, EBB_ARRAY(double, 1) out,
              const EBB_ARRAY(double, 1) x) {
    ebb_at(out, i) = 1 / ebb_at(x, i);
    return omp_get_thread_num();
}

enum {
    KINDS = 3
};

/* The last thread gets `last`. Gives what that thread has made of it. */
static double inverse_on_team(int kind, double last) {
    EBB_SCOPE(s);
    ebb_array x = ebb_ones(s, EBB_F64, LENGTH), out = ebb_similar(s, x);
    ((double *)x.data)[LENGTH - 1] = last;
    CHECK_OK(kind == 0 ? ebb_launch(divide_points, (LENGTH), out, x)
             : kind == 1
                 ? ebb_launch(divide_groups, (LENGTH / GROUP), out, x)
                 : ebb_reduce_into(ebb_acquire(s, EBB_I32), divide_terms, (LENGTH), out, x));
    return ((double *)out.data)[LENGTH - 1];
}

static void launch_each_kind(void) {
    for (int kind = 0; kind < KINDS; kind++)
        CHECK_EQUAL(inverse_on_team(kind, 4), 0.25);
}

TEST(every_kind_of_kernel_runs_after_a_fork) {
    NEEDS_FORK();
    launch_each_kind();
    CHECK_IN_FORK(launch_each_kind);
}

TEST(every_kind_of_kernel_takes_the_callers_rounding_and_returns_its_exceptions) {
    launch_each_kind(); /* So the team's threads exist before the mode changes. */
    for (int kind = 0; kind < KINDS; kind++) {
        fesetround(FE_UPWARD);
        const double third = inverse_on_team(kind, 3);
        fesetround(FE_TONEAREST);
        CHECK_EQUAL(third, 0x1.5555555555556p-2);
        CHECK_EQUAL(inverse_on_team(kind, 3), 0x1.5555555555555p-2);
        for (int divisor = 0; divisor < 2; divisor++) {
            feclearexcept(FE_ALL_EXCEPT);
            inverse_on_team(kind, divisor);
            CHECK_EQUAL(fetestexcept(FE_DIVBYZERO), divisor == 0 ? FE_DIVBYZERO : 0);
        }
    }
}

#if __has_include(<sys/single_threaded.h>)
static void expect_a_whole_team(void) {
    EBB_SCOPE(s);
    ebb_array x = ebb_ones(s, EBB_F64, LENGTH);
    CHECK_EQUAL(ebb_item(ebb_reduce(s, divide_terms, (LENGTH), ebb_similar(s, x), x)),
                omp_get_max_threads() - 1);
}

static void fork_at_once(void) {
    CHECK_IN_FORK(expect_a_whole_team);
}

TEST(child_that_was_forked_before_any_thread_has_a_team) {
    CHECK_IN_NEW_PROCESS(fork_at_once);
}
#endif

#if defined(__x86_64__) && defined(__GLIBC__)
#include <xmmintrin.h>

TEST(every_kind_of_kernel_flushes_subnormals_if_the_caller_does) {
    launch_each_kind();
    for (int kind = 0; kind < KINDS; kind++) {
        _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
        const double flushed = inverse_on_team(kind, 0x1.8p1023);
        _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_OFF);
        CHECK(flushed == 0 && inverse_on_team(kind, 0x1.8p1023) > 0);
    }
}

/* Only a trap on the thread that divides counts. */
static void leave_if_on_another_thread(int signal_number) {
    (void)signal_number;
    /* NOLINTNEXTLINE(bugprone-signal-handler): it only reads a thread-local variable. */
    _exit(omp_get_thread_num() == 0);
}

static void divide_by_zero_under_a_trap(void) {
    launch_each_kind();
    signal(SIGFPE, leave_if_on_another_thread);
    feenableexcept(FE_DIVBYZERO);
    inverse_on_team(0, 0);
    CHECK(!"the division trapped");
}

TEST(kernel_traps_where_the_caller_would) {
    CHECK_IN_NEW_PROCESS(divide_by_zero_under_a_trap);
}
#endif
