/* Scans, sorts and their kin on the CPU, from a file that is built at plain -O2, beside NumPy and
 * C++. PRIMITIVES=text leaves out the rows whose labels lack that text. */
#include "primitives.h"
#include "bench.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* The contenders take turns, and each is judged by its least time, which others' load disturbs
 * least. */
#define SAMPLE_NANOSECONDS 2e6
#define OUT_OF_CACHE (1 << 24)

/* A processor would learn the branches of a short sort that it met again and again. So a pass sorts
 * different rows, of at least this many keys in all. */
#define LEAST_SORTED (1 << 16)

typedef void rival(const primitive_work *work);

typedef struct {
    const char *name; /* As primitive_rivals.py knows it. */
    rival *ours, *in_cpp;
    const char *rivals;
    bool counts_numpy;
    double target; /* 0 if there is none. */
} family;

static primitive_work work;
static coprocess python;
static rival *running;

static void scan(const primitive_work *given) {
    ebb_scan(given->out, given->x);
}

static void compact(const primitive_work *given) {
    ebb_compact(given->out, given->count, given->x, given->mask);
}

static void take(const primitive_work *given) {
    ebb_take(given->out, given->x, given->indices);
}

static void add_at(const primitive_work *given) {
    ebb_add_at(given->out, given->indices, given->x);
}

static void sort(const primitive_work *given) {
    for (int64_t row = 0; row < given->out.dims[0]; row++)
        ebb_sort(ebb_select(given->out, 0, row));
}

static void sort_by_key(const primitive_work *given) {
    for (int64_t row = 0; row < given->out.dims[0]; row++)
        ebb_sort_by_key(ebb_select(given->out, 0, row), ebb_select(given->values, 0, row));
}

static void copy(const primitive_work *given) {
    memcpy(given->out.data, given->x.data,
           (size_t)given->x.dims[0] * ebb_dtype_size(given->x.dtype));
}

static void pass(size_t unused) {
    (void)unused;
    running(&work);
}

static bool is_sort(const family *kind) {
    return kind->ours == sort || kind->ours == sort_by_key;
}

/* Runs the contender once, from the same start as any other. */
static double time_once(const family *kind, rival *runner) {
    const int64_t n = work.values.dims[1];
    ebb_copy(work.out, work.x);
    if (runner == sort_pairs)
        make_pairs(&work);
    else if (kind->ours == sort_by_key)
        ebb_assign("work.values = index(0) * n + index(1)", work.values, n);
    running = runner;
    const double nanoseconds = time_passes(pass, 0, 1).nanoseconds;
    if (runner == sort_pairs)
        store_pairs(&work);
    return nanoseconds;
}

static double sample(const family *kind, rival *runner, int threads) {
    omp_set_num_threads(threads);
    const double once = time_once(kind, runner);
    return is_sort(kind) ? once
                         : time_passes(pass, 0, 1 + (long)(SAMPLE_NANOSECONDS / once)).nanoseconds;
}

static double ask_numpy(const family *kind, int64_t length) {
    if (!python.input)
        return NAN;
    char line[100];
    fprintf(python.input, "%s %s %d %d\n", kind->name, ebb_dtype_name(work.x.dtype),
            (int)(ebb_length(work.x) / length), (int)length);
    fflush(python.input);
    require(fgets(line, sizeof line, python.output), "NumPy");
    return strtod(line, NULL);
}

/* A scan of floats rounds in another order than its rival's. */
static void check_answer(const family *kind, const char *label) {
    EBB_SCOPE(s);
    const ebb_array found = kind->ours == sort_by_key ? work.values : work.out;
    const ebb_array ours = ebb_similar(s, found);
    time_once(kind, kind->ours);
    ebb_copy(ours, found);
    time_once(kind, kind->in_cpp == copy ? scan_by_plain_loop : kind->in_cpp);
    const double slack = kind->ours == scan ? 1e-6 * (double)ebb_length(found) : 0;
    require(ebb_item(ebb_eval(s, "max(abs(found - ours))", found, ours)) <= slack, label);
}

static void draw_operands(ebb_scope s, const family *kind, ebb_dtype dtype, int64_t length) {
    const bool is_wide = ebb_dtype_size(dtype) == 8;
    const int64_t most = kind->ours == scan || kind->ours == add_at ? 100
                         : is_wide                                  ? INT64_MAX
                                                                    : INT32_MAX;
    const int64_t rows = is_sort(kind) ? (LEAST_SORTED - 1) / length + 1 : 1;
    work.x = dtype == EBB_F32 || dtype == EBB_F64
                 ? ebb_randn(s, dtype, rows * length)
                 : ebb_randint(s, dtype, -most, most, rows * length);
    if (is_sort(kind))
        work.x = ebb_reshape(work.x, rows, length);
    work.out = ebb_similar(s, work.x);
    work.values = ebb_acquire(s, is_wide ? EBB_I64 : EBB_I32, rows, length);
    work.indices = ebb_randint(s, EBB_I64, 0, length, length);
    work.mask = ebb_eval(s, "work.indices % 2 == 0", work.indices);
    work.count = ebb_acquire(s, EBB_I64);
}

