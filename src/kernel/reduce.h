/* Reductions. The points that go into one element of the result are a *row*: they are consecutive
 * in the range's row-major order, whichever axes they span. */
#ifndef EBB_KERNEL_REDUCE_H
#define EBB_KERNEL_REDUCE_H

#include "kernel/job.h"

/* A result as three axes, with leading 1s. */
typedef struct {
    ebb_internal_point dims;
    ebb_internal_point strides;
    int64_t rows;
    int64_t row_length; /* In points of the range. */
} ebb_result_layout;

static inline ebb_result_layout ebb_layout_of_result(const ebb_job *job) {
    int64_t dims[] = {1, 1, 1};
    int64_t strides[] = {0, 0, 0};
    int64_t row_length = 1;
    const ebb_array *result = job->result;
    for (int axis = 0; axis < result->rank; axis++) {
        dims[3 - result->rank + axis] = result->dims[axis];
        strides[3 - result->rank + axis] = result->strides[axis];
    }
    for (int axis = 3 - job->kernel->rank + result->rank; axis < 3; axis++)
        row_length *= job->box.end[axis];
    return (ebb_result_layout){{dims[0], dims[1], dims[2]},
                               {strides[0], strides[1], strides[2]},
                               dims[0] * dims[1] * dims[2],
                               row_length};
}

static inline ebb_internal_point ebb_range_dims(const ebb_job *job) {
    return (ebb_internal_point){job->box.end[0], job->box.end[1], job->box.end[2]};
}

void ebb_reduce_on_host(const ebb_job *job);

/* The same, with a fold of the caller's, which is all that reads the job's form. */
void ebb_reduce_on_host_with(const ebb_job *job, ebb_internal_fold *fold);

/* The bytes of scratch that a device needs between its two launches. 0 if it makes only one. */
size_t ebb_reduction_partials_size(const ebb_job *job);
ebb_status ebb_reduce_on_device(const ebb_job *job);

#endif
