/* NVRTC, which is opened when the first kernel is compiled. The part of it that we call is declared
 * here, as the driver is in driver.h. */
#ifndef EBB_BACKENDS_CUDA_COMPILER_H
#define EBB_BACKENDS_CUDA_COMPILER_H

#include "backends/cuda/driver.h"

#include <ebbpool/base.h>

typedef struct _nvrtcProgram *nvrtc_program; /* NOLINT(bugprone-reserved-identifier) */

/* clang-format off */
#define EBB_NVRTC_CONSTANTS(X)                                                                     \
    X(NVRTC_SUCCESS, 0)                                                                            \
    X(NVRTC_ERROR_OUT_OF_MEMORY, 1)

#define EBB_NVRTC_FUNCTIONS(X)                                                                     \
    X(nvrtcVersion, int *, int *)                                                                  \
    X(nvrtcGetNumSupportedArchs, int *)                                                            \
    X(nvrtcGetSupportedArchs, int *)                                                               \
    X(nvrtcCreateProgram, nvrtc_program *, const char *, const char *, int, const char *const *,   \
      const char *const *)                                                                         \
    X(nvrtcDestroyProgram, nvrtc_program *)                                                        \
    X(nvrtcCompileProgram, nvrtc_program, int, const char *const *)                                \
    X(nvrtcGetProgramLogSize, nvrtc_program, size_t *)                                             \
    X(nvrtcGetProgramLog, nvrtc_program, char *)                                                   \
    X(nvrtcGetCUBINSize, nvrtc_program, size_t *)                                                  \
    X(nvrtcGetCUBIN, nvrtc_program, char *)                                                        \
    X(nvrtcGetPTXSize, nvrtc_program, size_t *)                                                    \
    X(nvrtcGetPTX, nvrtc_program, char *)

enum { EBB_NVRTC_CONSTANTS(EBB_CUDA_ENUMERATOR) };
typedef struct { EBB_NVRTC_FUNCTIONS(EBB_CUDA_MEMBER) } ebb_nvrtc_api;
/* clang-format on */

/* Gives an image for cuModuleLoadData, which the caller frees. The architecture is as 90 for sm_90.
 */
ebb_status ebb_cuda_compile(const char *source, int architecture, char **image);

/* As a back end's macro_value. */
ebb_status ebb_cuda_macro_value(int architecture, const char *name, int *value);

#endif
