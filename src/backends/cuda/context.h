/* Making a queue's context current for the length of a call. */
#ifndef EBB_BACKENDS_CUDA_CONTEXT_H
#define EBB_BACKENDS_CUDA_CONTEXT_H

#include "base/error.h"

#include <ebbpool/backend.h>

/* Also lets this thread allocate and wait while some other stream is being captured, which would
 * otherwise ruin that capture. */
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

/* A driver cannot run what a newer major version of the toolkit makes. Gives how many of the list
 * (13, 12) are too new for it. */
int ebb_cuda_too_new(void);

#endif
