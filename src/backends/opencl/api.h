/* The part of OpenCL 1.2 that we call, declared here so that no headers are needed to build.
 * tests/packaging/declarations.c holds it against CL/cl.h, which is why the struct tags are
 * Khronos's. */
#ifndef EBB_BACKENDS_OPENCL_API_H
#define EBB_BACKENDS_OPENCL_API_H

#include <stddef.h>
#include <stdint.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
typedef struct _cl_platform_id *ocl_platform;
typedef struct _cl_device_id *ocl_device;
typedef struct _cl_context *ocl_context;
typedef struct _cl_command_queue *ocl_queue;
typedef struct _cl_mem *ocl_buffer;
typedef struct _cl_event *ocl_event;
typedef struct _cl_program *ocl_program;
typedef struct _cl_kernel *ocl_kernel;
/* NOLINTEND(bugprone-reserved-identifier) */

/* clang-format off */
#define EBB_OPENCL_CONSTANTS(X)                                                                    \
    X(CL_SUCCESS, 0)                                                                               \
    X(CL_COMPLETE, 0)                                                                              \
    X(CL_DEVICE_NOT_FOUND, -1)                                                                     \
    X(CL_MEM_OBJECT_ALLOCATION_FAILURE, -4)                                                        \
    X(CL_OUT_OF_RESOURCES, -5)                                                                     \
    X(CL_OUT_OF_HOST_MEMORY, -6)                                                                   \
    X(CL_BUILD_PROGRAM_FAILURE, -11)                                                               \
    X(CL_PLATFORM_NOT_FOUND_KHR, -1001)                                                            \
    X(CL_DEVICE_TYPE_CPU, 2)                                                                       \
    X(CL_DEVICE_TYPE_GPU, 4)                                                                       \
    X(CL_DEVICE_TYPE_ACCELERATOR, 8)                                                               \
    X(CL_DEVICE_MAX_WORK_GROUP_SIZE, 0x1004)                                                       \
    X(CL_DEVICE_MAX_WORK_ITEM_SIZES, 0x1005)                                                       \
    X(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 0x1010)                                                        \
    X(CL_DEVICE_MAX_PARAMETER_SIZE, 0x1017)                                                        \
    X(CL_DEVICE_MEM_BASE_ADDR_ALIGN, 0x1019)                                                       \
    X(CL_DEVICE_SINGLE_FP_CONFIG, 0x101B)                                                          \
    X(CL_DEVICE_GLOBAL_MEM_SIZE, 0x101F)                                                           \
    X(CL_DEVICE_LOCAL_MEM_SIZE, 0x1023)                                                            \
    X(CL_DEVICE_AVAILABLE, 0x1027)                                                                 \
    X(CL_DEVICE_NAME, 0x102B)                                                                      \
    X(CL_DEVICE_VERSION, 0x102F)                                                                   \
    X(CL_DEVICE_EXTENSIONS, 0x1030)                                                                \
    X(CL_DEVICE_DOUBLE_FP_CONFIG, 0x1032)                                                          \
    X(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, 128)                                                    \
    X(CL_CONTEXT_PLATFORM, 0x1084)                                                                 \
    X(CL_QUEUE_CONTEXT, 0x1090)                                                                    \
    X(CL_QUEUE_DEVICE, 0x1091)                                                                     \
    X(CL_QUEUE_PROPERTIES, 0x1093)                                                                 \
    X(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 1)                                                   \
    X(CL_PROGRAM_BUILD_LOG, 0x1183)                                                                \
    X(CL_KERNEL_WORK_GROUP_SIZE, 0x11B0)                                                           \
    X(CL_EVENT_COMMAND_EXECUTION_STATUS, 0x11D3)                                                   \
    X(CL_MEM_READ_WRITE, 1)                                                                        \
    X(CL_MEM_OBJECT_BUFFER, 0x10F0)                                                                \
    X(CL_MEM_TYPE, 0x1100)                                                                         \
    X(CL_MEM_SIZE, 0x1102)                                                                         \
    X(CL_MEM_CONTEXT, 0x1106)                                                                      \
    X(CL_MEM_ASSOCIATED_MEMOBJECT, 0x1107)                                                         \
    X(CL_MEM_OFFSET, 0x1108)                                                                       \
    X(CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 2)

#define OCL_INFO uint32_t, size_t, void *, size_t *
#define OCL_RECT const size_t *, const size_t *, const size_t *, size_t, size_t, size_t, size_t
#define OCL_EVENTS uint32_t, const ocl_event *, ocl_event *

