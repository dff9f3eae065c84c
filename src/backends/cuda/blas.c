/* cuBLAS, with a handle for each stream.
 *
 * No handle is ever destroyed. cublasDestroy waits for the whole device, which ruins any graph
 * capture, and at exit it may come after cuBLAS's own handlers. A stream that ends leaves its
 * handle for the next stream on its device. */
#include "backends/backend_blas.h"
#include "backends/cuda/context.h"
#include "backends/cuda/cublas.h"
#include "backends/cuda/toolkit.h"
#include "os/sizes.h"
#include "os/thread.h"

#include <stdlib.h>

extern const ebb_backend ebb_cuda_backend;

typedef struct kept_handle {
    struct kept_handle *next;
    int device;
    cublas_handle handle; /* NULL if cuBLAS would make none. Our own kernels then do the work. */
} kept_handle;

static ebb_cublas_api cublas;
static kept_handle *idle_handles; /* Under EBB_LOCK_LISTS. */

static ebb_status check(unsigned result, const char *call) {
    if (result == EBB_CUBLAS_STATUS_SUCCESS)
        return EBB_OK;
    return ebb_fail(result == EBB_CUBLAS_STATUS_ALLOC_FAILED ? EBB_ERROR_MEMORY : EBB_ERROR_DEVICE,
                    "%s failed with cuBLAS error %u", call, result);
}

#define CALL(function, ...) check(cublas.function(__VA_ARGS__), #function)

static ebb_status cublas_open(const char **name) {
#define SYMBOL(function, ...) {#function, &cublas.function},
    static const ebb_symbol symbols[] = {EBB_CUBLAS_FUNCTIONS(SYMBOL){NULL, NULL}};
    *name = "cuBLAS";
    return ebb_cuda_load_from_toolkit(EBB_CUBLAS_FILE, EBB_UNVERSIONED_FILE("cublas"), symbols);
}

static kept_handle *take_idle_handle(int device) {
    ebb_lock(EBB_LOCK_LISTS);
    kept_handle **link = &idle_handles;
    while (*link && (*link)->device != device)
        link = &(*link)->next;
    kept_handle *found = *link;
    if (found)
        *link = found->next;
    ebb_unlock(EBB_LOCK_LISTS);
    return found;
}

/* A failure is kept too, so that a warm stream neither asks again nor changes its way of working.
 */
static ebb_status make_handle(int device, void **state) {
    kept_handle *made = calloc(1, sizeof *made);
    if (!made)
        return ebb_fail_host_memory();
    made->device = device;
    if (cublas.cublasCreate_v2(&made->handle) != EBB_CUBLAS_STATUS_SUCCESS)
        made->handle = NULL;
    *state = made;
    return EBB_OK;
}

static ebb_status cublas_create(const ebb_queue *queue, void **state) {
    *state = take_idle_handle(queue->device);
    if (*state)
        return EBB_OK;
    RETURN_INSIDE(queue, make_handle(queue->device, state));
}

static void cublas_put_back(const ebb_queue *queue, void *state) {
    (void)queue;
    kept_handle *kept = state;
    if (!kept->handle) {
        free(kept);
        return;
    }
    ebb_lock(EBB_LOCK_LISTS);
    kept->next = idle_handles;
    idle_handles = kept;
    ebb_unlock(EBB_LOCK_LISTS);
}

/* NVIDIA advises 32 MiB for gemm on Hopper. With none of ours, cuBLAS would allocate. */
static ebb_status cublas_measure(const ebb_queue *queue, ebb_blas_call *call) {
    (void)queue;
    call->scratch_bytes = call->routine == EBB_BLAS_GEMM ? 32 * EBB_MIB : 4 * EBB_MIB;
    return EBB_OK;
}

static unsigned op(ebb_blas_operand matrix) {
    return matrix.transposed ? EBB_CUBLAS_OP_T : EBB_CUBLAS_OP_N;
}

#define OPERAND(name) ebb_blas_address(&call->name), call->name.stride
#define GEMV(letter)                                                                              \
    CALL(cublas##letter##gemv_v2, handle, op(call->a), call->m, call->n, call->alpha, OPERAND(a), \
         OPERAND(b), call->beta, OPERAND(c))
#define SINGLE_GEMM(letter)                                                                    \
    CALL(cublas##letter##gemm_v2, handle, op(call->a), op(call->b), call->m, call->n, call->k, \
         call->alpha, OPERAND(a), OPERAND(b), call->beta, OPERAND(c))
#define BATCH_OF(name) OPERAND(name), call->name.batch_stride
#define BATCHED_GEMM(letter)                                                                     \
    CALL(cublas##letter##gemmStridedBatched, handle, op(call->a), op(call->b), call->m, call->n, \
         call->k, call->alpha, BATCH_OF(a), BATCH_OF(b), call->beta, BATCH_OF(c),                \
         call->batch_count)
#define GEMM(letter) (call->batch_count > 0 ? BATCHED_GEMM(letter) : SINGLE_GEMM(letter))

/* Numbers alone go in host mode, which copies them at the call and spares two fills. */
static ebb_status run(cublas_handle handle, cu_stream stream, const ebb_blas_call *call) {
    EBB_TRY(CALL(cublasSetStream_v2, handle, stream)); /* First, as it drops the workspace. */
    EBB_TRY(CALL(cublasSetWorkspace_v2, handle, call->scratch->handle, call->scratch_bytes));
    EBB_TRY(CALL(cublasSetPointerMode_v2, handle,
                 call->scalars_on_device ? EBB_CUBLAS_POINTER_MODE_DEVICE
                                         : EBB_CUBLAS_POINTER_MODE_HOST));
    bool is_single = call->dtype == EBB_F32 || call->dtype == EBB_C64;
    if (call->routine == EBB_BLAS_GEMV)
        return is_single ? GEMV(S) : GEMV(D);
    if (call->dtype == EBB_C64 || call->dtype == EBB_C128)
        return is_single ? GEMM(C) : GEMM(Z);
    return is_single ? GEMM(S) : GEMM(D);
}

static ebb_status cublas_run(const ebb_queue *queue, void *state, const ebb_blas_call *call) {
    const kept_handle *kept = state;
    if (!kept->handle)
        return EBB_ERROR_UNSUPPORTED;
    RETURN_INSIDE(queue, run(kept->handle, ebb_cuda_stream(queue), call));
}

const ebb_blas ebb_cuda_blas = {
    .backend = &ebb_cuda_backend,
    .routines = 1 << EBB_BLAS_GEMV | 1 << EBB_BLAS_GEMM,
    .takes_device_scalars = true,
    .takes_batches = true,
    .open = cublas_open,
    .create = cublas_create,
    .destroy = cublas_put_back,
    .measure = cublas_measure,
    .run = cublas_run,
};
