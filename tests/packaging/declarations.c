/* Holds our declarations of the vendors' APIs against their headers. It passes by compiling. */
#define CL_TARGET_OPENCL_VERSION 120

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <cblas.h>
#include <clblast_c.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <nvrtc.h>

#define EBB_CLBLAST_C64 cl_float2
#define EBB_CLBLAST_C128 cl_double2

#include "backends/cpu/cblas.h"
#include "backends/cuda/compiler.h"
#include "backends/cuda/cublas.h"
#include "backends/opencl/clblast.h"

/* The cuda.h of version 13 shows this one, which drivers still export, only to NVIDIA's own build.
 */
#if CUDA_VERSION >= 13000
CUresult cuStreamGetCaptureInfo_v2(CUstream, CUstreamCaptureStatus *, cuuint64_t *, CUgraph *,
                                   const CUgraphNode **, size_t *);
#endif

#define SAME_VALUE(name, value) _Static_assert((name) == (value), #name);
#define SAME_TYPE(table, name) \
    _Static_assert(            \
        __builtin_types_compatible_p(__typeof__(&(name)), __typeof__(((table *)0)->name)), #name);

/* Where cuda.h redirects a name to a newer symbol, ours must be that symbol already. */
#define SAME_CUDA_FUNCTION(name, ...) \
    SAME_TYPE(ebb_cuda_driver, name)  \
    _Static_assert(sizeof #name == sizeof EXPANDED(name), #name);
#define EXPANDED(name) #name
#define SAME_NVRTC_FUNCTION(name, ...) SAME_TYPE(ebb_nvrtc_api, name)
#define SAME_CUBLAS_FUNCTION(name, ...) SAME_TYPE(ebb_cublas_api, name)
#define SAME_CBLAS_FUNCTION(type, name, ...) SAME_TYPE(ebb_cblas_api, name)
#define SAME_CLBLAST_FUNCTION(type, name, ...) SAME_TYPE(ebb_clblast_api, name)
#define SAME_OPENCL_FUNCTION(type, name, ...) SAME_TYPE(ebb_opencl_api, name)

EBB_CUDA_CONSTANTS(SAME_VALUE)
EBB_CUDA_FUNCTIONS(SAME_CUDA_FUNCTION)
EBB_NVRTC_CONSTANTS(SAME_VALUE)
EBB_NVRTC_FUNCTIONS(SAME_NVRTC_FUNCTION)
EBB_CUBLAS_CONSTANTS(SAME_VALUE)
EBB_CUBLAS_FUNCTIONS(SAME_CUBLAS_FUNCTION)
EBB_CBLAS_CONSTANTS(SAME_VALUE)
EBB_CBLAS_FUNCTIONS(SAME_CBLAS_FUNCTION)
EBB_CLBLAST_CONSTANTS(SAME_VALUE)
EBB_CLBLAST_FUNCTIONS(SAME_CLBLAST_FUNCTION)
EBB_OPENCL_CONSTANTS(SAME_VALUE)
EBB_OPENCL_FUNCTIONS(SAME_OPENCL_FUNCTION)

#define SAME_PLACE(ours, theirs) \
    _Static_assert(offsetof(cu_copy_2d, ours) == offsetof(CUDA_MEMCPY2D, theirs), #theirs)

SAME_PLACE(from.memory_type, srcMemoryType);
SAME_PLACE(from.host, srcHost);
SAME_PLACE(from.device, srcDevice);
SAME_PLACE(from.pitch, srcPitch);
SAME_PLACE(to.memory_type, dstMemoryType);
SAME_PLACE(to.host, dstHost);
SAME_PLACE(to.device, dstDevice);
SAME_PLACE(to.pitch, dstPitch);
SAME_PLACE(width, WidthInBytes);
SAME_PLACE(height, Height);
_Static_assert(sizeof(cu_copy_2d) == sizeof(CUDA_MEMCPY2D), "CUDA_MEMCPY2D");
