/* Borrowing the threads of a program that uses OpenMP. The library itself links no OpenMP. */
#ifndef EBB_LAUNCH_OPENMP_H
#define EBB_LAUNCH_OPENMP_H

#include "launch/job.h"

/* The `spread` of the library's own work. The calling thread works alone if the program has no
 * OpenMP, and inside a parallel region. */
void ebb_spread_over_openmp(struct ebb_internal_team_work *work);

/* The most threads that such a team would have. */
int ebb_count_threads(void);

/* For work that only streams through memory. With far fewer elements, waking a team that sleeps
 * takes longer than the work (`make bench ONLY=threads`). */
#define EBB_PARALLEL_ELEMENTS (1 << 18)

#endif
