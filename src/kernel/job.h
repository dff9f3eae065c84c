/* The ways to run a job whose arguments are right, and whose range is not empty. */
#ifndef EBB_KERNEL_JOB_H
#define EBB_KERNEL_JOB_H

#include "kernel/fields.h"

#include <ebbpool/internal/launch.h>

typedef ebb_internal_job ebb_job;

/* Runs it on the CPU, or queues it on a device. The block is NULL, or where a kernel that checks
 * bounds reports. */
ebb_status ebb_job_start(const ebb_job *job, const ebb_block *fault);
ebb_status ebb_job_queue_on_device(const ebb_job *job, const ebb_block *fault);

/* For a kernel that checks bounds. Waits, and fails if an index was out of them. */
ebb_status ebb_job_run_checked(const ebb_job *job);

static inline int64_t ebb_job_items(const ebb_job *job) {
    return job->box.end[0] * job->box.end[1] * job->box.end[2];
}

#endif
