/* Launches in which an array that is written shares memory with another argument.
 *
 * If the other is only read, the kernel gets a copy of it, so that every point reads it as it was
 * before the launch. No copy is needed for an update in place, where both are one view, and each
 * point keeps to its own elements. */
#ifndef EBB_LAUNCH_OVERLAPS_H
#define EBB_LAUNCH_OVERLAPS_H

#include "launch/job.h"
#include "launch/vetting.h"

/* As ebb_job_run, for arrays that have been checked and may overlap. */
ebb_status ebb_job_run_with_overlaps(ebb_job *job);

/* A quick test for the CPU: whether each written array is apart from the others, or updated in
 * place. If so, `is_in_place` says whether any is updated in place. */
bool ebb_overlaps_only_in_place(const ebb_vetting *vetting, const void *form, bool *is_in_place);

#endif
