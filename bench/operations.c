/* The operations on the CPU, beside OpenBLAS, native loops and NumPy. */
#include "bench.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define OPENBLAS "libopenblas.so.0"
#define ONE_THREAD "OMP_NUM_THREADS=1" /* OpenBLAS reads it too. */

static struct {
    double (*cblas_dsum)(int, const double *, int);
    double (*cblas_ddot)(int, const double *, int, const double *, int);
    void (*cblas_dcopy)(int, const double *, int, double *, int);
    void (*cblas_daxpy)(int, double, const double *, int, double *, int);
    void (*cblas_dgemm)(int, int, int, int, int, int, double, const double *, int, const double *,
                        int, double, double *, int);
} blas;

static ebb_array a, b, c, singles, total;

/* clang-format off */
#define PASSES(X)                                                                                  \
    X(our_fill,     1, ebb_fill(c, 0.1))                                                           \
    X(loop_fill,    1, native_fill(n, c.data, 0.1))                                                \
    X(our_copy,     1, ebb_copy(c, a))                                                             \
    X(loop_copy,    1, native_copy(n, c.data, a.data))                                             \
    X(blas_copy,    1, blas.cblas_dcopy((int)n, a.data, 1, c.data, 1))                             \
    X(our_flip,     2, ebb_copy(c, ebb_transpose(a)))                                              \
    X(loop_flip,    2, naive_transpose(n, c.data, a.data))                                        \
    X(our_convert,  1, ebb_convert(c, singles))                                                    \
    X(our_sum,      1, ebb_sum_into(total, a))                                                     \
    X(loop_sum,     1, *(double *)total.data = native_sum(n, a.data))                              \
    X(blas_sum,     1, *(double *)total.data = blas.cblas_dsum((int)n, a.data, 1))                 \
    X(our_dot,      1, ebb_dot_into(total, a, b))                                                  \
    X(loop_dot,     1, *(double *)total.data = native_dot(n, a.data, b.data))                      \
    X(blas_dot,     1, *(double *)total.data = blas.cblas_ddot((int)n, a.data, 1, b.data, 1))      \
    X(our_add,      1, ebb_add(c, a, b))                                                           \
    X(loop_add,     1, native_add(n, c.data, a.data, b.data))                                      \
    X(our_axpy,     1, ebb_axpy(c, 0.5, a))                                                        \
    X(loop_axpy,    1, native_axpy(n, c.data, 0.5, a.data))                                        \
    X(blas_axpy,    1, blas.cblas_daxpy((int)n, 0.5, a.data, 1, c.data, 1))                        \
    X(our_gemm,     2, ebb_matmul(c, a, b))                                                        \
    X(blas_gemm,    2, blas.cblas_dgemm(101, 111, 111, (int)n, (int)n, (int)n, 1, a.data, (int)n,  \
                                        b.data, (int)n, 0, c.data, (int)n))                        \
    X(our_uniform,  1, ebb_fill_rand(c))                                                           \
    X(our_normal,   1, ebb_fill_randn(c))
/* clang-format on */

static result measure(const char *name, void (*pass)(size_t), size_t n, int rank) {
    if (strncmp(name, "blas", 4) == 0) {
        if (!dlopen(OPENBLAS, RTLD_NOW))
            return (result){NAN, NAN};
#define LOAD_BLAS(function) load_function(&blas.function, OPENBLAS, #function)
        LOAD_BLAS(cblas_dsum);
        LOAD_BLAS(cblas_ddot);
        LOAD_BLAS(cblas_dcopy);
        LOAD_BLAS(cblas_daxpy);
        LOAD_BLAS(cblas_dgemm);
    }
    EBB_SCOPE(s);
    const int64_t dims[] = {(int64_t)n, (int64_t)n};
    a = ebb_ones_nd(s, EBB_F64, rank, dims);
    b = ebb_ones_nd(s, EBB_F64, rank, dims);
    c = ebb_zeros_nd(s, EBB_F64, rank, dims);
    singles = strstr(name, "convert") ? ebb_ones_nd(s, EBB_F32, rank, dims) : a;
    total = ebb_zeros(s, EBB_F64);
    result taken = time_pass(pass, n);
    require(ebb_item(total) == (double)n || ebb_item(ebb_nrm2(s, c)) > 0, name);
    return taken;
}

