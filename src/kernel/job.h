/* One launch, from its arguments to the device. */
#ifndef EBB_KERNEL_JOB_H
#define EBB_KERNEL_JOB_H

#include "kernel/fields.h"

#include <ebbpool/internal/launch.h>

typedef struct ebb_internal_job {
    ebb_internal_kernel *kernel;
    const ebb_internal_box *box;
    const void *arguments; /* As the host sees them. */
    char *form;            /* As the kernel sees them, with the host's addresses. */
    ebb_stream *stream;    /* The first array's. */
    bool has_other_streams;
    bool is_strided; /* Some array's last stride is not 1. It picks the loop or the entry. */
    int64_t items;
    const ebb_block *fault; /* Where a kernel that checks bounds reports. */
} ebb_job;

/* Runs a bound job on the CPU, or queues it on a device. Its range is not empty. */
ebb_status ebb_job_start(const ebb_job *job);

/* The same, for a kernel that checks bounds. Waits, and fails if an index was out of them. */
ebb_status ebb_job_run_checked(ebb_job *job);

void ebb_job_run_on_host(const ebb_job *job);
ebb_status ebb_job_queue_on_device(const ebb_job *job);

#endif
