/* Finds out whether queued commands failed. clFinish may succeed after one has, and only that
 * command's own event says so. So each queue keeps the events of its latest commands. */
#ifndef EBB_BACKENDS_OPENCL_COMMANDS_H
#define EBB_BACKENDS_OPENCL_COMMANDS_H

#include "backends/opencl/calls.h"

/* For a queue whose domain is set. Stopping waits if another queue may depend on its commands. */
ebb_status ebb_opencl_start_watching(ebb_queue *queue);
void ebb_opencl_stop_watching(const ebb_queue *queue);

/* Locks the queue, and gives the place for one more command's event. Waits only if the host is
 * thousands of commands ahead of the device. ebb_opencl_end_command must follow. */
ocl_event *ebb_opencl_begin_command(const ebb_queue *queue);
/* Unlocks the queue, and gives the result of the call that queued the command. */
int ebb_opencl_end_command(const ebb_queue *queue, int result);

/* Calls a clEnqueue function. The arguments are those between its queue and its events. */
#define TRY_TO_ENQUEUE(function, queue, ...)                                             \
    ebb_opencl_end_command(queue, ebb_cl.function((queue)->native, __VA_ARGS__, 0, NULL, \
                                                  ebb_opencl_begin_command(queue)))
#define ENQUEUE(function, ...) ebb_opencl_check(TRY_TO_ENQUEUE(function, __VA_ARGS__), #function)

/* The back end's calls of those names. */
ebb_status ebb_opencl_finish(const ebb_queue *queue);
ebb_status ebb_opencl_record(const ebb_queue *queue, void **event);
ebb_status ebb_opencl_await(const ebb_queue *queue, void *event);
ebb_status ebb_opencl_query(const ebb_queue *queue, void *event, bool *done);
void ebb_opencl_drop_event(const ebb_queue *queue, void *event);

#endif