#define EBB_OPENCL_FUNCTIONS(X)                                                                    \
    X(int, clGetPlatformIDs, uint32_t, ocl_platform *, uint32_t *)                                 \
    X(int, clGetDeviceIDs, ocl_platform, uint64_t, uint32_t, ocl_device *, uint32_t *)             \
    X(int, clGetDeviceInfo, ocl_device, OCL_INFO)                                                  \
    X(ocl_context, clCreateContext, const intptr_t *, uint32_t, const ocl_device *,                \
      void (*)(const char *, const void *, size_t, void *), void *, int *)                         \
    X(int, clReleaseContext, ocl_context)                                                          \
    X(ocl_queue, clCreateCommandQueue, ocl_context, ocl_device, uint64_t, int *)                   \
    X(int, clGetCommandQueueInfo, ocl_queue, OCL_INFO)                                             \
    X(int, clRetainCommandQueue, ocl_queue)                                                        \
    X(int, clReleaseCommandQueue, ocl_queue)                                                       \
    X(int, clFlush, ocl_queue)                                                                     \
    X(int, clFinish, ocl_queue)                                                                    \
    X(ocl_buffer, clCreateBuffer, ocl_context, uint64_t, size_t, void *, int *)                    \
    X(int, clGetMemObjectInfo, ocl_buffer, OCL_INFO)                                               \
    X(int, clReleaseMemObject, ocl_buffer)                                                         \
    X(int, clEnqueueMigrateMemObjects, ocl_queue, uint32_t, const ocl_buffer *, uint64_t,          \
      OCL_EVENTS)                                                                                  \
    X(int, clEnqueueFillBuffer, ocl_queue, ocl_buffer, const void *, size_t, size_t, size_t,       \
      OCL_EVENTS)                                                                                  \
    X(int, clEnqueueCopyBuffer, ocl_queue, ocl_buffer, ocl_buffer, size_t, size_t, size_t,         \
      OCL_EVENTS)                                                                                  \
    X(int, clEnqueueReadBuffer, ocl_queue, ocl_buffer, uint32_t, size_t, size_t, void *,           \
      OCL_EVENTS)                                                                                  \
    X(int, clEnqueueWriteBuffer, ocl_queue, ocl_buffer, uint32_t, size_t, size_t, const void *,    \
      OCL_EVENTS)                                                                                  \
    X(int, clEnqueueCopyBufferRect, ocl_queue, ocl_buffer, ocl_buffer, OCL_RECT, OCL_EVENTS)       \
    X(int, clEnqueueReadBufferRect, ocl_queue, ocl_buffer, uint32_t, OCL_RECT, void *, OCL_EVENTS) \
    X(int, clEnqueueWriteBufferRect, ocl_queue, ocl_buffer, uint32_t, OCL_RECT, const void *,      \
      OCL_EVENTS)                                                                                  \
    X(ocl_program, clCreateProgramWithSource, ocl_context, uint32_t, const char **,                \
      const size_t *, int *)                                                                       \
    X(int, clBuildProgram, ocl_program, uint32_t, const ocl_device *, const char *,                \
      void (*)(ocl_program, void *), void *)                                                       \
    X(int, clGetProgramBuildInfo, ocl_program, ocl_device, OCL_INFO)                               \
    X(int, clReleaseProgram, ocl_program)                                                          \
    X(ocl_kernel, clCreateKernel, ocl_program, const char *, int *)                                \
    X(int, clGetKernelWorkGroupInfo, ocl_kernel, ocl_device, OCL_INFO)                             \
    X(int, clSetKernelArg, ocl_kernel, uint32_t, size_t, const void *)                             \
    X(int, clReleaseKernel, ocl_kernel)                                                            \
    X(int, clEnqueueNDRangeKernel, ocl_queue, ocl_kernel, uint32_t, const size_t *,                \
      const size_t *, const size_t *, OCL_EVENTS)                                                  \
    X(int, clEnqueueMarkerWithWaitList, ocl_queue, OCL_EVENTS)                                     \
    X(int, clEnqueueBarrierWithWaitList, ocl_queue, OCL_EVENTS)                                    \
    X(int, clGetEventInfo, ocl_event, OCL_INFO)                                                    \
    X(int, clWaitForEvents, uint32_t, const ocl_event *)                                           \
    X(int, clRetainEvent, ocl_event)                                                               \
    X(int, clReleaseEvent, ocl_event)

#define EBB_OPENCL_ENUMERATOR(name, value) EBB_##name = (value),
#define EBB_OPENCL_MEMBER(type, name, ...) type (*name)(__VA_ARGS__); /* NOLINT(*-parentheses) */

enum { EBB_OPENCL_CONSTANTS(EBB_OPENCL_ENUMERATOR) };
typedef struct { EBB_OPENCL_FUNCTIONS(EBB_OPENCL_MEMBER) } ebb_opencl_api;
/* clang-format on */

#endif
