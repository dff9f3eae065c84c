/* The simulated GPU's BLAS as libcublas.so.SIM_MAJOR, built against NVIDIA's cublas_v2.h. It is
 * stricter than the real one: what would make that wait or allocate ends the process. */
#include "sim/cuda_face.h"

#include <complex.h>
#include <cublas_v2.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the header has its own style.
 */

struct cublasContext {
    int device;
    CUstream stream;
    cublasPointerMode_t mode;
    void *workspace;
    size_t workspace_size;
};

typedef long double complex number;

/* Every routine is a product of an m by k matrix and a k by n one. Steps are in elements. */
typedef struct {
    size_t size; /* Of an element. */
    bool is_complex;
    int m, n, k;
    long steps[3][2];
    double factors[2][2]; /* Alpha and beta, if they were read at the call. */
    size_t workspace_size;
} product;

enum {
    A,
    B,
    C,
    ALPHA,
    BETA,
    WORKSPACE,
    POINTERS
};

static number load(const product *p, const char *at) {
    if (p->size == (p->is_complex ? 8 : 4))
        return ((const float *)at)[0] + (p->is_complex ? ((const float *)at)[1] * I : 0);
    return ((const double *)at)[0] + (p->is_complex ? ((const double *)at)[1] * I : 0);
}

static void store(const product *p, char *at, number x) {
    if (p->size == (p->is_complex ? 8 : 4))
        memcpy(at, (float[]){(float)creall(x), (float)cimagl(x)}, p->size);
    else
        memcpy(at, (double[]){(double)creall(x), (double)cimagl(x)}, p->size);
}

static char *element(const product *p, char *const *pointers, int matrix, int row, int column) {
    return pointers[matrix] +
           (row * p->steps[matrix][0] + column * p->steps[matrix][1]) * (long)p->size;
}

/* It spoils both ends of the workspace first, so that whatever else was kept there shows. */
static void multiply(void **arguments) {
    const product *p = arguments[POINTERS];
    char *pointers[POINTERS];
    for (int i = 0; i < POINTERS; i++)
        pointers[i] = *(char **)arguments[i];
    memset(pointers[WORKSPACE], 0xff, 1024);
    memset(pointers[WORKSPACE] + p->workspace_size - 1024, 0xff, 1024);
    number alpha = load(p, pointers[ALPHA] ? pointers[ALPHA] : (const char *)p->factors[0]);
    number beta = load(p, pointers[BETA] ? pointers[BETA] : (const char *)p->factors[1]);
    for (int i = 0; i < p->m; i++) {
        for (int j = 0; j < p->n; j++) {
            number sum = 0;
            for (int k = 0; k < p->k && alpha != 0; k++)
                sum +=
                    load(p, element(p, pointers, A, i, k)) * load(p, element(p, pointers, B, k, j));
            char *c = element(p, pointers, C, i, j);
            store(p, c, alpha * sum + (beta == 0 ? 0 : beta * load(p, c)));
        }
    }
}

static void run_product(void **arguments, int first, int count, int step) {
    (void)first, (void)step;
    if (count > 0)
        multiply(arguments);
}

#define POINTER \
    { sizeof(void *), true }
static gpu_place product_place;
static const gpu_kernel product_kernel = {
    run_product,
    &product_place,
    .count = POINTERS + 1,
    {POINTER, POINTER, POINTER, POINTER, POINTER, POINTER, {sizeof(product), false}}};

static void check_pointers(const product *p, const void *const *pointers) {
    for (int i = 0; i < POINTERS; i++)
        if ((i < ALPHA || pointers[i]) &&
            (!gpu_knows((uintptr_t)pointers[i]) || (uintptr_t)pointers[i] % p->size != 0))
            gpu_forbid("cuBLAS was given a pointer that is misaligned, or not the device's");
}

/* Alpha and beta are NULL for a dot product. */
static cublasStatus_t submit(cublasHandle_t handle, product p, const void *a, const void *b,
                             void *c, const void *alpha, const void *beta) {
    ENTER_IF(true);
    if (handle->device != face_device() || !handle->workspace)
        gpu_forbid("cuBLAS was called on another device, or would allocate a workspace");
    const void *pointers[POINTERS] = {a, b, c, alpha, beta, handle->workspace};
    if (!alpha && handle->mode == CUBLAS_POINTER_MODE_HOST)
        gpu_forbid("a dot product in host mode waits");
    if (!alpha) {
        store(&p, (char *)p.factors[0], 1);
    } else if (handle->mode == CUBLAS_POINTER_MODE_HOST) {
        memcpy(p.factors[0], alpha, p.size);
        memcpy(p.factors[1], beta, p.size);
        pointers[ALPHA] = pointers[BETA] = NULL;
    }
    check_pointers(&p, pointers);
    p.workspace_size = handle->workspace_size;
    void *arguments[POINTERS + 1] = {[POINTERS] = &p};
    for (int i = 0; i < POINTERS; i++)
        arguments[i] = &pointers[i];
    gpu_launch launch;
    gpu_prepare_launch(&launch, &product_kernel, (gpu_grid){.end = {1, 1, 1}, .group = {1, 1, 1}},
                       arguments, handle->device);
    face_submit(handle->stream, (gpu_work){.launch = &launch});
    sim_count.blas_calls++;
    return CUBLAS_STATUS_SUCCESS;
}

