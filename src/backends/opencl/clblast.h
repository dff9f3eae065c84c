/* The part of CLBlast that we call, declared here as OpenCL is in api.h. */
#ifndef EBB_BACKENDS_OPENCL_CLBLAST_H
#define EBB_BACKENDS_OPENCL_CLBLAST_H

#include "backends/opencl/api.h"

/* OpenCL's pairs are unions without tags, so a test gives the real ones in place of ours. */
#ifndef EBB_CLBLAST_C64
#include <ebbpool/dtype.h>
#define EBB_CLBLAST_C64 ebb_c64
#define EBB_CLBLAST_C128 ebb_c128
#endif

/* clang-format off */
#define EBB_CLBLAST_CONSTANTS(X)                                                                   \
    X(CLBlastLayoutColMajor, 102) X(CLBlastTransposeNo, 111) X(CLBlastTransposeYes, 112)

#define EBB_CLBLAST_SHAPE unsigned, unsigned, unsigned, size_t, size_t, size_t
#define EBB_CLBLAST_MATRIX ocl_buffer, size_t, size_t

#define EBB_CLBLAST_GEMM(X, letter, T)                                                             \
    X(int, CLBlast##letter##GemmTempBufferSize, EBB_CLBLAST_SHAPE, size_t, size_t, size_t, size_t, \
      size_t, size_t, ocl_queue *, size_t *)                                                       \
    X(int, CLBlast##letter##gemmWithTempBuffer, EBB_CLBLAST_SHAPE, T, EBB_CLBLAST_MATRIX,          \
      EBB_CLBLAST_MATRIX, T, EBB_CLBLAST_MATRIX, ocl_queue *, ocl_event *, ocl_buffer)

#define EBB_CLBLAST_FUNCTIONS(X)                                                                   \
    X(int, CLBlastClearCache, void)                                                                \
    EBB_CLBLAST_GEMM(X, S, float)                                                                  \
    EBB_CLBLAST_GEMM(X, D, double)                                                                 \
    EBB_CLBLAST_GEMM(X, C, EBB_CLBLAST_C64)                                                        \
    EBB_CLBLAST_GEMM(X, Z, EBB_CLBLAST_C128)

enum { EBB_CLBLAST_CONSTANTS(EBB_OPENCL_ENUMERATOR) };
typedef struct { EBB_CLBLAST_FUNCTIONS(EBB_OPENCL_MEMBER) } ebb_clblast_api;
/* clang-format on */

#endif
