/* What the files of the simulated libcuda.so.1 share. */
#ifndef SIM_CUDA_FACE_H
#define SIM_CUDA_FACE_H

#include "sim/gpu.h"

#include <cuda.h>

/* Take and release the one lock. */
int face_enter(const char *call, bool needs_context);
void face_leave(const int *unused);

#define ENTER_IF(needs_context)                                      \
    const int entered __attribute__((cleanup(face_leave), unused)) = \
        face_enter(__func__, needs_context)
#define ENTER ENTER_IF(false)

/* For calls that need a current context, and a device that still works. */
#define ENTER_CONTEXT     \
    ENTER_IF(true);       \
    if (sim_control.lost) \
    return (CUresult)sim_control.lost_error

extern int face_captures; /* That have begun and not ended. */

int face_device(void);
gpu_stream *face_stream_of(CUstream handle);
void face_check_no_capture(const char *what);
void face_wait_for_device(const char *what);
CUresult face_submit(CUstream handle, gpu_work work);

#endif
