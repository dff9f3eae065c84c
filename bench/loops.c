/* Numerical loops over temporaries, where page faults and placement are the cost. */
#include "bench.h"

#include <stdlib.h>

NOINLINE static void fill_add_sum(size_t n, double *restrict a, double *restrict b,
                                  double *restrict c) {
    for (size_t i = 0; i < n; i++)
        a[i] = 1;
    for (size_t i = 0; i < n; i++)
        b[i] = 2;
    USE(a, b, c);
    for (size_t i = 0; i < n; i++)
        c[i] = a[i] + b[i];
    USE(a, b, c);
    double sums[8] = {0};
    for (size_t i = 0; i + 8 <= n; i += 8)
        for (size_t lane = 0; lane < 8; lane++)
            sums[lane] += c[i + lane];
    double sum = 0;
    for (size_t lane = 0; lane < 8; lane++)
        sum += sums[lane];
    require(sum == 3 * (double)n, "the sum");
}

static void large_with_scope(size_t bytes) {
    size_t n = bytes / sizeof(double);
    EBB_SCOPE(s);
    double *a = ebb_new(s, double, n);
    double *b = ebb_new(s, double, n);
    fill_add_sum(n, a, b, ebb_new(s, double, n));
}

static void large_with_malloc(size_t bytes) {
    double *a = malloc(bytes);
    double *b = malloc(bytes);
    double *c = malloc(bytes);
    fill_add_sum(bytes / sizeof(double), a, b, c);
    free(c);
    free(b);
    free(a);
}

static void large_with_cache(size_t bytes) {
    double *a = ebb_global_malloc(bytes);
    double *b = ebb_global_malloc(bytes);
    double *c = ebb_global_malloc(bytes);
    fill_add_sum(bytes / sizeof(double), a, b, c);
    ebb_global_free(c);
    ebb_global_free(b);
    ebb_global_free(a);
}

/* Until ebbpool has moved the memory into huge pages, which takes fewer passes if they are slow. */
static result time_warm(void (*pass)(size_t), size_t bytes) {
    for (int i = 0; i < (bytes > 64 * MIB ? 6 : 24); i++)
        pass(bytes);
    return time_pass(pass, bytes);
}

static result warm_scope(size_t bytes) {
    return time_warm(large_with_scope, bytes);
}

static result warm_cache(size_t bytes) {
    return time_warm(large_with_cache, bytes);
}

static result warm_malloc(size_t bytes) {
    return time_warm(large_with_malloc, bytes);
}

static void compare_large(size_t bytes, const char *label) {
    enum {
        FIRST_RIVAL = 3
    };
    static const contender contenders[] = {
        {"ebb_new", .measure = warm_scope},
        {"ebb_global_malloc", .measure = warm_cache},
        {"ebb_new, no huge pages", .measure = warm_scope, .setting = "EBB_HUGE_PAGES=never"},
        [FIRST_RIVAL] = {"tcmalloc, never releasing", .measure = warm_malloc, .preload = TCMALLOC,
                         .setting = "TCMALLOC_RELEASE_RATE=0"},
        {"mimalloc, never decommitting", .measure = warm_malloc, .preload = MIMALLOC,
         .setting = "MIMALLOC_ALLOW_DECOMMIT=0"},
        {"jemalloc, never purging, huge pages", .measure = warm_malloc, .preload = JEMALLOC,
         .setting = "MALLOC_CONF=dirty_decay_ms:-1,oversize_threshold:0,thp:always"},
        {"glibc malloc, trimming off", .measure = warm_malloc, .setting = GLIBC_KEEPS},
        {"glibc malloc, trimming off, huge pages", .measure = warm_malloc,
         .setting = GLIBC_KEEPS ":glibc.malloc.hugetlb=1"},
        {"system malloc", .pass = large_with_malloc},
    };
    race event = {"Fill, add and sum over three temporaries", contenders, COUNT_OF(contenders),
                  .rounds = bytes > 64 * MIB ? 5 : 21};
    result medians[COUNT_OF(contenders)];
    run_race(&event, bytes, label, medians);
    double best = best_time(medians, FIRST_RIVAL, COUNT_OF(contenders) - 1);
    for (size_t i = 0; i < 2; i++) {
        const char *name = contenders[i].name;
        judge(medians[i].nanoseconds / best, AT_MOST, 1.05, "%s, %s: ours / best allocator", name,
              label);
        judge(medians[i].page_faults, AT_MOST, 0, "%s, %s: page faults once warm", name, label);
    }
}

