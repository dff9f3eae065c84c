/* Sparse products on CUDA, beside cuSPARSE, which may first analyse each matrix. */
#include <ebbpool/kernel.h>

#include "cuda_driver.h"
#include "sparse.h"

#ifndef CUSPARSE_LIBRARY

void bench_cuda_sparse(void) {
    puts("\nNot run: cuSPARSE, which needs a toolkit that has cusparseSpMV_preprocess");
}

#else

#include <cusparse.h>

#define BATCH 10

/* The library is opened at run time, so that the other benchmarks start without it. */
/* clang-format off */
#define EACH_FUNCTION(X)                                                             \
    X(cusparseCreate) X(cusparseSetStream) X(cusparseCreateCsr) X(cusparseCreateBsr) \
    X(cusparseCreateDnVec) X(cusparseCreateDnMat)                                    \
    X(cusparseSpMV_bufferSize) X(cusparseSpMV_preprocess) X(cusparseSpMV)            \
    X(cusparseSpMM_bufferSize) X(cusparseSpMM_preprocess) X(cusparseSpMM)            \
    X(cusparseDestroySpMat) X(cusparseDestroyDnVec) X(cusparseDestroyDnMat)
/* clang-format on */
#define DECLARE(function) __typeof__(function) *function; /* NOLINT(bugprone-macro-parentheses) */
#define LOAD_CUSPARSE(function) load_function(&cu.function, CUSPARSE_LIBRARY, #function);

static struct { EACH_FUNCTION(DECLARE) } cu;

static ebb_stream *stream;
static sparse_work work;
static const float one = 1, zero = 0;

static struct {
    cusparseHandle_t handle;
    cusparseSpMatDescr_t a;
    cusparseDnVecDescr_t x, y;
    cusparseDnMatDescr_t b, c;
    void *scratch;
} rival;

/* Gives the status of a step of SpMV or of SpMM, whichever the work is. */
#define STEP(suffix, last)                                                                         \
    (work.out.dims[1] == 1                                                                         \
         ? cu.cusparseSpMV##suffix(rival.handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, rival.a,  \
                                   rival.x, &zero, rival.y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, \
                                   last)                                                           \
         : cu.cusparseSpMM##suffix(rival.handle, CUSPARSE_OPERATION_NON_TRANSPOSE,                 \
                                   CUSPARSE_OPERATION_NON_TRANSPOSE, &one, rival.a, rival.b,       \
                                   &zero, rival.c, CUDA_R_32F, matrix_algorithm(), last))

/* The second algorithm is meant for dense matrices in row-major order. */
static cusparseSpMMAlg_t matrix_algorithm(void) {
    return work.a.values.rank == 1 ? CUSPARSE_SPMM_CSR_ALG2 : CUSPARSE_SPMM_ALG_DEFAULT;
}

static void multiply_batch(size_t n) {
    (void)n;
    for (int i = 0; i < BATCH; i++)
        ebb_spmm(work.out, 1, work.a, work.dense, 0);
    require(ebb_stream_wait(stream) == EBB_OK, "ebb_spmm");
}

static void multiply_batch_by_cusparse(size_t n) {
    (void)n;
    for (int i = 0; i < BATCH; i++)
        require(STEP(, rival.scratch) == CUSPARSE_STATUS_SUCCESS, "cuSPARSE's product");
    require(ebb_stream_wait(stream) == EBB_OK, "cuSPARSE's product");
}

