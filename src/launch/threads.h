/* The threads that the library borrows for its own work: those of ebb_set_team, or else those of a
 * program that uses OpenMP. The library itself links no OpenMP. */
#ifndef EBB_LAUNCH_THREADS_H
#define EBB_LAUNCH_THREADS_H

#include "launch/job.h"

/* The `spread` of the library's own work. The calling thread works alone if there are no threads
 * to borrow, and inside a parallel region. */
void ebb_spread_over_threads(struct ebb_internal_team_work *work);

/* The most threads that such a team would have. */
int ebb_count_threads(void);

/* For work that only streams through memory. With far fewer elements, waking a team that sleeps
 * takes longer than the work (`make bench ONLY=threads`). */
#define EBB_PARALLEL_ELEMENTS (1 << 18)

#endif
