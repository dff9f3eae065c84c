#ifndef EBB_LAUNCH_RUN_H
#define EBB_LAUNCH_RUN_H

#include "device/workspace.h"
#include "launch/job.h"

/* Runs a job on the CPU, or queues it on a device. Its arguments are right and ordered, and its
 * range is not empty. A kernel that checks bounds is waited for, and fails if an index was out of
 * them. */
ebb_status ebb_job_run(ebb_job *job);

/* For a caller that needs the workspace too. It takes one, and makes it the job's `scratch`. The
 * job uses as many bytes at its start as ebb_job_plan_scratch gives. */
size_t ebb_job_plan_scratch(ebb_job *job);
ebb_status ebb_job_take_workspace(const ebb_job *job, size_t size, ebb_workspace **workspace);

#endif
