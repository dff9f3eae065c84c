#include "backends/cuda/context.h"

#include "base/library.h"
#include "os/sizes.h"

#include <stdatomic.h>

#define MAX_DEVICES 64

ebb_cuda_driver ebb_cu;

/* Retained for ever: the last release would reset the device under other users. */
static _Atomic(cu_context) contexts[MAX_DEVICES];

/* A reset destroys all that is in a context, and keeps its handle. Only its id then differs. */
static _Atomic unsigned long long context_ids[MAX_DEVICES];

static ebb_status status_of(cu_result result) {
    switch (result) {
    case EBB_CUDA_ERROR_OUT_OF_MEMORY:
        return EBB_ERROR_MEMORY;
    case EBB_CUDA_ERROR_DEINITIALIZED:
    case EBB_CUDA_ERROR_ECC_UNCORRECTABLE:
    case EBB_CUDA_ERROR_ILLEGAL_ADDRESS:
    case EBB_CUDA_ERROR_LAUNCH_TIMEOUT:
    case EBB_CUDA_ERROR_CONTEXT_IS_DESTROYED:
    case EBB_CUDA_ERROR_ASSERT:
    case EBB_CUDA_ERROR_CONTAINED:
    case EBB_CUDA_ERROR_TENSOR_MEMORY_LEAK:
    case EBB_CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case EBB_CUDA_ERROR_EXTERNAL_DEVICE:
        return EBB_ERROR_DEVICE_LOST;
    default: {
        bool is_fault =
            result >= EBB_CUDA_ERROR_HARDWARE_STACK_ERROR && result <= EBB_CUDA_ERROR_LAUNCH_FAILED;
        return is_fault ? EBB_ERROR_DEVICE_LOST : EBB_ERROR_DEVICE;
    }
    }
}

ebb_status ebb_cuda_check(cu_result result, const char *call) {
    if (result == EBB_CUDA_SUCCESS)
        return EBB_OK;
    const char *text = NULL;
    ebb_cu.cuGetErrorString(result, &text);
    return ebb_fail(status_of(result), "%s failed: %s (CUDA error %u)", call,
                    text ? text : "no description", result);
}

