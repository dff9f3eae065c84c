#include "launch/host.h"

#include "base/error.h"
#include "launch/host_points.h"
#include "launch/reduce_host.h"
#include "launch/reduce_reversed.h"
#include "os/system.h"

/* A launch that takes a single thread less time is not worth a team (`make bench ONLY=cliffs`). */
#define NANOSECONDS_WORTH_THREADS 12000

/* A kernel's launches on a single thread are timed at this interval, and always from this size on.
 */
#define LAUNCHES_PER_TIMING 16
#define ITEMS_ALWAYS_TIMED (1 << 16)

static ebb_internal_point dims_of_terms(const ebb_job *job, const ebb_walk *walk) {
    int64_t dims[] = {job->box.end[0], job->box.end[1], job->box.end[2]};
    for (int axis = 3 - job->kernel->rank + job->result->rank; walk->joins_terms && axis < 2;
         axis++) {
        dims[2] *= dims[axis];
        dims[axis] = 1;
    }
    return (ebb_internal_point){dims[0], dims[1], dims[2]};
}

/* Gives what ebb_spread does, or 0 if it started no team. */
static int64_t run(const ebb_job *job, const ebb_walk *walk, ebb_threads threads) {
    const ebb_internal_reducer *reducer = ebb_reducer_of(job->kernel);
    if (!reducer)
        return ebb_run_points(job, walk, threads);
    if (walk->is_reversed)
        return ebb_reduce_reversed(job, reducer->reversal->dealers[walk->loop], walk->joins_terms,
                                   threads);
    ebb_internal_fold *fold = (job->host_code ? job->host_code->folds : reducer->folds)[walk->loop];
    return ebb_reduce_on_host(&(ebb_host_reduction){reducer, threads, fold, job->form,
                                                    dims_of_terms(job, walk), job->result,
                                                    ebb_job_row_length(job)});
}

static void note_time(ebb_internal_kernel *kernel, int64_t items, int64_t nanoseconds) {
    const int64_t counted = ebb_internal_least(items, INT64_MAX / NANOSECONDS_WORTH_THREADS);
    if (nanoseconds > 0)
        __atomic_store_n(&kernel->items_worth_threads,
                         counted * NANOSECONDS_WORTH_THREADS / nanoseconds, __ATOMIC_RELAXED);
}

/* A point may take a nanosecond or a second, so only a clock can tell whether threads pay. They
 * change no result. */
static void run_as_timing_suggests(const ebb_job *job, const ebb_walk *walk) {
    ebb_internal_kernel *kernel = job->kernel;
    const int64_t items = ebb_job_items(job);
    if (items >= __atomic_load_n(&kernel->items_worth_threads, __ATOMIC_RELAXED)) {
        /* A team's time counts double. A kernel near the limit would otherwise keep changing
         * between the two, and move its arrays between the cores' caches. */
        note_time(kernel, items, 2 * run(job, walk, (ebb_threads){kernel->spread, 0}));
        return;
    }
    const uint64_t count = __atomic_load_n(&kernel->short_launches, __ATOMIC_RELAXED) + 1;
    __atomic_store_n(&kernel->short_launches, count, __ATOMIC_RELAXED);
    const bool is_timed = count % LAUNCHES_PER_TIMING == 0 || items >= ITEMS_ALWAYS_TIMED;
    const int64_t start = is_timed ? ebb_os_nanoseconds() : 0;
    run(job, walk, (ebb_threads){NULL, INT64_MAX});
    if (is_timed)
        note_time(kernel, items, ebb_os_nanoseconds() - start);
}

ebb_status ebb_job_run_on_host(const ebb_job *job) {
    const ebb_internal_kernel *kernel = job->kernel;
    ebb_walk walk;
    EBB_TRY(ebb_choose_walk(job, &walk));
    if (job->host_code)
        run(job, &walk, job->host_code->threads);
    else if (kernel->parallel_items == EBB_INTERNAL_USUAL_PARALLEL_ITEMS &&
             ebb_job_items(job) >= kernel->parallel_items)
        run_as_timing_suggests(job, &walk);
    else
        run(job, &walk, (ebb_threads){kernel->spread, kernel->parallel_items});
    return EBB_OK;
}
