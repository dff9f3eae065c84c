/* Whether the cost stays flat with more threads, more depth and more arrays. */
#include "bench.h"

#define MAX_DEPTH 100000

NOINLINE static void take(size_t count) {
    EBB_SCOPE(s);
    for (size_t i = 0; i < count; i++) {
        double *a = ebb_new(s, double, 8);
        USE(a, a, a);
    }
}

/* A loop, since recursion this deep would measure the processor's return stack. */
NOINLINE static void nest(size_t depth) {
    static ebb_scope scopes[MAX_DEPTH];
    ebb_pool *pool = ebb_local_pool("cpu");
    for (size_t i = 0; i < depth; i++) {
        scopes[i] = ebb_checkpoint(pool);
        double *a = ebb_new(scopes[i], double, 8);
        USE(a, a, a);
    }
    for (size_t i = depth; i-- > 0;)
        ebb_rewind(scopes[i]);
}

static result per_item(void (*pass)(size_t), size_t count) {
    result whole = time_pass(pass, count);
    whole.nanoseconds /= (double)count;
    return whole;
}

static result per_array(size_t count) {
    return per_item(take, count);
}

static result per_array_of_ten_times(size_t count) {
    return per_item(take, 10 * count);
}

static result per_level(size_t depth) {
    return per_item(nest, depth);
}

static result per_level_of_ten_times(size_t depth) {
    return per_item(nest, 10 * depth);
}

static result beside_a_busy_thread(size_t count) {
    return time_beside_a_thread(take, count);
}

static result beside_a_busy_process(size_t count) {
    return time_beside_a_process(take, count);
}

static void compare(const char *title, const contender pair[2], size_t size, const char *label) {
    race event = {title, pair, 2, .rounds = 21};
    result medians[2];
    run_race(&event, size, label, medians);
    judge(medians[1].nanoseconds / medians[0].nanoseconds, AT_MOST, 1.15, "flat: %s / %s (%s)",
          pair[1].name, pair[0].name, label);
}

void bench_scaling(void) {
    static const contender threads[] = {{"one thread", .pass = take},
                                        {"two threads", .measure = beside_a_busy_thread}};
    static const contender neighbours[] = {{"two processes", .measure = beside_a_busy_process},
                                           {"two threads", .measure = beside_a_busy_thread}};
    static const contender depths[] = {{"that depth", .measure = per_level},
                                       {"ten times the depth", .measure = per_level_of_ten_times}};
    static const contender arrays[] = {{"that many", .measure = per_array},
                                       {"ten times the arrays", .measure = per_array_of_ten_times}};
    compare("Cost per scope", threads, 3, "three arrays");
    compare("Cost per scope", neighbours, 3, "three arrays");
    compare("Cost per nested scope", depths, 100, "100 deep");
    compare("Cost per nested scope", depths, MAX_DEPTH / 10, "10,000 deep");
    compare("Cost per array", arrays, 1000, "1,000 in one scope");
}
