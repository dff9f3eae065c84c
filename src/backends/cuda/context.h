/* The loaded driver, its devices, and their primary contexts. */
#ifndef EBB_BACKENDS_CUDA_CONTEXT_H
#define EBB_BACKENDS_CUDA_CONTEXT_H

#include "backends/backend.h"
#include "backends/cuda/driver.h"
#include "base/error.h"

extern ebb_cuda_driver ebb_cu;

/* Fills in ebb_cu. */
ebb_status ebb_cuda_open(int *device_count);

/* Turns the result of the named call into a status, with a message if it is a failure. */
ebb_status ebb_cuda_check(cu_result result, const char *call);
#define DRIVER(function, ...) ebb_cuda_check(ebb_cu.function(__VA_ARGS__), #function)

/* These take a device's number. An architecture is as 90 for sm_90. */
ebb_status ebb_cuda_attribute(int number, unsigned attribute, int *value);
ebb_status ebb_cuda_architecture(int number, int *architecture);
ebb_status ebb_cuda_retain_context(int number);
cu_context ebb_cuda_context(int number); /* NULL until it has been retained. */

/* After that, none of our handles on the device may be used, even to destroy it. */
bool ebb_cuda_was_reset(int number);

/* Lets the device whose context is current reach the memory of a peer, if the hardware allows it.
 */
void ebb_cuda_seek_peer_access(int number, int peer);

/* Waits for all work in the context. Fails while a blocking stream is capturing. */
ebb_status ebb_cuda_finish_device(int number);

/* Waits for every context that has been retained. */
ebb_status ebb_cuda_finish_devices(void);

/* The handle by which this thread queues work on the queue. */
cu_stream ebb_cuda_stream(const ebb_queue *queue);

/* Makes the queue's context current. Also lets this thread allocate and wait while some other
 * stream is being captured, which would otherwise ruin that capture. Fails after a reset. */
ebb_status ebb_cuda_enter(const ebb_queue *queue, unsigned *capture_mode);

/* Returns the status. */
ebb_status ebb_cuda_leave(unsigned capture_mode, ebb_status status);

/* Evaluates a status with the queue's context current, and returns it. */
#define RETURN_INSIDE(queue, status)                   \
    do {                                               \
        unsigned capture_mode;                         \
        EBB_TRY(ebb_cuda_enter(queue, &capture_mode)); \
        return ebb_cuda_leave(capture_mode, status);   \
    } while (0)

#endif
