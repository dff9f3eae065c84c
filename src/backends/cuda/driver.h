/* The part of the CUDA driver API that we call, declared here so that no toolkit is needed to
 * build. tests/packaging/declarations.c holds it against cuda.h, which is why the struct tags are
 * NVIDIA's. Names carry their version suffix: the unsuffixed symbols are older, 32-bit interfaces.
 */
#ifndef EBB_BACKENDS_CUDA_DRIVER_H
#define EBB_BACKENDS_CUDA_DRIVER_H

#include <stddef.h>
#include <stdint.h>

typedef unsigned cu_result;
typedef unsigned long long cu_address;
typedef struct CUctx_st *cu_context;
typedef struct CUstream_st *cu_stream;
typedef struct CUevent_st *cu_event;
typedef struct CUmod_st *cu_module;
typedef struct CUfunc_st *cu_function;
typedef struct CUgraph_st *cu_graph;
typedef struct CUuserObject_st *cu_user_object;
struct CUgraphNode_st;
struct CUDA_MEMCPY2D_st;

#define EBB_CU_STREAM_LEGACY ((cu_stream)1)
#define EBB_CU_STREAM_PER_THREAD ((cu_stream)2)

/* One side of a struct CUDA_MEMCPY2D_st. */
typedef struct {
    size_t x;
    size_t y;
    unsigned memory_type;
    const void *host;
    cu_address device;
    void *array;
    size_t pitch;
} cu_copy_side;

typedef struct {
    cu_copy_side from;
    cu_copy_side to;
    size_t width;
    size_t height;
} cu_copy_2d;

