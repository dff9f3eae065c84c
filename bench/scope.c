/* The cost of getting three f64 arrays and giving them back. */
#include "bench.h"

#include <stdlib.h>

#ifdef __GLIBC__
#define obstack_chunk_alloc malloc
#define obstack_chunk_free free
#include <obstack.h>
#endif

/* Stands for the work that the arrays are for, which the compiler cannot see into. */
static void do_nothing(void *a, void *b, void *c) {
    USE(a, b, c);
}

static void (*volatile const use)(void *, void *, void *) = do_nothing;

NOINLINE static void with_scope(size_t n) {
    EBB_SCOPE(s);
    double *a = ebb_new(s, double, n);
    double *b = ebb_new(s, double, n);
    double *c = ebb_new(s, double, n);
    use(a, b, c);
}

NOINLINE void with_descriptors(size_t n) {
    EBB_SCOPE(s);
    ebb_array a = ebb_acquire(s, EBB_F64, (int64_t)n);
    ebb_array b = ebb_acquire(s, EBB_F64, (int64_t)n);
    ebb_array c = ebb_acquire(s, EBB_F64, (int64_t)n);
    use(&a, &b, &c);
}

NOINLINE static void with_exported_calls(size_t n) {
    ebb_scope s = (ebb_checkpoint)(ebb_local_pool("cpu"));
    double *a = (ebb_new_of)(s, EBB_F64, n);
    double *b = (ebb_new_of)(s, EBB_F64, n);
    double *c = (ebb_new_of)(s, EBB_F64, n);
    use(a, b, c);
    (ebb_rewind)(s);
}

NOINLINE static void with_malloc(size_t n) {
    double *a = malloc(n * sizeof *a);
    double *b = malloc(n * sizeof *b);
    double *c = malloc(n * sizeof *c);
    use(a, b, c);
    free(c);
    free(b);
    free(a);
}

/* Sizes that the compiler cannot relate, so that no rounding is shared between the arrays. */
static volatile size_t extras[3] = {0, 700, 1500};

NOINLINE static void with_scope_of_three_sizes(size_t n) {
    EBB_SCOPE(s);
    double *a = ebb_new(s, double, n + extras[0]);
    double *b = ebb_new(s, double, n + extras[1]);
    double *c = ebb_new(s, double, n + extras[2]);
    use(a, b, c);
}

NOINLINE static void with_malloc_of_three_sizes(size_t n) {
    double *a = malloc((n + extras[0]) * sizeof *a);
    double *b = malloc((n + extras[1]) * sizeof *b);
    double *c = malloc((n + extras[2]) * sizeof *c);
    use(a, b, c);
    free(c);
    free(b);
    free(a);
}

NOINLINE static void with_zeros(size_t n) {
    EBB_SCOPE(s);
    ebb_array a = ebb_zeros(s, EBB_F64, (int64_t)n);
    use(a.data, NULL, NULL);
}

NOINLINE static void with_calloc(size_t n) {
    double *a = calloc(n, sizeof *a);
    use(a, NULL, NULL);
    free(a);
}

/* The least that an allocator with our layout could do. It cannot grow, and checks no misuse. */
static _Thread_local struct {
    char *cursor;
    char *end;
} arena;

static inline double *bump(size_t n) {
    size_t bytes = (n * sizeof(double) + 63) & ~(size_t)63;
    bytes += bytes >= 4096 ? 192 : 0;
    char *start = arena.cursor;
    if (__builtin_expect(bytes > (size_t)(arena.end - start), 0))
        abort();
    arena.cursor = start + bytes;
    return (double *)start;
}

NOINLINE static void with_bump(size_t n) {
    char *mark = arena.cursor;
    double *a = bump(n);
    double *b = bump(n);
    double *c = bump(n);
    use(a, b, c);
    arena.cursor = mark;
}

static void fill_arena(void) {
    arena.cursor = aligned_alloc(64, MIB);
    arena.end = arena.cursor + MIB;
}

static result measure_bump(size_t n) {
    fill_arena();
    return time_pass(with_bump, n);
}

/* The same again where no work can be shared between acquires: each is in a callee. */

NOINLINE static double *new_in_callee(ebb_scope s, size_t n) {
    return ebb_new(s, double, n);
}

NOINLINE static void with_scope_in_callees(size_t n) {
    EBB_SCOPE(s);
    double *a = new_in_callee(s, n);
    double *b = new_in_callee(s, n);
    double *c = new_in_callee(s, n);
    use(a, b, c);
}

NOINLINE static double *bump_in_callee(size_t n) {
    return bump(n);
}

NOINLINE static void with_bump_in_callees(size_t n) {
    char *mark = arena.cursor;
    double *a = bump_in_callee(n);
    double *b = bump_in_callee(n);
    double *c = bump_in_callee(n);
    use(a, b, c);
    arena.cursor = mark;
}

static result measure_bump_in_callees(size_t n) {
    fill_arena();
    return time_pass(with_bump_in_callees, n);
}

/* And with no call at all. The bump pointer then saves no register, as it has no way to grow. */

NOINLINE static void with_scope_in_leaf(size_t n) {
    EBB_SCOPE(s);
    double *a = ebb_new(s, double, n);
    double *b = ebb_new(s, double, n);
    double *c = ebb_new(s, double, n);
    USE(a, b, c);
}

