/* An optimised CBLAS. The reference one is not looked for, since our own kernels are faster.
 * It gets no dot, whose bits would depend on the number of its threads. */
#include "backends/backend_blas.h"
#include "backends/cpu/cblas.h"
#include "base/error.h"
#include "base/library.h"
#include "base/text.h"
#include "os/system.h"

#include <stdatomic.h>

/* OpenBLAS maps a buffer of 128 MiB for each of its threads and each caller, and tries again for
 * ever if the system refuses. This is that, with room for its code and for malloc's own arena. */
#define BYTES_PER_THREAD (192 * EBB_MIB)

/* A call with fewer multiplications takes about as long as asking how much memory is left. */
#define LONG_CALL (1 << 18)

extern const ebb_backend ebb_cpu_backend;

static ebb_cblas_api cblas;
static atomic_bool memory_is_limited; /* When it was last asked. */

/* Fails unless the library can start its threads, and serve that many callers at once. */
static ebb_status check_room(size_t callers) {
    size_t room = ebb_os_room_under_limits();
    if (room == SIZE_MAX) {
        if (memory_is_limited)
            memory_is_limited = false;
        return EBB_OK;
    }
    memory_is_limited = true;
    size_t threads = ebb_os_processor_count() + callers;
    size_t needed = threads * (BYTES_PER_THREAD + ebb_os_thread_stack_size());
    if (room >= needed)
        return EBB_OK;
    return ebb_fail(EBB_ERROR_UNSUPPORTED, "a vendor's may map %s, and ulimit -v or -d leaves %s",
                    ebb_bytes_text(needed).chars, ebb_bytes_text(room).chars);
}

static ebb_status cblas_open(const char **name) {
    EBB_TRY(check_room(1));
#define SYMBOL(type, function, ...) {#function, &cblas.function},
    static const ebb_symbol symbols[] = {EBB_CBLAS_FUNCTIONS(SYMBOL){NULL, NULL}};
    static const char *const choices[][3] = {EBB_CBLAS_LIBRARIES};
    ebb_status status = EBB_ERROR_UNAVAILABLE;
    for (size_t i = 0; status != EBB_OK && i < sizeof choices / sizeof *choices; i++) {
        *name = choices[i][0];
        status = ebb_load_library(&choices[i][1], symbols, EBB_CBLAS_ADVICE);
    }
    return status;
}

static unsigned op(ebb_blas_operand matrix) {
    return matrix.transposed ? EBB_CblasTrans : EBB_CblasNoTrans;
}

#define OPERAND(name) ebb_blas_address(&call->name), call->name.stride
#define GEMM(function, alpha, beta)                                                               \
    cblas.function(EBB_CblasColMajor, op(call->a), op(call->b), call->m, call->n, call->k, alpha, \
                   OPERAND(a), OPERAND(b), beta, OPERAND(c))

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
#define RUN_REAL(letter, T)                                                                      \
    static void run_##T(const ebb_blas_call *call) {                                             \
        const T *alpha = call->alpha;                                                            \
        const T *beta = call->beta;                                                              \
        if (call->routine == EBB_BLAS_GEMV)                                                      \
            cblas.cblas_##letter##gemv(EBB_CblasColMajor, op(call->a), call->m, call->n, *alpha, \
                                       OPERAND(a), OPERAND(b), *beta, OPERAND(c));               \
        else                                                                                     \
            GEMM(cblas_##letter##gemm, *alpha, *beta);                                           \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

RUN_REAL(s, float)
RUN_REAL(d, double)

static void compute(const ebb_blas_call *call) {
    if (call->dtype == EBB_F32)
        run_float(call);
    else if (call->dtype == EBB_F64)
        run_double(call);
    else if (call->dtype == EBB_C64)
        GEMM(cblas_cgemm, call->alpha, call->beta);
    else
        GEMM(cblas_zgemm, call->alpha, call->beta);
}

static ebb_status compute_if_room(const ebb_blas_call *call) {
    static atomic_size_t callers;
    ebb_status status = check_room(++callers);
    if (status == EBB_OK)
        compute(call);
    callers--;
    return status;
}

static ebb_status cblas_run(const ebb_queue *queue, void *handle, const ebb_blas_call *call) {
    (void)queue, (void)handle;
    double multiplications = (double)call->m * call->n * (call->k ? call->k : 1);
    if (multiplications >= LONG_CALL)
        return compute_if_room(call);
    if (memory_is_limited)
        return EBB_ERROR_UNSUPPORTED;
    compute(call);
    return EBB_OK;
}

const ebb_blas ebb_cpu_blas = {
    .backend = &ebb_cpu_backend,
    .routines = 1 << EBB_BLAS_GEMV | 1 << EBB_BLAS_GEMM,
    .open = cblas_open,
    .run = cblas_run,
};
