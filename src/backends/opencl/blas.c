/* CLBlast, for gemm alone. Its dot allocates at each call, its gemv keeps a NaN that beta = 0
 * should drop, and it takes no scalar from the device. */
#include "backends/opencl/calls.h"
#include "backends/opencl/clblast.h"
#include "base/error.h"
#include "base/library.h"

#include <ebbpool/backend_blas.h>

extern const ebb_backend ebb_opencl_backend;

static ebb_clblast_api clblast;

static ebb_status clblast_open(const char **name) {
#define SYMBOL(type, function, ...) {#function, &clblast.function},
    static const ebb_symbol symbols[] = {EBB_CLBLAST_FUNCTIONS(SYMBOL){NULL, NULL}};
    static const char *const files[] = {"libclblast.so.1", "libclblast.so", "libclblast.dylib",
                                        NULL};
    *name = "CLBlast";
    return ebb_load_library(files, symbols, "Debian: libclblast1");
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

static ebb_status clblast_measure(const ebb_queue *queue, ebb_blas_call *call) {
    ocl_queue native = queue->native;
    size_t size = BY_TYPE(SIZE); /* NOLINT(bugprone-branch-clone) */
#define MEASURE(letter, T)                                                                    \
    clblast.CLBlast##letter##GemmTempBufferSize(SHAPE, PLACE(a), PLACE(b), PLACE(c), &native, \
                                                &call->scratch_bytes)
    return ebb_opencl_check(BY_TYPE(MEASURE), "CLBlast's size of scratch");
}

static ebb_status clblast_run(const ebb_queue *queue, void *handle, const ebb_blas_call *call) {
    (void)handle;
    ocl_queue native = queue->native;
    size_t size = BY_TYPE(SIZE); /* NOLINT(bugprone-branch-clone) */
    ocl_buffer scratch = call->scratch ? call->scratch->handle : NULL;
#define GEMM(letter, T)                                                                       \
    clblast.CLBlast##letter##gemmWithTempBuffer(SHAPE, *(const T *)call->alpha, MATRIX(a),    \
                                                MATRIX(b), *(const T *)call->beta, MATRIX(c), \
                                                &native, NULL, scratch)
    return ebb_opencl_check(BY_TYPE(GEMM), "CLBlast's gemm");
}

const ebb_blas ebb_opencl_blas = {
    .backend = &ebb_opencl_backend,
    .routines = 1 << EBB_BLAS_GEMM,
    .open = clblast_open,
    .measure = clblast_measure,
    .run = clblast_run,
};
