/* The part of cuBLAS that we call, declared here as the driver is in driver.h. */
#ifndef EBB_BACKENDS_CUDA_CUBLAS_H
#define EBB_BACKENDS_CUDA_CUBLAS_H

#include "backends/cuda/driver.h"

typedef struct cublasContext *cublas_handle;
struct float2;
struct double2;

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
#define EBB_CUBLAS_CONSTANTS(X)                                                                    \
    X(CUBLAS_STATUS_SUCCESS, 0)                                                                    \
    X(CUBLAS_STATUS_ALLOC_FAILED, 3)                                                               \
    X(CUBLAS_OP_N, 0)                                                                              \
    X(CUBLAS_OP_T, 1)                                                                              \
    X(CUBLAS_POINTER_MODE_HOST, 0)                                                                 \
    X(CUBLAS_POINTER_MODE_DEVICE, 1)

#define EBB_CUBLAS_GEMM(X, letter, T)                                                              \
    X(cublas##letter##gemm_v2, cublas_handle, unsigned, unsigned, int, int, int, const T *,        \
      const T *, int, const T *, int, const T *, T *, int)                                         \
    X(cublas##letter##gemmStridedBatched, cublas_handle, unsigned, unsigned, int, int, int,        \
      const T *, const T *, int, long long, const T *, int, long long, const T *, T *, int,        \
      long long, int)

#define EBB_CUBLAS_REAL(X, letter, T)                                                              \
    X(cublas##letter##gemv_v2, cublas_handle, unsigned, int, int, const T *, const T *, int,       \
      const T *, int, const T *, T *, int)                                                         \
    EBB_CUBLAS_GEMM(X, letter, T)

#define EBB_CUBLAS_FUNCTIONS(X)                                                                    \
    X(cublasCreate_v2, cublas_handle *)                                                            \
    X(cublasSetStream_v2, cublas_handle, cu_stream)                                                \
    X(cublasSetWorkspace_v2, cublas_handle, void *, size_t)                                        \
    X(cublasSetPointerMode_v2, cublas_handle, unsigned)                                            \
    EBB_CUBLAS_REAL(X, S, float)                                                                   \
    EBB_CUBLAS_REAL(X, D, double)                                                                  \
    EBB_CUBLAS_GEMM(X, C, struct float2)                                                           \
    EBB_CUBLAS_GEMM(X, Z, struct double2)
/* NOLINTEND(bugprone-macro-parentheses) */

enum { EBB_CUBLAS_CONSTANTS(EBB_CUDA_ENUMERATOR) };
typedef struct { EBB_CUBLAS_FUNCTIONS(EBB_CUDA_MEMBER) } ebb_cublas_api;
/* clang-format on */

#endif
