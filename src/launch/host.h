#ifndef EBB_LAUNCH_HOST_H
#define EBB_LAUNCH_HOST_H

#include "launch/job.h"

/* Runs a job of any kind on the CPU, with the threads of the program's OpenMP if it has any. */
ebb_status ebb_job_run_on_host(const ebb_job *job);

#endif
