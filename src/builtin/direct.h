/* Launching the library's own kernels, which are chosen at run time. */
#ifndef EBB_BUILTIN_DIRECT_H
#define EBB_BUILTIN_DIRECT_H

#include "kernel/job.h"

/* See elements.h. Axes of one element come first in a view. */
static inline bool ebb_is_deep_view(const ebb_array *array) {
    return array->rank == EBB_MAX_RANK && array->dims[2] > 1;
}

/* The job has its kernel, stream and range, and a reduction's has its result. The arguments are a
 * pointer to each array and value in turn. The caller has checked and ordered the arrays, and the
 * range is not empty. An array may be of any type of the declared size. */
ebb_status ebb_run_directly(ebb_job job, const void *const arguments[]);

static inline ebb_status ebb_launch_directly(ebb_internal_kernel *kernel, ebb_stream *stream,
                                             ebb_internal_box range,
                                             const void *const arguments[]) {
    return ebb_run_directly((ebb_job){kernel, range, .binding = {.stream = stream}}, arguments);
}

#endif
