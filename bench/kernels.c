/* Kernels on the CPU, beside the same loops written by hand. One set of flags compiles both. */
#include "kernels.h"
#include "bench.h"

static trio arrays;

NOINLINE static void triad_loop(size_t n, double *restrict a, const double *restrict b,
                                const double *restrict c, double s) {
#pragma omp parallel for simd
    for (size_t i = 0; i < n; i++)
        a[i] = b[i] + s * c[i];
}

NOINLINE static void stencil_loop(size_t n, double *restrict out, const double *restrict u) {
#pragma omp parallel for
    for (size_t i = 1; i < n - 1; i++) {
#pragma omp simd
        for (size_t j = 1; j < n - 1; j++)
            out[i * n + j] = u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] +
                             u[i * n + j + 1] - 4 * u[i * n + j];
    }
}

static void triad_by_hand(size_t n) {
    triad_loop(n, arrays.a.data, arrays.b.data, arrays.c.data, 3);
}

static void triad_by_kernel(size_t n) {
    ebb_launch(triad, ((int64_t)n), arrays.a, arrays.b, arrays.c, 3);
}

static void stencil_by_hand(size_t n) {
    stencil_loop(n, arrays.a.data, arrays.b.data);
}

static void stencil_by_kernel(size_t n) {
    ebb_launch(stencil, ((int64_t)n - 2, (int64_t)n - 2), arrays.a, arrays.b);
}

static void tiny_by_kernel(size_t n) {
    ebb_launch(tiny, ((int64_t)n), arrays);
}

static result measure(void (*pass)(size_t), size_t n, int rank, double expected) {
    EBB_SCOPE(s);
    const int64_t dims[] = {(int64_t)n, (int64_t)n};
    arrays.a = ebb_ones_nd(s, EBB_F64, rank, dims);
    arrays.b = ebb_ones_nd(s, EBB_F64, rank, dims);
    arrays.c = ebb_ones_nd(s, EBB_F64, rank, dims);
    result taken = time_pass(pass, n);
    require(((double *)arrays.a.data)[rank == 1 ? n - 1 : n * n - n - 2] == expected, "the loop");
    return taken;
}

#define MEASURE(pass, rank, expected)            \
    static result measure_##pass(size_t n) {     \
        return measure(pass, n, rank, expected); \
    }

MEASURE(triad_by_hand, 1, 4)
MEASURE(triad_by_kernel, 1, 4)
MEASURE(stencil_by_hand, 2, 0)
MEASURE(stencil_by_kernel, 2, 0)
MEASURE(tiny_by_kernel, 1, 2)

void compare_with_hand(const race *event, size_t n, const char *label, double target) {
    result medians[4];
    run_race(event, n, label, medians);
    for (size_t i = 0; i < 2; i++)
        judge(medians[2 * i + 1].nanoseconds / medians[2 * i].nanoseconds, AT_LEAST, target,
              "%s, %s, %s: by hand / ours", event->title, label, i ? "2 threads" : "1 thread");
}

NOINLINE static void two_mallocs(size_t n) {
    void *a = malloc(n * sizeof(double));
    void *b = malloc(n * sizeof(double));
    USE(a, b, a);
    free(b);
    free(a);
}

static void compare_launch(void) {
    static const contender contenders[] = {
        {"ebb_launch", .measure = measure_tiny_by_kernel},
        {"two malloc and free pairs", .pass = two_mallocs},
        {"the same, with tcmalloc", two_mallocs, .preload = TCMALLOC}};
    static const race event = {"A kernel on a struct of three arrays", contenders, 3, .rounds = 21};
    result medians[3];
    run_race(&event, 1, "one element", medians);
    judge(medians[0].nanoseconds / medians[1].nanoseconds, AT_MOST, 1,
          "tiny launch: ours / two malloc and free pairs");
}

void bench_kernels(void) {
    static const contender triads[] = {ON_ONE_AND_TWO_THREADS(triad)};
    static const contender stencils[] = {ON_ONE_AND_TWO_THREADS(stencil)};
    static const race triad_race = {"Triad", triads, 4, .rounds = 21};
    static const race stencil_race = {"Stencil", stencils, 4, .rounds = 21};
    compare_launch();
    compare_with_hand(&triad_race, 1 << 14, "16 Ki elements", 0.95);
    compare_with_hand(&triad_race, 1 << 23, "8 Mi elements", 0.95);
    compare_with_hand(&stencil_race, 200, "200 x 200", 0.95);
    compare_with_hand(&stencil_race, 3000, "3000 x 3000", 0.95);
}
