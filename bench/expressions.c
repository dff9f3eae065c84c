/* Expressions on the CPU, from a file that is built at plain -O2, beside NumPy, numexpr and one C
 * loop. EXPRESSIONS=word leaves out the rows whose labels lack that word. */
#include "expressions.h"
#include "bench.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#define ROUNDS 9
#define SAMPLE_NANOSECONDS 3e6
#define OUT_OF_CACHE (8 * MIB)

typedef enum {
    TRIAD,
    MAP,
    STENCIL,
    SUM,
    MATHS
} kind;

static ebb_array a, b, c, d, out;
static const double k = 0.75;
static double first_result;

#define UNWRAP(...) __VA_ARGS__
#define TEXT_OF(text, ...) text
#define DEFINE_PASS(name, kind, call, statement)                                   \
    static void name##_pass(size_t n) {                                            \
        EBB_SCOPE(s);                                                              \
        const ebb_array value = EVALUATE(s, UNWRAP call);                          \
        if (n == 0)                                                                \
            first_result = ebb_item(value.rank ? ebb_select(value, 0, 0) : value); \
    }
#define EVALUATE(...) ebb_eval(__VA_ARGS__)
EACH_FORMULA(DEFINE_PASS)

typedef struct {
    const char *name;
    kind kind;
    const char *text;
    void (*pass)(size_t n);
    plain_loop *const (*loops)[2];
} formula;

#define LIST(name, kind, call, statement) {#name, kind, TEXT_OF call, name##_pass, name##_loops},
static const formula formulas[] = {EACH_FORMULA(LIST)};

static plain_loop *loop;
static double loop_total;

static void loop_pass(size_t n) {
    loop_total = loop(n, out.data, (void *[]){a.data, b.data, c.data, d.data}, k);
}

static double sample(void (*pass)(size_t), size_t n) {
    pass(n);
    const double once = time_passes(pass, n, 2).nanoseconds;
    return time_passes(pass, n, 1 + (long)(SAMPLE_NANOSECONDS / once)).nanoseconds;
}

static coprocess python;

static double best_of_python(const formula *timed, size_t n, int threads) {
    if (!python.input)
        return NAN;
    char line[100], *rest;
    fprintf(python.input, "float%d %zu %d %g %s\n", a.dtype == EBB_F32 ? 32 : 64, n, threads, k,
            timed->text);
    fflush(python.input);
    require(fgets(line, sizeof line, python.output), "NumPy and numexpr");
    const double numpy = strtod(line, &rest);
    return fmin(numpy, strtod(rest, NULL));
}

/* On two threads, the loop may also stay on one. */
static double best_of_loops(const formula *timed, size_t n, int threads) {
    double best = INFINITY;
    for (int is_shared = 0; is_shared < threads; is_shared++) {
        loop = timed->loops[a.dtype == EBB_F64][is_shared];
        best = fmin(best, sample(loop_pass, timed->kind == STENCIL ? n - 2 : n));
    }
    return best;
}

static int by_value(const void *first, const void *second) {
    return (*(const double *)first > *(const double *)second) -
           (*(const double *)first < *(const double *)second);
}

static double median(double values[ROUNDS]) {
    qsort(values, ROUNDS, sizeof *values, by_value);
    return values[ROUNDS / 2];
}

typedef struct {
    double logarithms, least;
    int count;
} summary;

static void note(summary *of, double ratio) {
    of->least = of->count++ == 0 ? ratio : fmin(of->least, ratio);
    of->logarithms += log(ratio);
}

static double mean_of(summary of) {
    return exp(of.logarithms / of.count);
}

typedef struct {
    summary python, in_cache, out_of_cache, triad, maths;
} summaries;

static bool is_wanted(const char *label) {
    const char *wanted = getenv("EXPRESSIONS");
    return !wanted || strstr(label, wanted);
}

static void race_formula(const formula *timed, size_t n, int threads, summaries *all) {
    char label[100];
    snprintf(label, sizeof label, "%s %s %zu on %d", timed->name, ebb_dtype_name(a.dtype), n,
             threads);
    if (!is_wanted(label))
        return;
    double ours[ROUNDS], of_loop[ROUNDS], of_python[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        ours[round] = sample(timed->pass, n);
        of_loop[round] = best_of_loops(timed, n, threads) / ours[round];
        of_python[round] = best_of_python(timed, n, threads) / ours[round];
    }
    timed->pass(0);
    const double expected = timed->kind == SUM ? loop_total : ebb_item(ebb_select(out, 0, 0));
    require(fabs(first_result - expected) <=
                (timed->kind == SUM ? 0.02 : 1e-5) * (1 + fabs(expected)),
            label);
    const double loop_ratio = median(of_loop), python_ratio = median(of_python);
    printf("  %-32s %12.0f %8.2f %8.2f\n", label, median(ours), loop_ratio, python_ratio);
    if (timed->kind != TRIAD)
        note(&all->python, python_ratio);
    if (timed->kind == TRIAD && n == OUT_OF_CACHE)
        note(&all->triad, loop_ratio);
    else if (timed->kind == MATHS && n < OUT_OF_CACHE)
        note(&all->maths, loop_ratio);
    else if (timed->kind != TRIAD && timed->kind != MATHS)
        note(n < OUT_OF_CACHE ? &all->in_cache : &all->out_of_cache, loop_ratio);
}

