#include "builtin/openmp.h"

#include "base/library.h"
#include "base/thread.h"
#include "kernel/team.h"

#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>

/* GOMP_parallel is what gcc makes of a parallel region. LLVM's and Intel's run times have it too.
 */
static struct {
    void (*parallel)(void (*region)(void *), void *argument, unsigned threads, unsigned flags);
    int (*level)(void);
    int (*thread_number)(void);
    int (*thread_count)(void);
} openmp;
static bool has_openmp;

static void look_for_openmp(void) {
    const ebb_symbol symbols[] = {{"GOMP_parallel", &openmp.parallel},
                                  {"omp_get_level", &openmp.level},
                                  {"omp_get_thread_num", &openmp.thread_number},
                                  {"omp_get_num_threads", &openmp.thread_count},
                                  {NULL, NULL}};
    has_openmp = ebb_find_in_program(symbols);
}

/* Each thread has its own rounding mode, flushing of subnormals, traps and exception flags. The
 * other threads work under the caller's, so that their number changes no result and no flag. */
typedef struct {
    const ebb_team_work *work;
    fenv_t callers_environment;
    _Atomic int exceptions; /* Those that the other threads raised. */
} team_call;

static void run_share(void *argument) {
    team_call *call = argument;
    const int thread = openmp.thread_number();
    if (thread == 0) {
        ebb_internal_run_share(call->work, thread, openmp.thread_count());
        return;
    }
    fenv_t own;
    fegetenv(&own);
    fesetenv(&call->callers_environment);
    feclearexcept(FE_ALL_EXCEPT);
    ebb_internal_run_share(call->work, thread, openmp.thread_count());
    call->exceptions |= fetestexcept(FE_ALL_EXCEPT);
    fesetenv(&own);
}

static void run_on_team(const ebb_team_work *work) {
    team_call call = {.work = work};
    fegetenv(&call.callers_environment);
    openmp.parallel(run_share, &call, 0, 0);
    feraiseexcept(call.exceptions & ~fetestexcept(FE_ALL_EXCEPT));
}

static bool can_start_team(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (ebb_fork_depth() > 0)
        return false;
    pthread_once(&once, look_for_openmp);
    return has_openmp && openmp.level() == 0;
}

void ebb_spread_over_openmp(const ebb_team_work *work) {
    if (can_start_team())
        run_on_team(work);
    else
        ebb_internal_run_share(work, 0, 1);
}
