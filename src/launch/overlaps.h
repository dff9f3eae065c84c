/* Launches in which an array that is written shares memory with another argument.
 *
 * If the other is only read, the kernel gets a copy of it, so that every point reads it as it was
 * before the launch. No copy is needed for an update in place, where both are one view, and each
 * point keeps to its own elements. */
#ifndef EBB_LAUNCH_OVERLAPS_H
#define EBB_LAUNCH_OVERLAPS_H

#include "launch/job.h"

/* As ebb_job_run, for arrays that have been checked and may overlap. */
ebb_status ebb_job_run_with_overlaps(ebb_job *job);

/* A quick test for the CPU: whether each written array is apart from the others, or updated in
 * place. False until the kernel has met its first overlap. */
bool ebb_overlaps_only_in_place(const ebb_internal_kernel *kernel, const void *form);

#endif
