/* CLBlast, for gemm alone. Its dot allocates at each call, its gemv keeps a NaN that beta = 0
 * should drop, and it takes no scalar from the device. */
#include "backends/backend_blas.h"
#include "backends/opencl/clblast.h"
#include "backends/opencl/commands.h"
#include "backends/opencl/domain.h"
#include "base/error.h"
#include "base/library.h"
#include "os/mutex.h"

#include <limits.h>

extern const ebb_backend ebb_opencl_backend;

static ebb_clblast_api clblast;

/* CLBlast's caches of programs and tunings are not safe when threads fill them together, and any
 * new context, type or size may fill them. A call only queues work, so calls take turns. */
static ebb_mutex lock = EBB_MUTEX_INIT;

static ebb_status clblast_open(const char **name) {
#define SYMBOL(type, function, ...) {#function, &clblast.function},
    static const ebb_symbol symbols[] = {EBB_CLBLAST_FUNCTIONS(SYMBOL){NULL, NULL}};
    static const char *const files[] = {EBB_CLBLAST_FILES, NULL};
    *name = "CLBlast";
    return ebb_load_library(files, symbols, EBB_CLBLAST_ADVICE);
}

static unsigned op(ebb_blas_operand matrix) {
    return matrix.transposed ? EBB_CLBlastTransposeYes : EBB_CLBlastTransposeNo;
}

#define SHAPE                                                                              \
    EBB_CLBlastLayoutColMajor, op(call->a), op(call->b), (size_t)call->m, (size_t)call->n, \
        (size_t)call->k
#define PLACE(name) call->name.offset / size, (size_t)call->name.stride
#define MATRIX(name) call->name.block->handle, PLACE(name)
#define BY_TYPE(F)                            \
    (call->dtype == EBB_F32   ? F(S, float)   \
     : call->dtype == EBB_F64 ? F(D, double)  \
     : call->dtype == EBB_C64 ? F(C, ebb_c64) \
                              : F(Z, ebb_c128))

#define SIZE(letter, T) sizeof(T)

/* CLBlast's kernels count a buffer's elements in an int, from the start of the buffer. */
static bool is_within_reach(ebb_blas_operand matrix, int rows, int columns, size_t size) {
    size_t stored_rows = (size_t)(matrix.transposed ? columns : rows);
    size_t stored_columns = (size_t)(matrix.transposed ? rows : columns);
    size_t extent = (stored_columns - 1) * (size_t)matrix.stride + stored_rows;
    return matrix.offset / size + extent <= INT_MAX;
}

static ebb_status clblast_measure(const ebb_queue *queue, ebb_blas_call *call) {
    ocl_queue native = queue->native;
    size_t size = BY_TYPE(SIZE); /* NOLINT(bugprone-branch-clone) */
    if (!is_within_reach(call->a, call->m, call->k, size) ||
        !is_within_reach(call->b, call->k, call->n, size) ||
        !is_within_reach(call->c, call->m, call->n, size))
        return EBB_ERROR_UNSUPPORTED;
#define MEASURE(letter, T)                                                                    \
    clblast.CLBlast##letter##GemmTempBufferSize(SHAPE, PLACE(a), PLACE(b), PLACE(c), &native, \
                                                &call->scratch_bytes)
    ebb_mutex_lock(&lock);
    int result = BY_TYPE(MEASURE);
    ebb_mutex_unlock(&lock);
    EBB_TRY(ebb_opencl_check(result, "CLBlast's size of scratch"));
    return call->scratch_bytes / size <= INT_MAX ? EBB_OK : EBB_ERROR_UNSUPPORTED;
}

/* CLBlast cannot forget one context alone. In the others it builds its programs again. */
static void clear_programs(void) {
    ebb_mutex_lock(&lock);
    clblast.CLBlastClearCache();
    ebb_mutex_unlock(&lock);
}

static ebb_status clblast_run(const ebb_queue *queue, void *handle, const ebb_blas_call *call) {
    (void)handle;
    ocl_queue native = queue->native;
    ebb_opencl_domain *domain = queue->domain;
    size_t size = BY_TYPE(SIZE); /* NOLINT(bugprone-branch-clone) */
    ocl_buffer scratch = call->scratch ? call->scratch->handle : NULL;
    ocl_event last = NULL; /* CLBlast gives the event of its last kernel only. */
#define GEMM(letter, T)                                                                       \
    clblast.CLBlast##letter##gemmWithTempBuffer(SHAPE, *(const T *)call->alpha, MATRIX(a),    \
                                                MATRIX(b), *(const T *)call->beta, MATRIX(c), \
                                                &native, &last, scratch)
    ebb_mutex_lock(&lock);
    domain->clear_blas = clear_programs;
    int result = BY_TYPE(GEMM);
    ebb_mutex_unlock(&lock);
    *ebb_opencl_begin_command(queue) = last;
    return ebb_opencl_check(ebb_opencl_end_command(queue, result), "CLBlast's gemm");
}

const ebb_blas ebb_opencl_blas = {
    .backend = &ebb_opencl_backend,
    .routines = 1 << EBB_BLAS_GEMM,
    .open = clblast_open,
    .measure = clblast_measure,
    .run = clblast_run,
};
