/* Launches under EBB_BOUNDS_CHECK. The kernel reports at the start of the job's scratch. */
#ifndef EBB_LAUNCH_BOUNDS_H
#define EBB_LAUNCH_BOUNDS_H

#include "launch/job.h"

/* Rounded up, so that whatever follows the report is aligned. */
size_t ebb_bounds_report_size(const ebb_internal_kernel *kernel);

/* Clears the report, and tells the job's arrays where it is. */
ebb_status ebb_bounds_prepare(const ebb_job *job);

/* Waits for the job, and fails if an index was out of bounds. */
ebb_status ebb_bounds_conclude(const ebb_job *job);

#endif
