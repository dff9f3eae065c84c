/* Reductions on the CPU with the range's first index innermost.
 *
 * The range is cut into *tiles*. A dealer folds one tile into lanes, whose second half is then
 * combined into their first, again and again. Tiles are merged as a binary tree. */
#ifndef EBB_LAUNCH_REDUCE_REVERSED_H
#define EBB_LAUNCH_REDUCE_REVERSED_H

#include "launch/job.h"

/* With no more points than this for each value of the first index, reversing pays even where the
 * arrays lie the other way (`make bench ONLY=cliffs`). */
#define EBB_MOST_POINTS_OF_SHORT_ROW 15

static inline bool ebb_has_short_rows(const ebb_job *job) {
    const int64_t *dims = job->box.end;
    return (job->kernel->rank == 3 ? dims[1] : 1) * dims[2] <= EBB_MOST_POINTS_OF_SHORT_ROW;
}

/* Gives what ebb_spread does, or 0 if it started no team. */
int64_t ebb_reduce_reversed(const ebb_job *job, ebb_internal_dealer *dealer, bool joins_terms,
                            ebb_threads threads);

#endif