#define DEFINE(name, rank, statement)         \
    static void name(size_t n) {              \
        (void)n;                              \
        statement;                            \
    }                                         \
    static result measure_##name(size_t n) {  \
        return measure(#name, name, n, rank); \
    }

PASSES(DEFINE)

/* clang-format off */
#define OURS(name) {"ebbpool", .measure = measure_our_##name}
#define OURS_ALONE(name) {"ebbpool, one thread", .measure = measure_our_##name, .setting = ONE_THREAD}
#define LOOP(name) {"a native loop", .measure = measure_loop_##name}
#define BLAS(name) {"OpenBLAS", .measure = measure_blas_##name}
#define BLAS_ALONE(name) {"OpenBLAS, one thread", .measure = measure_blas_##name, .setting = ONE_THREAD}
/* clang-format on */
#define WITHOUT_BLAS(name) OURS(name), OURS_ALONE(name), LOOP(name)
#define WITH_BLAS(name) WITHOUT_BLAS(name), BLAS_ALONE(name), BLAS(name)

static void compare_vectors(size_t n, const char *label, double target) {
    static const contender fills[] = {WITHOUT_BLAS(fill)}, adds[] = {WITHOUT_BLAS(add)};
    static const contender copies[] = {WITH_BLAS(copy)}, axpys[] = {WITH_BLAS(axpy)};
    static const contender sums[] = {WITH_BLAS(sum)}, dots[] = {WITH_BLAS(dot)};
    static const race events[] = {
        {"fill", fills, 3, .rounds = 15}, {"copy", copies, 5, .rounds = 15},
        {"add", adds, 3, .rounds = 15},   {"axpy", axpys, 5, .rounds = 15},
        {"sum", sums, 5, .rounds = 15},   {"dot", dots, 5, .rounds = 15}};
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        const size_t last = events[i].count - 1;
        result medians[5];
        run_race(&events[i], n, label, medians);
        judge(best_time(medians, 2, last) / medians[0].nanoseconds, AT_LEAST, target,
              "%s, %s: best rival / ours", events[i].title, label);
        judge(best_time(medians, 2, last < 3 ? last : 3) / medians[1].nanoseconds, AT_LEAST, target,
              "%s, %s: best rival / ours, on one thread", events[i].title, label);
    }
}

static void compare_transposes(void) {
    static const contender contenders[] = {OURS_ALONE(flip), LOOP(flip)};
    result medians[2];
    run_race(&(race){"a transposing copy", contenders, 2, .rounds = 5}, 2048, "2048 x 2048",
             medians);
    judge(medians[1].nanoseconds / medians[0].nanoseconds, AT_LEAST, 3,
          "transposing copy: a naive loop / ours");
}

/* In one process, since they differ by less than processes do. */
static void compare_gemm(void) {
    static const contender contenders[] = {{"ebb_matmul", .measure = measure_our_gemm},
                                           {"OpenBLAS", .measure = measure_blas_gemm}};
    static const contender fallback[] = {
        {"our own kernel", .measure = measure_our_gemm, .setting = "EBB_BLAS=builtin"},
        {"OpenBLAS, one thread", .measure = measure_blas_gemm, .setting = ONE_THREAD}};
    result medians[2];
    run_race(&(race){"gemm without a vendor", fallback, 2, .rounds = 5}, 100, "n = 100", medians);
    run_race(&(race){"gemm without a vendor", fallback, 2, .rounds = 3}, 1000, "n = 1000", medians);
    run_race(&(race){"gemm", contenders, 2, .rounds = 5, .in_process = true}, 10, "n = 10",
             medians);
    run_race(&(race){"gemm", contenders, 2, .rounds = 5, .in_process = true}, 20, "n = 20",
             medians);
    run_race(&(race){"gemm", contenders, 2, .rounds = 31, .in_process = true}, 100, "n = 100",
             medians);
    judge(medians[0].nanoseconds / medians[1].nanoseconds, AT_MOST, 1.02,
          "gemm, n = 100: ours / the vendor's call");
}

