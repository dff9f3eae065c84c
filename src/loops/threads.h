/* When the CPU's loops use the threads of the program's OpenMP. */
#ifndef EBB_LOOPS_THREADS_H
#define EBB_LOOPS_THREADS_H

#include "launch/openmp.h"
#include "launch/team.h"

/* Runs work that streams through that many elements: alone, or on a team if that pays. */
static inline void ebb_share_elements(ebb_team_work *work, int64_t elements) {
    if (elements < EBB_PARALLEL_ELEMENTS)
        work->run(work, 0, 1);
    else
        ebb_spread((ebb_threads){ebb_spread_over_openmp, EBB_PARALLEL_ELEMENTS}, work);
}

#endif
