/* The part of CBLAS that we call, with 32-bit integers. tests/packaging/declarations.c holds it
 * against OpenBLAS's header. */
#ifndef EBB_BACKENDS_CPU_CBLAS_H
#define EBB_BACKENDS_CPU_CBLAS_H

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
#define EBB_CBLAS_CONSTANTS(X) X(CblasColMajor, 102) X(CblasNoTrans, 111) X(CblasTrans, 112)

#define EBB_CBLAS_GEMM(X, name, Scalar, T)                                                         \
    X(void, name, unsigned, unsigned, unsigned, int, int, int, Scalar, const T *, int, const T *,  \
      int, Scalar, T *, int)

#define EBB_CBLAS_REAL(X, letter, T)                                                               \
    X(void, cblas_##letter##gemv, unsigned, unsigned, int, int, T, const T *, int, const T *, int, \
      T, T *, int)                                                                                 \
    EBB_CBLAS_GEMM(X, cblas_##letter##gemm, T, T)

#define EBB_CBLAS_FUNCTIONS(X)                                                                     \
    EBB_CBLAS_REAL(X, s, float)                                                                    \
    EBB_CBLAS_REAL(X, d, double)                                                                   \
    EBB_CBLAS_GEMM(X, cblas_cgemm, const void *, void)                                             \
    EBB_CBLAS_GEMM(X, cblas_zgemm, const void *, void)

#define EBB_CBLAS_ENUMERATOR(name, value) EBB_##name = (value),
#define EBB_CBLAS_MEMBER(type, name, ...) type (*name)(__VA_ARGS__);
/* NOLINTEND(bugprone-macro-parentheses) */

enum { EBB_CBLAS_CONSTANTS(EBB_CBLAS_ENUMERATOR) };
typedef struct { EBB_CBLAS_FUNCTIONS(EBB_CBLAS_MEMBER) } ebb_cblas_api;
/* clang-format on */

#endif
