#ifndef EBB_LAUNCH_RUN_H
#define EBB_LAUNCH_RUN_H

#include "launch/job.h"

/* Runs a job on the CPU, or queues it on a device. Its arguments are right and ordered, and its
 * range is not empty. A kernel that checks bounds is waited for, and fails if an index was out of
 * them. */
ebb_status ebb_job_run(ebb_job *job);

#endif
