/* What the files of this back end share. */
#ifndef EBB_BACKENDS_OPENCL_CALLS_H
#define EBB_BACKENDS_OPENCL_CALLS_H

#include "backends/backend.h"
#include "backends/opencl/api.h"

extern ebb_opencl_api ebb_cl;

ebb_status ebb_opencl_check(int result, const char *call);

#define CALL(function, ...) ebb_opencl_check(ebb_cl.function(__VA_ARGS__), #function)
#define ASK(function, object, what, answer) \
    CALL(function, object, what, sizeof(answer), &(answer), NULL)

ebb_status ebb_opencl_copy(const ebb_queue *queue, const ebb_transfer *transfer);

ebb_status ebb_opencl_macro_value(const ebb_queue *queue, const char *name, int *value);
ebb_status ebb_opencl_unload(const ebb_queue *queue, const ebb_function functions[EBB_ENTRIES]);
ebb_status ebb_opencl_compile(const ebb_queue *queue, const char *source,
                              const char *const entries[EBB_ENTRIES],
                              ebb_function functions[EBB_ENTRIES]);
ebb_status ebb_opencl_launch(const ebb_queue *queue, const ebb_grid *grid);

#endif
