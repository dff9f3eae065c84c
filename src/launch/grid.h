/* Queueing a job on a device. */
#ifndef EBB_LAUNCH_GRID_H
#define EBB_LAUNCH_GRID_H

#include "launch/job.h"
#include "program/entry.h"

/* For a kernel of points or of groups. */
ebb_status ebb_job_queue_on_device(const ebb_job *job);

/* A job's arguments, as its entry takes them. */
typedef struct {
    const ebb_job *job;
    ebb_argument_block block;
    void *buffers[EBB_MAX_BUFFERS];
    ebb_grid grid;
    size_t most_group_items; /* That both of the kernel's entries can have. */
} ebb_packet;

/* Compiles the kernel if need be. */
ebb_status ebb_packet_fill(ebb_packet *packet, const ebb_job *job);

/* Queues one launch of a reduction. */
ebb_status ebb_packet_launch_plan(ebb_packet *packet, const ebb_internal_plan *plan, void *to,
                                  void *partials, size_t groups, size_t group_items);

#endif