/* clang-format off */
#define EBB_CUDA_CONSTANTS(X)                                                                      \
    X(CUDA_SUCCESS, 0)                                                                             \
    X(CUDA_ERROR_INVALID_VALUE, 1)                                                                 \
    X(CUDA_ERROR_OUT_OF_MEMORY, 2)                                                                 \
    X(CUDA_ERROR_DEINITIALIZED, 4)                                                                 \
    X(CUDA_ERROR_STUB_LIBRARY, 34)                                                                 \
    X(CUDA_ERROR_NO_DEVICE, 100)                                                                   \
    X(CUDA_ERROR_ECC_UNCORRECTABLE, 214)                                                           \
    X(CUDA_ERROR_NOT_READY, 600)                                                                   \
    X(CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                                             \
    X(CUDA_ERROR_LAUNCH_TIMEOUT, 702)                                                              \
    X(CUDA_ERROR_CONTEXT_IS_DESTROYED, 709)                                                        \
    X(CUDA_ERROR_ASSERT, 710)                                                                      \
    X(CUDA_ERROR_HARDWARE_STACK_ERROR, 714)                                                        \
    X(CUDA_ERROR_LAUNCH_FAILED, 719)                                                               \
    X(CUDA_ERROR_MPS_CLIENT_TERMINATED, 810)                                                       \
    X(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, 906)                                                     \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                            \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                            \
    X(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 83)                                                      \
    X(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, 89)                                           \
    X(CU_EVENT_DISABLE_TIMING, 2)                                                                  \
    X(CU_GRAPH_USER_OBJECT_MOVE, 1)                                                                \
    X(CU_MEM_ATTACH_GLOBAL, 1)                                                                     \
    X(CU_MEMHOSTALLOC_PORTABLE, 1)                                                                 \
    X(CU_MEMORYTYPE_HOST, 1)                                                                       \
    X(CU_MEMORYTYPE_UNIFIED, 4)                                                                    \
    X(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                                                      \
    X(CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)                                                          \
    X(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                                         \
    X(CU_STREAM_CAPTURE_MODE_RELAXED, 2)                                                           \
    X(CU_STREAM_CAPTURE_STATUS_ACTIVE, 1)                                                          \
    X(CU_STREAM_CAPTURE_STATUS_NONE, 0)                                                            \
    X(CU_STREAM_DEFAULT, 0)                                                                        \
    X(CU_USER_OBJECT_NO_DESTRUCTOR_SYNC, 1)

#define EBB_CUDA_FUNCTIONS(X)                                                                      \
    X(cuInit, unsigned)                                                                            \
    X(cuGetErrorString, cu_result, const char **)                                                  \
    X(cuDriverGetVersion, int *)                                                                   \
    X(cuDeviceGetCount, int *)                                                                     \
    X(cuDeviceGet, int *, int)                                                                     \
    X(cuDeviceGetName, char *, int, int)                                                           \
    X(cuDeviceGetAttribute, int *, unsigned, int)                                                  \
    X(cuDeviceTotalMem_v2, size_t *, int)                                                          \
    X(cuDeviceCanAccessPeer, int *, int, int)                                                      \
    X(cuDevicePrimaryCtxRetain, cu_context *, int)                                                 \
    X(cuCtxPushCurrent_v2, cu_context)                                                             \
    X(cuCtxPopCurrent_v2, cu_context *)                                                            \
    X(cuCtxGetId, cu_context, unsigned long long *)                                                \
    X(cuCtxSynchronize, void)                                                                      \
    X(cuCtxEnablePeerAccess, cu_context, unsigned)                                                 \
    X(cuThreadExchangeStreamCaptureMode, unsigned *)                                               \
    X(cuStreamCreate, cu_stream *, unsigned)                                                       \
    X(cuStreamDestroy_v2, cu_stream)                                                               \
    X(cuStreamGetCtx, cu_stream, cu_context *)                                                     \
    X(cuStreamSynchronize, cu_stream)                                                              \
    X(cuStreamIsCapturing, cu_stream, unsigned *)                                                  \
    X(cuStreamGetCaptureInfo_v2, cu_stream, unsigned *, uint64_t *, cu_graph *,                    \
      struct CUgraphNode_st *const **, size_t *)                                                   \
    X(cuStreamWaitEvent, cu_stream, cu_event, unsigned)                                            \
    X(cuEventCreate, cu_event *, unsigned)                                                         \
    X(cuEventRecord, cu_event, cu_stream)                                                          \
    X(cuEventQuery, cu_event)                                                                      \
    X(cuEventDestroy_v2, cu_event)                                                                 \
    X(cuUserObjectCreate, cu_user_object *, void *, void (*)(void *), unsigned, unsigned)          \
    X(cuGraphRetainUserObject, cu_graph, cu_user_object, unsigned, unsigned)                       \
    X(cuModuleLoadData, cu_module *, const void *)                                                 \
    X(cuModuleGetFunction, cu_function *, cu_module, const char *)                                 \
    X(cuModuleUnload, cu_module)                                                                   \
    X(cuLaunchKernel, cu_function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,     \
      unsigned, cu_stream, void **, void **)                                                       \
    X(cuMemAlloc_v2, cu_address *, size_t)                                                         \
    X(cuMemAllocManaged, cu_address *, size_t, unsigned)                                           \
    X(cuMemHostAlloc, void **, size_t, unsigned)                                                   \
    X(cuMemFree_v2, cu_address)                                                                    \
    X(cuMemFreeHost, void *)                                                                       \
    X(cuPointerGetAttributes, unsigned, unsigned *, void **, cu_address)                           \
    X(cuMemcpyAsync, cu_address, cu_address, size_t, cu_stream)                                    \
    X(cuMemcpy2DAsync_v2, const struct CUDA_MEMCPY2D_st *, cu_stream)                              \
    X(cuMemsetD8Async, cu_address, unsigned char, size_t, cu_stream)                               \
    X(cuMemsetD16Async, cu_address, unsigned short, size_t, cu_stream)                             \
    X(cuMemsetD32Async, cu_address, unsigned, size_t, cu_stream)                                   \
    X(cuMemsetD2D32Async, cu_address, size_t, unsigned, size_t, size_t, cu_stream)

#define EBB_CUDA_ENUMERATOR(name, value) EBB_##name = (value),
#define EBB_CUDA_MEMBER(name, ...) cu_result (*name)(__VA_ARGS__); /* NOLINT(*-parentheses) */

enum { EBB_CUDA_CONSTANTS(EBB_CUDA_ENUMERATOR) };
typedef struct { EBB_CUDA_FUNCTIONS(EBB_CUDA_MEMBER) } ebb_cuda_driver;
/* clang-format on */

/* Outside the list, because the cuda.h of an early CUDA 12 lacks them. */
enum {
    EBB_CUDA_ERROR_CONTAINED = 226,
    EBB_CUDA_ERROR_TENSOR_MEMORY_LEAK = 721,
    EBB_CUDA_ERROR_EXTERNAL_DEVICE = 911
};

#endif
