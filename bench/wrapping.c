/* Wrapped memory beside pooled memory, and the steps of examples/porting. */
#include "bench.h"
#include "kernels.h"

#include <math.h>

static void do_nothing(void *a, void *b, void *c) {
    USE(a, b, c);
}

static void (*volatile const use)(void *, void *, void *) = do_nothing;

NOINLINE static void three_wraps(size_t n) {
    static double memory[64];
    static double *volatile const fields[] = {memory, memory, memory};
    ebb_array a = ebb_wrap(fields[0], EBB_F64, (int64_t)n);
    ebb_array b = ebb_wrap(fields[1], EBB_F64, (int64_t)n);
    ebb_array c = ebb_wrap(fields[2], EBB_F64, (int64_t)n);
    use(&a, &b, &c);
}

static void compare_with_acquiring(void) {
    static const contender field[] = {{"ebb_wrap", .pass = three_wraps},
                                      {"ebb_acquire, with its scope", .pass = with_descriptors}};
    result medians[2];
    run_race(&(race){"Three descriptors", field, 2, .rounds = 21}, 64, "64 elements", medians);
    judge(medians[0].nanoseconds / medians[1].nanoseconds, AT_MOST, 1.2, "ebb_wrap / ebb_acquire");
}

static trio arrays;
static void (*work)(size_t n);

static void add(size_t n) {
    (void)n;
    ebb_add(arrays.a, arrays.b, arrays.c);
}

static void dot(size_t n) {
    (void)n;
    EBB_SCOPE(s);
    ebb_dot(s, arrays.b, arrays.c);
}

static void launch(size_t n) {
    ebb_launch(triad, ((int64_t)n), arrays.a, arrays.b, arrays.c, 3);
}

/* Both contenders work on the same addresses, so that only the descriptors differ. */
static result time_work(size_t n, bool is_wrapped) {
    EBB_SCOPE(s);
    ebb_array *operands[] = {&arrays.a, &arrays.b, &arrays.c};
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        ebb_array pooled = ebb_ones(s, EBB_F64, (int64_t)n);
        *operands[i] = is_wrapped ? ebb_wrap(pooled.data, EBB_F64, (int64_t)n) : pooled;
    }
    result taken = time_pass(work, n);
    require(ebb_stream_wait(ebb_array_stream(arrays.a)) == EBB_OK, "the work");
    return taken;
}

static result on_wrapped(size_t n) {
    return time_work(n, true);
}

static result on_pooled(size_t n) {
    return time_work(n, false);
}

static void compare_work(const char *title, void (*pass)(size_t)) {
    static const contender field[] = {{"wrapped", .measure = on_wrapped},
                                      {"pooled", .measure = on_pooled}};
    work = pass;
    for (size_t n = KIB; n <= MIB; n *= KIB) {
        const char *label = n == KIB ? "1 Ki elements" : "1 Mi elements";
        result medians[2];
        run_race(&(race){title, field, 2, .rounds = 21, .in_process = true}, n, label, medians);
        judge(medians[0].nanoseconds / medians[1].nanoseconds, AT_MOST, 1.05,
              "%s, %s: wrapped / pooled", title, label);
    }
}

static result time_example(const char *prefix, const char *step, const char *device, size_t side) {
    result taken = result_of_command("%s '%s/porting_%s' %s %zu 200 2>&1", prefix, BUILD_FOLDER,
                                     step, device, side);
    return (result){1e3 * taken.nanoseconds, NAN}; /* It prints microseconds, and no faults. */
}

#define EXAMPLE(name, prefix, step, device)              \
    static result name(size_t side) {                    \
        return time_example(prefix, step, device, side); \
    }

EXAMPLE(plain, "", "plain", "cpu")
EXAMPLE(plain_with_tcmalloc, "LD_PRELOAD=" TCMALLOC, "plain", "cpu")
EXAMPLE(plain_served, "'" EBBPOOL_COMMAND "' run", "plain", "cpu")
EXAMPLE(scopes, "", "scopes", "cpu")
EXAMPLE(fused, "", "fused", "cpu")
EXAMPLE(on_opencl, "", "device", "opencl")

static void compare_steps(void) {
    static const contender field[] = {
        {"plain C", .measure = plain},
        {"plain C, tcmalloc preloaded", .measure = plain_with_tcmalloc},
        {"plain C, under ebbpool run", .measure = plain_served},
        {"with scopes", .measure = scopes},
        {"one kernel on wrapped fields", .measure = fused},
        {"the kernel on OpenCL", .measure = on_opencl},
    };
    size_t count = COUNT_OF(field) - !has_device("opencl");
    result medians[COUNT_OF(field)];
    run_race(&(race){"A step of examples/porting", field, count, .rounds = 7, .in_process = true},
             1024, "1024 x 1024", medians);
}

void bench_wrapping(void) {
    compare_with_acquiring();
    compare_work("ebb_add", add);
    compare_work("ebb_dot", dot);
    compare_work("A triad kernel", launch);
    compare_steps();
}