/* Sixteen passes in a new process, so with the first touch and any move into huge pages. */
static result from_cold(void (*pass)(size_t), size_t bytes) {
    return time_passes(pass, bytes, 16);
}

static result cold_scope(size_t bytes) {
    return from_cold(large_with_scope, bytes);
}

static result cold_malloc(size_t bytes) {
    return from_cold(large_with_malloc, bytes);
}

static void compare_cold(void) {
    static const contender contenders[] = {
        {"ebb_new", .measure = cold_scope},
        {"ebb_new, huge pages always", .measure = cold_scope, .setting = "EBB_HUGE_PAGES=always"},
        {"ebb_new, no huge pages", .measure = cold_scope, .setting = "EBB_HUGE_PAGES=never"},
        {"glibc malloc, trimming off", .measure = cold_malloc, .setting = GLIBC_KEEPS},
    };
    race event = {"The same, for the first 16 passes", contenders, COUNT_OF(contenders),
                  .rounds = 11};
    result medians[COUNT_OF(contenders)];
    run_race(&event, 16 * MIB, "16 MiB", medians);
}

enum {
    ARRAYS = 16
};

NOINLINE static void sum_arrays(size_t n, double *const x[ARRAYS]) {
    double *restrict sum = x[0];
    for (size_t i = 0; i < n; i++) {
        double total = 0;
#pragma GCC unroll 16
        for (int k = 1; k < ARRAYS; k++)
            total += x[k][i];
        sum[i] = total;
    }
}

static double *arrays[ARRAYS];

static void sum_all(size_t n) {
    sum_arrays(n, arrays);
}

NOINLINE static void add_two(size_t n) {
    double *restrict sum = arrays[0];
    for (size_t i = 0; i < n; i++)
        sum[i] = arrays[1][i] + arrays[2][i];
}

#define FROM_A_SCOPE SIZE_MAX

/* The gap between the arrays is in cache lines. */
static result measure_placed(void (*pass)(size_t), size_t n, size_t gap) {
    EBB_SCOPE(s);
    const size_t distance = gap == FROM_A_SCOPE ? 0 : n + 8 * gap;
    double *slab = ebb_new(s, double, (ARRAYS * distance));
    for (size_t k = 0; k < ARRAYS; k++) {
        arrays[k] = gap == FROM_A_SCOPE ? ebb_new(s, double, n) : slab + k * distance;
        for (size_t i = 0; i < n; i++)
            arrays[k][i] = 1;
    }
    result taken = time_pass(pass, n);
    require(arrays[0][n - 1] == (pass == sum_all ? ARRAYS - 1 : 2), "the sum");
    return taken;
}

#define PLACED(name, pass, gap)              \
    static result name(size_t n) {           \
        return measure_placed(pass, n, gap); \
    }
PLACED(sum_from_scope, sum_all, FROM_A_SCOPE)
PLACED(sum_end_to_end, sum_all, 0)
PLACED(add_from_scope, add_two, FROM_A_SCOPE)
PLACED(add_3_apart, add_two, 3)
PLACED(add_17_apart, add_two, 17)

static void compare_placement(void) {
    static const contender sums[] = {{"from a scope", .measure = sum_from_scope},
                                     {"laid end to end", .measure = sum_end_to_end}};
    static const contender adds[] = {{"from a scope", .measure = add_from_scope},
                                     {"3 cache lines apart", .measure = add_3_apart},
                                     {"17 cache lines apart", .measure = add_17_apart}};
    result medians[3];
    run_race(&(race){"A loop over 16 arrays", sums, 2, .rounds = 21}, 16 * KIB / sizeof(double),
             "16 KiB each", medians);
    judge(medians[1].nanoseconds / medians[0].nanoseconds, AT_LEAST, 1.5,
          "16 arrays of 16 KiB: end to end / ours");
    run_race(&(race){"A loop over 3 arrays", adds, 3, .rounds = 21}, 256 * KIB / sizeof(double),
             "256 KiB each", medians);
    judge(best_time(medians, 1, 2) / medians[0].nanoseconds, AT_LEAST, 0.97,
          "3 arrays of 256 KiB: the best other gap / ours");
}

void bench_loops(void) {
    compare_placement();
    compare_large(MIB, "1 MiB");
    compare_large(16 * MIB, "16 MiB");
    compare_large(256 * MIB, "256 MiB");
    compare_cold();
}
