/* The two examples in the manual of AdaptiveArrayPools.jl, on n x n matrices and one thread. */
#include "bench.h"

#include <ebbpool/kernel.h>

#define ONE_THREAD "OMP_NUM_THREADS=1"

static double answer;

static void keep_answer(const double *values) {
    answer = values ? *values : 0;
}

static void add_by_operations(size_t n) {
    EBB_SCOPE(s);
    ebb_array a = ebb_acquire(s, EBB_F64, (int64_t)n, (int64_t)n);
    ebb_array b = ebb_acquire(s, EBB_F64, (int64_t)n, (int64_t)n);
    ebb_array c = ebb_acquire(s, EBB_F64, (int64_t)n, (int64_t)n);
    ebb_fill(a, 1);
    ebb_fill(b, 2);
    ebb_add(c, a, b);
    answer = ebb_item(ebb_sum(s, c));
}

/* It writes all three arrays, as the loops do. */
EBB_REDUCTION(fill_add_and_sum, (i), double, EBB_SUM, EBB_ARRAY(double, 1) a,
              EBB_ARRAY(double, 1) b, EBB_ARRAY(double, 1) c) {
    ebb_at(a, i) = 1;
    ebb_at(b, i) = 2;
    return ebb_at(c, i) = ebb_at(a, i) + ebb_at(b, i);
}

static void add_by_one_kernel(size_t n) {
    const int64_t length = (int64_t)(n * n);
    EBB_SCOPE(s);
    ebb_array a = ebb_acquire(s, EBB_F64, length);
    ebb_array b = ebb_acquire(s, EBB_F64, length);
    ebb_array c = ebb_acquire(s, EBB_F64, length);
    keep_answer(ebb_reduce(s, fill_add_and_sum, (length), a, b, c).data);
}

/* With nothing to read the temporaries later, a kernel needs none. */
EBB_REDUCTION(add_and_sum, (i), double, EBB_SUM, double a, double b) {
    (void)i;
    return a + b;
}

static void add_without_temporaries(size_t n) {
    static volatile double one = 1, two = 2;
    EBB_SCOPE(s);
    keep_answer(ebb_reduce(s, add_and_sum, ((int64_t)(n * n)), one, two).data);
}

static void add_by_loops(size_t n) {
    static _Alignas(64) double a[10024], b[10024], c[10024];
    answer = native_fill_add_and_sum(n * n, a, b, c);
}

static void multiply_by_operations(size_t n) {
    EBB_SCOPE(s);
    ebb_array a = ebb_rand(s, EBB_F64, (int64_t)n, (int64_t)n);
    ebb_array b = ebb_rand(s, EBB_F64, (int64_t)n, (int64_t)n);
    ebb_array c = ebb_acquire(s, EBB_F64, (int64_t)n, (int64_t)n);
    ebb_matmul(c, a, b);
    answer = ebb_item(ebb_sum(s, c));
}

static void compare_sums(size_t n, const char *label, double target) {
    static const contender contenders[] = {
        {"native loops", .pass = add_by_loops},
        {"ebbpool's operations", add_by_operations, .setting = ONE_THREAD},
        {"one reduction kernel that writes all three", add_by_one_kernel, .setting = ONE_THREAD},
        {"one reduction kernel, with no temporary", add_without_temporaries,
         .setting = ONE_THREAD}};
    result medians[COUNT_OF(contenders)];
    for (size_t i = 0; i < COUNT_OF(contenders); i++) {
        answer = 0;
        contenders[i].pass(n);
        require(answer == (double)(3 * n * n), contenders[i].name);
    }
    run_race(&(race){"fill, fill, add, sum", contenders, COUNT_OF(contenders), .rounds = 21}, n,
             label, medians);
    const double loops = medians[0].nanoseconds;
    judge(medians[1].nanoseconds / loops, AT_MOST, target,
          "fill, fill, add, sum, %s: operations / loops", label);
    judge(medians[3].nanoseconds / loops, AT_MOST, 1,
          "fill, fill, add, sum, %s: one kernel, no temporary / loops", label);
}

static void time_product(size_t n, const char *label) {
    static const contender ours = {"ebbpool's operations", multiply_by_operations,
                                   .setting = ONE_THREAD};
    result median;
    run_race(&(race){"rand, rand, matmul, sum", &ours, 1, .rounds = 15}, n, label, &median);
}

void bench_small_programs(void) {
    compare_sums(10, "10 x 10", 4);
    compare_sums(100, "100 x 100", 1.05);
    time_product(10, "10 x 10");
    time_product(100, "100 x 100");
}