static void describe_operands(void) {
    const int64_t rows = work.a.row_starts.dims[0] - 1, entries = work.a.columns.dims[0];
    const int64_t length = work.out.dims[0], n = work.out.dims[1], side = length / rows;
    void *starts = ebb_device_pointer(work.a.row_starts),
         *columns = ebb_device_pointer(work.a.columns);
    void *values = ebb_device_pointer(work.a.values);
    void *dense = ebb_device_pointer(work.dense), *out = ebb_device_pointer(work.out);
    if (side == 1)
        CALL(cusparseCreateCsr, &rival.a, rows, rows, entries, starts, columns, values,
             CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    else
        CALL(cusparseCreateBsr, &rival.a, rows, rows, entries, side, side, starts, columns, values,
             CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F,
             CUSPARSE_ORDER_ROW);
    CALL(cusparseCreateDnVec, &rival.x, length, dense, CUDA_R_32F);
    CALL(cusparseCreateDnVec, &rival.y, length, out, CUDA_R_32F);
    CALL(cusparseCreateDnMat, &rival.b, length, n, n, dense, CUDA_R_32F, CUSPARSE_ORDER_ROW);
    CALL(cusparseCreateDnMat, &rival.c, length, n, n, out, CUDA_R_32F, CUSPARSE_ORDER_ROW);
}

static void forget_operands(void) {
    CALL(cusparseDestroySpMat, rival.a);
    CALL(cusparseDestroyDnVec, rival.x);
    CALL(cusparseDestroyDnVec, rival.y);
    CALL(cusparseDestroyDnMat, rival.b);
    CALL(cusparseDestroyDnMat, rival.c);
}

/* Some versions refuse BSR times a vector, or have no analysis for a product. */
static bool try_cusparse(ebb_scope s) {
    size_t bytes;
    if (STEP(_bufferSize, &bytes) != CUSPARSE_STATUS_SUCCESS)
        return false;
    rival.scratch = ebb_new(s, char, bytes);
    (void)STEP(_preprocess, rival.scratch);
    return STEP(, rival.scratch) == CUSPARSE_STATUS_SUCCESS;
}

static void race_product(ebb_scope s, const char *label) {
    static const contender pair[] = {{"ebb_spmm", .pass = multiply_batch},
                                     {"cuSPARSE", .pass = multiply_batch_by_cusparse}};
    const ebb_array ours = ebb_similar(s, work.out);
    ebb_spmm(ours, 1, work.a, work.dense, 0);
    require(largest_error(s, work.out, ours) < 1e-3, label);
    result medians[2];
    run_race(&(race){"10 sparse products on cuda", pair, 2, .rounds = 5, .in_process = true}, 0,
             label, medians);
    judge(medians[1].nanoseconds / medians[0].nanoseconds, AT_LEAST, 0.9,
          "cuda, %s: cuSPARSE / ours", label);
}

static void compare(pattern_kind kind, int64_t rows, int64_t side, int64_t columns) {
    char label[100];
    snprintf(label, sizeof label, "%s, blocks of %dx%d, times %d", pattern_names[kind], (int)side,
             (int)side, (int)columns);
    EBB_SCOPE(host);
    const ebb_sparse on_host = make_sparse(host, kind, rows, side, EBB_F32);
    EBB_SCOPE_ON(s, ebb_local_pool("cuda"));
    work.a = ebb_adapt(s, ebb_sparse, &on_host);
    work.dense = ebb_rand(s, EBB_F32, work.a.column_count, columns);
    work.out = ebb_zeros(s, EBB_F32, work.a.column_count, columns);
    describe_operands();
    if (try_cusparse(s))
        race_product(s, label);
    else
        printf("\nNot run: %s, which this cuSPARSE refuses\n", label);
    forget_operands();
}

void bench_cuda_sparse(void) {
    if (!has_device("cuda"))
        return;
    EACH_FUNCTION(LOAD_CUSPARSE)
    stream = ebb_local_stream("cuda");
    enter_cuda();
    CALL(cusparseCreate, &rival.handle);
    CALL(cusparseSetStream, rival.handle, ebb_stream_native(stream));
    for (pattern_kind kind = STENCIL_3D; kind <= POWER_LAW; kind++)
        compare(kind, 2000000, 1, 1);
    compare(MESH, 500000, 1, 32);
    compare(MESH, 200000, 4, 1);
    compare(MESH, 200000, 4, 8);
    compare(MESH, 50000, 8, 64);
}

#endif
