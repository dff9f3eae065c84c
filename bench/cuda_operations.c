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

/* Work on views of `a` and `b`, which is timed against a dense copy of one into the other. */
static ebb_array out, in;
static int axis;

IN_BATCHES(fill_view, ebb_fill(out, 0.1))
IN_BATCHES(copy_view, ebb_copy(out, in))
IN_BATCHES(add_view, ebb_add(out, out, in))
IN_BATCHES(sum_view, ebb_sum_into(out, in))
IN_BATCHES(sum_view_along, ebb_sum_along_into(out, in, axis))

/* `passes` says how often it moves each element of the view. */
static void compare_view(const char *label, void (*pass)(size_t), ebb_array view, double passes) {
    const contender pair[] = {{label, .pass = pass}, {"a dense copy", .pass = copy}};
    const double share = passes * (double)ebb_length(view) / (2.0 * (double)ebb_length(a));
    judge(share / first_over_second("10 operations on a view on cuda", pair, 0, "2^26 floats"),
          AT_LEAST, 0.8, "cuda, %s: bandwidth / copy bandwidth", label);
}

static ebb_array interior_of_cube(ebb_array all) {
    ebb_array cube = ebb_reshape(all, 256, 512, 512);
    for (int side = 0; side < 3; side++)
        cube = ebb_slice(cube, side, 1, cube.dims[side] - 1);
    return cube;
}

static void compare_maps_of_views(void) {
    out = interior_of_cube(b);
    in = interior_of_cube(a);
    compare_view("a fill of an interior", fill_view, out, 1);
    compare_view("a copy of an interior", copy_view, out, 2);
    compare_view("an addition of an interior", add_view, out, 3);
    out = b;
    in = ebb_transpose(a);
    compare_view("a transposing copy", copy_view, out, 2);
    compare_view("an addition of a transpose", add_view, out, 3);
    in = ebb_broadcast(ebb_select(a, 0, 0), b.dims[0], b.dims[1]);
    compare_view("add_bias", add_view, out, 2);
}

static void compare_sums_of_views(ebb_scope s) {
    static const struct {
        const char *label;
        int64_t columns;
        int axis;
    } cases[] = {{"sums of rows of 8192", 8192, 1},
                 {"sums of rows of 1024", 1024, 1},
                 {"sums of rows of 2", 2, 1},
                 {"sums of 8192 columns", 8192, 0},
                 {"sums of 4 columns", 4, 0}};
    out = ebb_acquire(s, EBB_F32);
    in = interior_of_cube(a);
    compare_view("a sum of an interior", sum_view, in, 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        axis = cases[i].axis;
        in = ebb_reshape(a, ebb_length(a) / cases[i].columns, cases[i].columns);
        out = ebb_acquire(s, EBB_F32, in.dims[1 - axis]);
        compare_view(cases[i].label, sum_view_along, in, 1 + 1.0 / (double)in.dims[axis]);
        require(ebb_item(ebb_select(out, 0, 0)) == (double)in.dims[axis], cases[i].label);
    }
}

static void compare_views_with_copy(void) {
    EBB_SCOPE_ON(s, ebb_local_pool("cuda"));
    a = ebb_ones(s, EBB_F32, 8192, 8192);
    b = ebb_ones(s, EBB_F32, 8192, 8192);
    compare_maps_of_views();
    compare_sums_of_views(s);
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
    compare_views_with_copy();
    compare_gemm(4096, "n = 4096");
    compare_gemv();
    bench_views_on("cuda");
}
