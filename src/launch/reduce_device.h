/* Reductions on a device: planning the one or two launches that prelude_reduction.h carries out. */
#ifndef EBB_LAUNCH_REDUCE_DEVICE_H
#define EBB_LAUNCH_REDUCE_DEVICE_H

#include "launch/job.h"

/* For a user's reduction. A GPU reads whole sectors only if neighbouring items take neighbouring
 * elements, so there this sets the job's `moves` and `adjacent_rows`. */
ebb_status ebb_order_reduction(ebb_job *job);

/* The bytes of scratch that a device needs between its two launches. 0 if it makes only one. */
size_t ebb_reduction_partials_size(const ebb_job *job);

ebb_status ebb_reduce_on_device(const ebb_job *job);

#endif
