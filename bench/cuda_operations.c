/* The operations on CUDA, beside a copy and cuBLAS. */
#include "cuda_driver.h"

#define BATCH 10

static struct {
    int (*cublasCreate_v2)(void **);
    int (*cublasSetStream_v2)(void *, void *);
    int (*cublasSetWorkspace_v2)(void *, void *, size_t);
    int (*cublasSgemm_v2)(void *, int, int, int, int, int, const float *, void *, int, void *, int,
                          const float *, void *, int);
} cu;

static ebb_stream *stream;
static void *handle;
static ebb_array a, b, c;

#define IN_BATCHES(name, statement)                        \
    static void name(size_t n) {                           \
        (void)n;                                           \
        for (int i = 0; i < BATCH; i++)                    \
            (void)(statement);                             \
        require(ebb_stream_wait(stream) == EBB_OK, #name); \
    }

IN_BATCHES(sum, ebb_sum_into(c, a))
IN_BATCHES(add, ebb_add(b, a, b))
IN_BATCHES(gemv, ebb_gemv(c, 1, a, b, 0))
IN_BATCHES(copy, ebb_copy(b, a))
IN_BATCHES(our_gemm, ebb_matmul(c, a, b))
IN_BATCHES(direct_gemm, CALL(cublasSgemm_v2, handle, 0, 0, (int)n, (int)n, (int)n, &(float){1},
                             ebb_device_pointer(b), (int)n, ebb_device_pointer(a), (int)n,
                             &(float){0}, ebb_device_pointer(c), (int)n))

static double first_over_second(const char *title, const contender pair[2], size_t n,
                                const char *label) {
    result medians[2];
    run_race(&(race){title, pair, 2, .rounds = 15, .in_process = true}, n, label, medians);
    return medians[0].nanoseconds / medians[1].nanoseconds;
}

static void compare_with_copy(ebb_dtype dtype) {
    static const contender sums[] = {{"ebb_sum", .pass = sum}, {"a copy", .pass = copy}};
    static const contender adds[] = {{"ebb_add", .pass = add}, {"a copy", .pass = copy}};
    const char *type = ebb_dtype_name(dtype);
    EBB_SCOPE_ON(s, ebb_local_pool("cuda"));
    a = ebb_ones(s, dtype, 1 << 28);
    b = ebb_similar(s, a);
    c = ebb_acquire(s, EBB_F32);
    /* A sum moves one array, a copy two, and an addition three. */
    judge(0.5 / first_over_second("10 sums of 2^28 elements on cuda", sums, 0, type), AT_LEAST, 0.9,
          "cuda, %s: sum bandwidth / copy bandwidth", type);
    judge(1.5 / first_over_second("10 additions of 2^28 elements on cuda", adds, 0, type), AT_LEAST,
          0.9, "cuda, %s: add bandwidth / copy bandwidth", type);
    require(ebb_item(c) == 1 << 28, "the sum");
}

static result measure_gemv(size_t is_transposed) {
    const int64_t n = 8192;
    stream = ebb_local_stream("cuda");
    EBB_SCOPE_ON(s, ebb_local_pool("cuda"));
    a = ebb_ones(s, EBB_F32, n, n);
    a = is_transposed ? ebb_transpose(a) : a;
    b = ebb_ones(s, EBB_F32, n);
    c = ebb_similar(s, b);
    result taken = time_pass(gemv, 0);
    require(ebb_item(ebb_select(c, 0, n - 1)) == (double)n, "gemv");
    return taken;
}

/* A process reads EBB_BLAS once, so each sample has its own. */
static void compare_gemv(void) {
    static const contender pair[] = {
        {"our own kernel", .measure = measure_gemv, .setting = "EBB_BLAS=builtin"},
        {"cuBLAS", .measure = measure_gemv, .setting = "EBB_BLAS=vendor"}};
    for (size_t is_transposed = 0; is_transposed < 2; is_transposed++) {
        const char *label = is_transposed ? "8192 x 8192, transposed" : "8192 x 8192";
        result medians[2];
        run_race(&(race){"10 gemvs on cuda", pair, 2, .rounds = 1}, is_transposed, label, medians);
        judge(medians[0].nanoseconds / medians[1].nanoseconds, AT_MOST, 1.5,
              "cuda, gemv, %s: our kernel / cuBLAS", label);
    }
}

static void compare_gemm(size_t n, const char *label) {
    static const contender pair[] = {{"ebb_matmul", .pass = our_gemm},
                                     {"cublasSgemm", .pass = direct_gemm}};
    EBB_SCOPE_ON(s, ebb_local_pool("cuda"));
    CALL(cublasSetWorkspace_v2, handle, ebb_new(s, char, 32 * MIB), 32 * MIB);
    a = ebb_rand(s, EBB_F32, (int64_t)n, (int64_t)n);
    b = ebb_rand(s, EBB_F32, (int64_t)n, (int64_t)n);
    c = ebb_similar(s, a);
    judge(first_over_second("10 products on cuda", pair, n, label), AT_MOST, 1.02,
          "cuda, gemm, %s: ours / cuBLAS", label);
}

void bench_cuda_operations(void) {
    if (!has_device("cuda"))
        return;
    const char *cublas = toolkit_library("cublas");
#define LOAD_CUBLAS(function) load_function(&cu.function, cublas, #function)
    LOAD_CUBLAS(cublasCreate_v2);
    LOAD_CUBLAS(cublasSetStream_v2);
    LOAD_CUBLAS(cublasSetWorkspace_v2);
    LOAD_CUBLAS(cublasSgemm_v2);
    stream = ebb_local_stream("cuda");
    enter_cuda();
    CALL(cublasCreate_v2, &handle);
    CALL(cublasSetStream_v2, handle, ebb_stream_native(stream));
    compare_gemm(256, "n = 256");
    compare_with_copy(EBB_F32);
    compare_with_copy(EBB_F16);
    compare_gemm(4096, "n = 4096");
    compare_gemv();
    bench_views_on("cuda");
}
