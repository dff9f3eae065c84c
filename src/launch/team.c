#include "launch/team.h"

#include "os/system.h"
#include "os/thread.h"

static _Atomic(const ebb_team *) lent_team;

void ebb_set_team(const ebb_team *team) {
    lent_team = team;
}

const ebb_team *ebb_lent_team(void) {
    return lent_team;
}

/* A forked child has none of its parent's threads, and OpenMP's run time would wait for them. */
static atomic_bool had_threads_at_fork;
static bool has_lost_threads;

static void before_fork(void) {
    if (ebb_may_have_threads())
        had_threads_at_fork = true;
}

static void in_child(void) {
    has_lost_threads = had_threads_at_fork;
}

__attribute__((constructor(101))) static void watch_forks(void) {
    ebb_at_fork(before_fork, NULL, in_child);
}

static int exceptions_beyond_callers(const ebb_team_work *work) {
    return fetestexcept(FE_ALL_EXCEPT) & ~work->callers_exceptions;
}

static void run_and_report(ebb_team_work *work, int thread, int threads) {
    work->run(work, thread, threads);
    const int raised = exceptions_beyond_callers(work);
    if (raised)
        work->new_exceptions |= raised;
}

void ebb_internal_run_share(ebb_team_work *work, int thread, int threads) {
    if (thread == 0) {
        const int64_t start = ebb_os_nanoseconds();
        work->run(work, thread, threads);
        work->nanoseconds = (ebb_os_nanoseconds() - start) * threads;
    } else if (ebb_is_surely_in_float_mode(&work->callers_mode) &&
               !exceptions_beyond_callers(work)) {
        run_and_report(work, thread, threads);
    } else {
        fenv_t own;
        fegetenv(&own);
        ebb_set_float_mode(&work->callers_mode);
        run_and_report(work, thread, threads);
        fesetenv(&own);
    }
}

static void run_lent_share(void *work, int share, int share_count) {
    ebb_internal_run_share(work, share, share_count);
}

void ebb_spread_without_openmp(ebb_team_work *work) {
    const ebb_team *team = lent_team;
    if (team)
        team->run(team->context, run_lent_share, work);
    else
        ebb_internal_run_share(work, 0, 1);
}

int64_t ebb_spread(ebb_threads threads, ebb_team_work *work) {
    work->callers_mode = ebb_get_float_mode();
    work->callers_exceptions = fetestexcept(FE_ALL_EXCEPT);
    (has_lost_threads ? ebb_spread_without_openmp : threads.spread)(work);
    if (work->new_exceptions)
        feraiseexcept(work->new_exceptions);
    return work->nanoseconds;
}