static bool has_shut_down;

static void shut_down(void) {
    has_shut_down = true;
}

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    ENTER_IF(true);
    face_check_no_capture("making a cuBLAS handle");
    if (sim_count.blas_handle_requests++ == 0)
        atexit(shut_down);
    if (sim_control.refuse_blas_handles)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    if (SIM_MAJOR >= 13 && sim_control.architectures[face_device()] < 75)
        return CUBLAS_STATUS_ARCH_MISMATCH;
    sim_count.blas_version = SIM_MAJOR;
    *handle = calloc(1, sizeof **handle);
    if (!*handle)
        return CUBLAS_STATUS_ALLOC_FAILED;
    (*handle)->device = face_device();
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    ENTER_IF(true);
    if (has_shut_down)
        gpu_forbid("cublasDestroy was called after cuBLAS's exit handlers");
    face_wait_for_device("cublasDestroy, which waits for the whole device,");
    free(handle);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
    handle->stream = stream;
    handle->workspace = NULL;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t size) {
    if ((uintptr_t)workspace % 256 != 0 || size < 16384)
        return CUBLAS_STATUS_INVALID_VALUE;
    handle->workspace = workspace;
    handle->workspace_size = size;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
    handle->mode = mode;
    return CUBLAS_STATUS_SUCCESS;
}

/* For a matrix that has those rows and columns once `op` is applied. */
static bool set_steps(long steps[2], cublasOperation_t op, int rows, int columns, int leading) {
    steps[0] = op == CUBLAS_OP_N ? 1 : leading;
    steps[1] = op == CUBLAS_OP_N ? leading : 1;
    return rows > 0 && columns > 0 && leading >= (op == CUBLAS_OP_N ? rows : columns);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
#define GEMM(letter, T, has_two_parts)                                                             \
    cublasStatus_t cublas##letter##gemm_v2(cublasHandle_t handle, cublasOperation_t op_a,          \
                                           cublasOperation_t op_b, int m, int n, int k,            \
                                           const T *alpha, const T *a, int lda, const T *b,        \
                                           int ldb, const T *beta, T *c, int ldc) {                \
        product p = {.size = sizeof(T), has_two_parts, m, n, k};                                   \
        if (!set_steps(p.steps[A], op_a, m, k, lda) || !set_steps(p.steps[B], op_b, k, n, ldb) ||  \
            !set_steps(p.steps[C], CUBLAS_OP_N, m, n, ldc))                                        \
            return CUBLAS_STATUS_INVALID_VALUE;                                                    \
        return submit(handle, p, a, b, c, alpha, beta);                                            \
    }                                                                                              \
    cublasStatus_t cublas##letter##gemmStridedBatched(                                             \
        cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n,       \
        int k, const T *alpha, const T *a, int lda, long long stride_a, const T *b, int ldb,       \
        long long stride_b, const T *beta, T *c, int ldc, long long stride_c, int count) {         \
        cublasStatus_t status = count > 0 ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;   \
        for (int i = 0; i < count && status == CUBLAS_STATUS_SUCCESS; i++)                         \
            status =                                                                               \
                cublas##letter##gemm_v2(handle, op_a, op_b, m, n, k, alpha, a + i * stride_a, lda, \
                                        b + i * stride_b, ldb, beta, c + i * stride_c, ldc);       \
        return status;                                                                             \
    }

#define REAL(letter, T)                                                                            \
    GEMM(letter, T, false)                                                                         \
    cublasStatus_t cublas##letter##gemv_v2(cublasHandle_t handle, cublasOperation_t op, int m,     \
                                           int n, const T *alpha, const T *a, int lda, const T *x, \
                                           int incx, const T *beta, T *y, int incy) {              \
        product p = {.size = sizeof(T), false, op ? n : m, 1, op ? m : n, {[B] = {incx}, {incy}}}; \
        if (!set_steps(p.steps[A], op, p.m, p.k, lda) || incx == 0 || incy == 0)                   \
            return CUBLAS_STATUS_INVALID_VALUE;                                                    \
        return submit(handle, p, a, x, y, alpha, beta);                                            \
    }                                                                                              \
    cublasStatus_t cublas##letter##dot_v2(cublasHandle_t handle, int n, const T *x, int incx,      \
                                          const T *y, int incy, T *result) {                       \
        return submit(handle, (product){.size = sizeof(T), false, 1, 1, n, {{0, incx}, {incy}}},   \
                      x, y, result, NULL, NULL);                                                   \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

REAL(S, float)
REAL(D, double)
GEMM(C, cuComplex, true)
GEMM(Z, cuDoubleComplex, true)

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