/* Lowers the least ratio of a rival's time to ours, for one thread and for two. */
static void race_cell(const family *kind, ebb_dtype dtype, int64_t length, double worst[2]) {
    const char *wanted = getenv("PRIMITIVES");
    char label[100];
    snprintf(label, sizeof label, "%s, %d %s", kind->name, (int)length, ebb_dtype_name(dtype));
    if (wanted && !strstr(label, wanted))
        return;
    EBB_SCOPE(s);
    draw_operands(s, kind, dtype, length);
    check_answer(kind, label);
    double ours[2] = {NAN, NAN}, in_cpp = NAN, in_numpy = NAN;
    for (int round = 0; round < (length < (1 << 19) ? 9 : is_sort(kind) ? 2 : 4); round++) {
        for (int threads = 1; threads <= 2; threads++)
            ours[threads - 1] = fmin(ours[threads - 1], sample(kind, kind->ours, threads));
        in_cpp = fmin(in_cpp, sample(kind, kind->in_cpp, 1));
        in_numpy = fmin(in_numpy, ask_numpy(kind, length));
    }
    const double elements = (double)ebb_length(work.x);
    printf("  %-34s %8.2f %8.2f %8.2f %8.2f\n", label, ours[0] / elements, ours[1] / elements,
           in_cpp / ours[0], in_numpy / ours[0]);
    for (int i = 0; i < 2; i++)
        worst[i] = fmin(worst[i], fmin(in_cpp, kind->counts_numpy ? in_numpy : NAN) / ours[i]);
}

/* The lists end in 0. */
static void race_family(family kind, const ebb_dtype *types, const int64_t *lengths) {
    double worst[2] = {NAN, NAN};
    for (const int64_t *length = lengths; *length; length++)
        for (const ebb_dtype *dtype = types; *dtype; dtype++)
            race_cell(&kind, *dtype, *length, worst);
    for (int i = 0; i < 2 && kind.target > 0 && !isnan(worst[i]); i++)
        judge(worst[i], AT_LEAST, kind.target, "%s on %d: %s / ours, worst cell", kind.name, i + 1,
              kind.rivals);
}

void bench_primitives(void) {
    static const ebb_dtype floats[] = {EBB_F32, EBB_F64, 0}, integers[] = {EBB_I32, EBB_I64, 0};
    static const ebb_dtype all[] = {EBB_F32, EBB_F64, EBB_I32, EBB_I64, 0};
    static const int64_t cached[] = {1024, 3001, 20011, 300007, 0}, beyond[] = {OUT_OF_CACHE, 0};
    static const int64_t any[] = {1024, 20011, 300007, OUT_OF_CACHE, 0};
    static const int64_t sorted[] = {1024, 5003, 40009, 300007, 2000003, OUT_OF_CACHE, 0};
    const int usual_threads = omp_get_max_threads();
    python = start_python("primitive_rivals.py");
    printf(
        "\nPrimitives: our nanoseconds an element on 1 and 2 threads, and each rival's time over "
        "the first\n  %34s %8s %8s %8s %8s\n",
        "", "on 1", "on 2", "C++", "NumPy");
    race_family((family){"scan", scan, scan_by_library, "floats in cache, NumPy or C++", true, 2},
                floats, cached);
    race_family(
        (family){"scan", scan, scan_by_plain_loop, "integers in cache, a plain loop", false, 1},
        integers, cached);
    race_family((family){"scan", scan, copy, "out of cache, memcpy", false, 0.8}, all, beyond);
    race_family((family){"compact", compact, compact_by_library, "NumPy or std::copy_if", true, 2},
                floats, any);
    race_family((family){"take", take, .in_cpp = take_by_plain_loop}, floats, any);
    race_family((family){"add_at", add_at, .in_cpp = add_at_by_plain_loop}, floats, any);
    race_family(
        (family){"sort_by_key", sort_by_key, sort_pairs, "NumPy or std::stable_sort", true, 3}, all,
        sorted);
    race_family((family){"sort", sort, sort_by_library, "std::sort", false, 3}, all, sorted);
    end_python(python);
    omp_set_num_threads(usual_threads);
}