bool ebb_cuda_was_reset(int number) {
    unsigned long long id;
    const cu_result result = ebb_cu.cuCtxGetId(contexts[number], &id);
    return result == EBB_CUDA_SUCCESS ? id != context_ids[number]
                                      : result == EBB_CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

ebb_status ebb_cuda_enter(const ebb_queue *queue, unsigned *capture_mode) {
    if (ebb_cuda_was_reset(queue->device))
        return ebb_fail(
            EBB_ERROR_DEVICE_LOST,
            "the device was reset, which destroyed all its arrays, streams and kernels. "
            "Call cudaDeviceReset only after the last use of ebbpool, or not at all");
    *capture_mode = EBB_CU_STREAM_CAPTURE_MODE_RELAXED;
    EBB_TRY(DRIVER(cuThreadExchangeStreamCaptureMode, capture_mode));
    ebb_status status = DRIVER(cuCtxPushCurrent_v2, contexts[queue->device]);
    if (status != EBB_OK)
        ebb_cu.cuThreadExchangeStreamCaptureMode(capture_mode);
    return status;
}

ebb_status ebb_cuda_leave(unsigned capture_mode, ebb_status status) {
    cu_context ours;
    ebb_cu.cuCtxPopCurrent_v2(&ours);
    ebb_cu.cuThreadExchangeStreamCaptureMode(&capture_mode);
    return status;
}

ebb_status ebb_cuda_open(int *device_count) {
#define SYMBOL(name, ...) {#name, &ebb_cu.name},
    static const ebb_symbol symbols[] = {EBB_CUDA_FUNCTIONS(SYMBOL){NULL, NULL}};
    static const char *const files[] = {EBB_CUDA_DRIVER_FILES, NULL};
    EBB_TRY(ebb_load_library(files, symbols, "Install NVIDIA's driver, version 525 or later"));
    cu_result result = ebb_cu.cuInit(0);
    if (result == EBB_CUDA_ERROR_STUB_LIBRARY)
        return ebb_fail(EBB_ERROR_UNAVAILABLE,
                        "only the toolkit's stub driver was found. Install NVIDIA's driver, and "
                        "keep the stubs folder off the library path");
    *device_count = 0;
    if (result != EBB_CUDA_ERROR_NO_DEVICE && (ebb_cuda_check(result, "cuInit") != EBB_OK ||
                                               DRIVER(cuDeviceGetCount, device_count) != EBB_OK))
        return ebb_fail(EBB_ERROR_UNAVAILABLE, "%s", ebb_last_error());
    if (*device_count == 0)
        return ebb_fail(EBB_ERROR_UNAVAILABLE,
                        "the driver sees no GPU. Check nvidia-smi and CUDA_VISIBLE_DEVICES");
    *device_count = (int)ebb_smaller((size_t)*device_count, MAX_DEVICES);
    return EBB_OK;
}

ebb_status ebb_cuda_attribute(int number, unsigned attribute, int *value) {
    int device;
    EBB_TRY(DRIVER(cuDeviceGet, &device, number));
    return DRIVER(cuDeviceGetAttribute, value, attribute, device);
}

ebb_status ebb_cuda_architecture(int number, int *architecture) {
    int major;
    int minor;
    EBB_TRY(ebb_cuda_attribute(number, EBB_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major));
    EBB_TRY(ebb_cuda_attribute(number, EBB_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor));
    *architecture = 10 * major + minor;
    return EBB_OK;
}

ebb_status ebb_cuda_retain_context(int number) {
    if (contexts[number])
        return EBB_OK;
    int device;
    cu_context context;
    EBB_TRY(DRIVER(cuDeviceGet, &device, number));
    EBB_TRY(DRIVER(cuDevicePrimaryCtxRetain, &context, device));
    unsigned long long id;
    EBB_TRY(DRIVER(cuCtxGetId, context, &id));
    context_ids[number] = id;
    contexts[number] = context;
    return EBB_OK;
}

cu_context ebb_cuda_context(int number) {
    return contexts[number];
}

/* Results are ignored. The user may have enabled access already, and without it a copy still works,
 * by way of the host. */
void ebb_cuda_seek_peer_access(int number, int peer) {
    static atomic_bool was_tried[MAX_DEVICES][MAX_DEVICES];
    if (peer == number || atomic_exchange(&was_tried[number][peer], true))
        return;
    int devices[2];
    int can_access = 0;
    if (ebb_cu.cuDeviceGet(&devices[0], number) == EBB_CUDA_SUCCESS &&
        ebb_cu.cuDeviceGet(&devices[1], peer) == EBB_CUDA_SUCCESS)
        ebb_cu.cuDeviceCanAccessPeer(&can_access, devices[0], devices[1]);
    if (can_access)
        ebb_cu.cuCtxEnablePeerAccess(contexts[peer], 0);
}

/* The wait would ruin any capture. Asking about the legacy stream finds one on a blocking stream,
 * such as ours, and leaves it intact. */
static ebb_status finish_current_context(void) {
    unsigned state;
    if (ebb_cu.cuStreamIsCapturing(EBB_CU_STREAM_LEGACY, &state) ==
        EBB_CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)
        return ebb_fail(EBB_ERROR_STATE,
                        "this GPU must be idle before the host touches managed memory, and "
                        "another stream is capturing a graph. End the capture first");
    return ebb_cuda_check(ebb_cu.cuCtxSynchronize(), "cuCtxSynchronize");
}

ebb_status ebb_cuda_finish_device(int number) {
    RETURN_INSIDE(&(ebb_queue){.device = number}, finish_current_context());
}

ebb_status ebb_cuda_finish_devices(void) {
    for (int number = 0; number < MAX_DEVICES; number++)
        EBB_TRY(contexts[number] ? ebb_cuda_finish_device(number) : EBB_OK);
    return EBB_OK;
}