NOINLINE static void with_bump_in_leaf(size_t n) {
    char *mark = arena.cursor;
    double *a = bump(n);
    double *b = bump(n);
    double *c = bump(n);
    USE(a, b, c);
    arena.cursor = mark;
}

static result measure_bump_in_leaf(size_t n) {
    fill_arena();
    return time_pass(with_bump_in_leaf, n);
}

#ifdef __GLIBC__
static _Thread_local struct obstack stack;

NOINLINE static void with_obstack(size_t n) {
    double *a = obstack_alloc(&stack, (int)(n * sizeof *a));
    double *b = obstack_alloc(&stack, (int)(n * sizeof *b));
    double *c = obstack_alloc(&stack, (int)(n * sizeof *c));
    use(a, b, c);
    obstack_free(&stack, a);
}

/* One chunk that holds everything is obstack's best case. */
static result measure_obstack(size_t n) {
    obstack_specify_allocation(&stack, (int)MIB, 64, malloc, free);
    return time_pass(with_obstack, n);
}
#endif

enum {
    SCOPE,
    DESCRIPTORS,
    BUMP,
    SCOPE_IN_CALLEES,
    BUMP_IN_CALLEES,
    SCOPE_IN_LEAF,
    BUMP_IN_LEAF,
    FIRST_RIVAL,
    LAST_RIVAL = FIRST_RIVAL + 2,
    LAST_MALLOC = LAST_RIVAL + 2
};

static const contender contenders[] = {
    [SCOPE] = {"ebb_new", .pass = with_scope},
    [DESCRIPTORS] = {"ebb_acquire, with its descriptor", .pass = with_descriptors},
    [BUMP] = {"bare bump pointer", .measure = measure_bump},
    [SCOPE_IN_CALLEES] = {"ebb_new, each in a callee", .pass = with_scope_in_callees},
    [BUMP_IN_CALLEES] = {"bare bump pointer, each in a callee", .measure = measure_bump_in_callees},
    [SCOPE_IN_LEAF] = {"ebb_new, in a leaf function", .pass = with_scope_in_leaf},
    [BUMP_IN_LEAF] = {"bare bump pointer, in a leaf function", .measure = measure_bump_in_leaf},
    [FIRST_RIVAL] = {"tcmalloc", with_malloc, .preload = TCMALLOC},
    {"mimalloc", with_malloc, .preload = MIMALLOC},
    {"jemalloc", with_malloc, .preload = JEMALLOC},
    {"system malloc", .pass = with_malloc},
    {"glibc malloc, trimming off", with_malloc, .setting = GLIBC_KEEPS},
#ifdef __GLIBC__
    {"obstack", .measure = measure_obstack},
#endif
    {"ebbpool's exported functions", .pass = with_exported_calls},
    {"ebb_new, mode track", with_scope, .setting = "EBB_MODE=track"},
};

static void compare(size_t n, const char *label) {
    static const race event = {"A scope with three f64 arrays", contenders, COUNT_OF(contenders),
                               .rounds = 21};
    result medians[COUNT_OF(contenders)];
    run_race(&event, n, label, medians);
    double ours = medians[SCOPE].nanoseconds;
    judge(best_time(medians, FIRST_RIVAL, LAST_RIVAL) / ours, AT_LEAST, 3,
          "scope, %s: best of tcmalloc, mimalloc and jemalloc / ours", label);
    judge(ours / medians[BUMP].nanoseconds, AT_MOST, 1.5, "scope, %s: ours / bump pointer", label);
    judge(medians[SCOPE_IN_CALLEES].nanoseconds / medians[BUMP_IN_CALLEES].nanoseconds, AT_MOST,
          1.5, "scope, %s: ours / bump pointer, acquiring in callees", label);
    judge(medians[SCOPE_IN_LEAF].nanoseconds / medians[BUMP_IN_LEAF].nanoseconds, AT_MOST, 1.5,
          "scope, %s: ours / bump pointer, in a leaf function", label);
    judge(best_time(medians, FIRST_RIVAL, LAST_MALLOC) / medians[DESCRIPTORS].nanoseconds, AT_LEAST,
          1, "scope, %s: best malloc / ebb_acquire", label);
}

static void compare_three_sizes(void) {
    static const contender pair[] = {{"ebb_new", .pass = with_scope_of_three_sizes},
                                     {"tcmalloc", with_malloc_of_three_sizes, .preload = TCMALLOC}};
    result medians[2];
    run_race(&(race){"A scope with three f64 arrays", pair, 2, .rounds = 31}, 9300,
             "9,300, 10,000 and 10,800 elements", medians);
    judge(medians[1].nanoseconds / medians[0].nanoseconds, AT_LEAST, 3,
          "scope, three sizes: tcmalloc / ours");
}

static void time_zeros(void) {
    static const contender pair[] = {{"ebb_zeros", .pass = with_zeros},
                                     {"tcmalloc's calloc", with_calloc, .preload = TCMALLOC}};
    result medians[2];
    run_race(&(race){"A scope with one array of zeros", pair, 2, .rounds = 11}, 64, "64 elements",
             medians);
}

void bench_scope(void) {
    compare(64, "64 elements");
    compare(10000, "10,000 elements");
    compare_three_sizes();
    time_zeros();
}
