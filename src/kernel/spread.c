/* What every team needs, whoever starts it: threads that exist, in the caller's floating-point
 * mode.
 */
#include "kernel/float_mode.h"
#include "kernel/team.h"

#include <pthread.h>
#include <stdatomic.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define MAY_HAVE_THREADS (!__libc_single_threaded)
#else
#define MAY_HAVE_THREADS true
#endif

/* A forked child has none of its parent's threads, and OpenMP's run time would wait for them. */
static atomic_bool had_threads_at_fork;
static bool has_lost_threads;

static void before_fork(void) {
    if (MAY_HAVE_THREADS)
        had_threads_at_fork = true;
}

static void in_child(void) {
    has_lost_threads = had_threads_at_fork;
}

__attribute__((constructor(101))) static void watch_forks(void) {
    pthread_atfork(before_fork, NULL, in_child);
}

typedef struct ebb_internal_team_call {
    const ebb_team_work *work;
    ebb_float_mode callers_mode;
    int callers_exceptions;
    atomic_int new_exceptions; /* Those that only the other threads have raised. */
} team_call;

static int exceptions_beyond_callers(const team_call *call) {
    return fetestexcept(FE_ALL_EXCEPT) & ~call->callers_exceptions;
}

static void run_and_report(team_call *call, int thread, int threads) {
    call->work->run(call->work, thread, threads);
    const int raised = exceptions_beyond_callers(call);
    if (raised)
        call->new_exceptions |= raised;
}

void ebb_internal_run_share(team_call *call, int thread, int threads) {
    if (thread == 0) {
        call->work->run(call->work, thread, threads);
    } else if (ebb_is_surely_in_float_mode(&call->callers_mode) &&
               !exceptions_beyond_callers(call)) {
        run_and_report(call, thread, threads);
    } else {
        fenv_t own;
        fegetenv(&own);
        ebb_set_float_mode(&call->callers_mode);
        run_and_report(call, thread, threads);
        fesetenv(&own);
    }
}

void ebb_spread(const ebb_internal_kernel *kernel, const ebb_team_work *work) {
    if (has_lost_threads) {
        work->run(work, 0, 1);
        return;
    }
    team_call call = {work, ebb_get_float_mode(),
                      .callers_exceptions = fetestexcept(FE_ALL_EXCEPT)};
    kernel->spread(&call);
    if (call.new_exceptions)
        feraiseexcept(call.new_exceptions);
}
