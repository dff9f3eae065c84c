/* Running the points or the groups of a range on the CPU. */
#ifndef EBB_LAUNCH_HOST_POINTS_H
#define EBB_LAUNCH_HOST_POINTS_H

#include "launch/host_loops.h"

/* Gives what ebb_spread does, or 0 if it started no team. */
int64_t ebb_run_points(const ebb_job *job, const ebb_walk *walk, ebb_threads threads);

#endif