static result measure_numpy(const char *method, size_t n) {
    char command[400];
    snprintf(command, sizeof command,
             "\"$BENCH_PYTHON\" -c 'import numpy, timeit; x = numpy.ones(%zu); f = "
             "numpy.random.default_rng().%s; print(timeit.timeit(lambda: f(out=x), number=100) * "
             "1e7)' 2>/dev/null",
             n, method);
    char line[64] = "";
    FILE *output = popen(command, "r");
    require(output, "popen");
    result taken = {fgets(line, sizeof line, output) ? strtod(line, NULL) : NAN, 0};
    pclose(output);
    return taken;
}

static result measure_numpy_uniform(size_t n) {
    return measure_numpy("random", n);
}

static result measure_numpy_normal(size_t n) {
    return measure_numpy("standard_normal", n);
}

static void compare_random(void) {
    static const contender uniform[] = {
        OURS_ALONE(uniform), {"NumPy's default generator", .measure = measure_numpy_uniform}};
    static const contender normal[] = {
        OURS_ALONE(normal), {"NumPy's default generator", .measure = measure_numpy_normal}};
    static const race events[] = {{"uniform f64", uniform, 2, .rounds = 9},
                                  {"normal f64", normal, 2, .rounds = 9}};
    for (size_t i = 0; i < 2; i++) {
        result medians[2];
        run_race(&events[i], 100000, "100,000 elements", medians);
        judge(medians[1].nanoseconds / medians[0].nanoseconds, AT_LEAST, 2, "%s: NumPy / ours",
              events[i].title);
    }
}

void bench_operations(void) {
    compare_vectors(1 << 10, "1 Ki elements", 0.85);
    compare_vectors(1 << 15, "32 Ki elements", 0.95);
    compare_vectors(1 << 23, "8 Mi elements", 0.95);
    compare_transposes();
}

/* Each operation at the least size at which it takes a second thread, and at a large one. */
void bench_threads(void) {
#define ONE_AND_TWO(name)                                                                         \
    {                                                                                             \
        OURS_ALONE(name), {                                                                       \
            "ebbpool, two threads", .measure = measure_our_##name, .setting = "OMP_NUM_THREADS=2" \
        }                                                                                         \
    }
    static const struct {
        const char *title;
        contender pair[2];
        size_t least;
        double target;
    } events[] = {{"uniform f64", ONE_AND_TWO(uniform), 1 << 15, 1.6},
                  {"convert", ONE_AND_TWO(convert), 1 << 17, 1.6},
                  {"fill", ONE_AND_TWO(fill), 1 << 18, 1},
                  {"add", ONE_AND_TWO(add), 1 << 18, 1},
                  {"sum", ONE_AND_TWO(sum), 1 << 18, 1}};
    for (size_t i = 0; i < 2 * COUNT_OF(events); i++) {
        const size_t n = i % 2 ? 1 << 21 : events[i / 2].least;
        char label[40];
        result medians[2];
        snprintf(label, sizeof label, "%zu Ki elements", n / KIB);
        run_race(&(race){events[i / 2].title, events[i / 2].pair, 2, .rounds = 11}, n, label,
                 medians);
        judge(medians[0].nanoseconds / medians[1].nanoseconds, AT_LEAST,
              i % 2 ? events[i / 2].target : 1, "%s, %s: one thread / two", events[i / 2].title,
              label);
    }
}

void bench_gemm_and_random(void) {
    compare_gemm();
    compare_random();
}
