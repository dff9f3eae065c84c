#include "launch/threads.h"

#include "launch/team.h"
#include "os/loader.h"
#include "os/mutex.h"

/* GOMP_parallel is what gcc makes of a parallel region. LLVM's and Intel's run times have it too.
 */
static struct {
    void (*parallel)(void (*region)(void *), void *argument, unsigned threads, unsigned flags);
    int (*level)(void);
    int (*thread_number)(void);
    int (*thread_count)(void);
    int (*most_threads)(void);
} openmp;
static bool has_openmp;

static void look_for_openmp(void) {
    const ebb_symbol symbols[] = {{"GOMP_parallel", &openmp.parallel},
                                  {"omp_get_level", &openmp.level},
                                  {"omp_get_thread_num", &openmp.thread_number},
                                  {"omp_get_num_threads", &openmp.thread_count},
                                  {"omp_get_max_threads", &openmp.most_threads},
                                  {NULL, NULL}};
    has_openmp = ebb_find_in_program(symbols);
}

static void run_openmp_share(void *work) {
    ebb_internal_run_share(work, openmp.thread_number(), openmp.thread_count());
}

static bool can_use_openmp(void) {
    static ebb_once once = EBB_ONCE_INIT;
    ebb_call_once(&once, look_for_openmp);
    return has_openmp && openmp.level() == 0;
}

int ebb_count_threads(void) {
    const ebb_team *team = ebb_lent_team();
    if (team)
        return team->size(team->context);
    return can_use_openmp() ? openmp.most_threads() : 1;
}

void ebb_spread_over_threads(struct ebb_internal_team_work *work) {
    if (!ebb_lent_team() && can_use_openmp())
        openmp.parallel(run_openmp_share, work, 0, 0);
    else
        ebb_spread_without_openmp(work);
}