static void make_arrays(ebb_scope s, ebb_dtype dtype, size_t n) {
    ebb_array *const all[] = {&a, &b, &c, &d, &out};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        *all[i] = ebb_acquire(s, dtype, (int64_t)n);
        ebb_fill_rand(*all[i]);
        ebb_assign("$1 += 1", *all[i]);
    }
}

static void race_formulas(int threads) {
    static const size_t lengths[] = {KIB, 64 * KIB, OUT_OF_CACHE};
    summaries all = {.python.count = 0};
    omp_set_num_threads(threads);
    for (size_t i = 0; i < 2 * COUNT_OF(lengths); i++) {
        EBB_SCOPE(s);
        make_arrays(s, i % 2 ? EBB_F64 : EBB_F32, lengths[i / 2]);
        for (size_t number = 0; number < COUNT_OF(formulas); number++)
            race_formula(&formulas[number], lengths[i / 2], threads, &all);
    }
    const struct {
        double measured, target;
        const char *what;
    } lines[] = {{mean_of(all.python), 2, "NumPy or numexpr / ours, mean"},
                 {all.python.least, 1.5, "NumPy or numexpr / ours, least"},
                 {mean_of(all.in_cache), 0.7, "loop / ours, in cache, mean"},
                 {mean_of(all.out_of_cache), 0.9, "loop / ours, out of cache, mean"},
                 {fmin(all.in_cache.least, all.out_of_cache.least), 0.3, "loop / ours, least"},
                 {all.triad.least, 1.3, "loop / ours, triad out of cache, least"},
                 {all.maths.least, 2.5, "loop / ours, maths in cache, least"}};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        judge(lines[i].measured, AT_LEAST, lines[i].target, "expressions on %d: %s", threads,
              lines[i].what);
}

static void sum_in_two_calls(size_t n) {
    EBB_SCOPE(s);
    const ebb_array sums = ebb_acquire(s, a.dtype, (int64_t)n);
    ebb_add(sums, a, b);
    ebb_sum(s, sums);
}

static void sum_in_one_call(size_t n) {
    (void)n;
    EBB_SCOPE(s);
    ebb_eval(s, "sum(a + b)", a, b);
}

/* The weights are a, their gradient is b, and the two moments are c and d. */
static void adam_in_three_calls(size_t n) {
    (void)n;
    ebb_eval_into(c, "k * c + (1 - k) * b", c, b, k);
    ebb_eval_into(d, "k * d + (1 - k) * b * b", d, b, k);
    ebb_eval_into(a, "a - 0.001 * c / (sqrt(d) + 1e-8)", a, c, d);
}

static void adam_in_one_call(size_t n) {
    (void)n;
    ebb_assign(
        "c = k * c + (1 - k) * b; d = k * d + (1 - k) * b * b; a -= 0.001 * c / (sqrt(d) + 1e-8)",
        a, b, c, d, k);
}

static void race_calls(const char *name, void (*apart)(size_t), void (*fused)(size_t), size_t n,
                       double target) {
    for (int is_double = 0; is_double < 2 && is_wanted(name); is_double++) {
        EBB_SCOPE(s);
        make_arrays(s, is_double ? EBB_F64 : EBB_F32, n);
        double ours[ROUNDS], ratios[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            ours[round] = sample(fused, n);
            ratios[round] = sample(apart, n) / ours[round];
        }
        judge(median(ratios), AT_LEAST, target, "%s, %zu %s: apart / fused (%.0f ns)", name, n,
              ebb_dtype_name(a.dtype), median(ours));
    }
}

void bench_expressions(void) {
    const int usual_threads = omp_get_max_threads();
    python = start_python("expression_rivals.py");
    printf("\nExpressions: %31s %8s %8s\n", "our nanoseconds", "loop", "Python");
    for (int threads = 1; threads <= 2; threads++)
        race_formulas(threads);
    end_python(python);
    omp_set_num_threads(1);
    race_calls("add and sum", sum_in_two_calls, sum_in_one_call, 100, 1);
    for (size_t n = KIB; n <= OUT_OF_CACHE; n *= n == KIB ? 64 : 128) {
        race_calls("add and sum", sum_in_two_calls, sum_in_one_call, n, 1.4);
        race_calls("Adam's step", adam_in_three_calls, adam_in_one_call, n, 1.5);
    }
    omp_set_num_threads(usual_threads);
}
