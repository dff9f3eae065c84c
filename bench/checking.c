/* What mode check costs on the demo's heat equation. */
#include "bench.h"
#include "heat.h"

#define WARM_STEPS 6

static double *field;

static void step(size_t n) {
    heat_step_pooled(n, field, 0.1 / (double)(n * n));
}

/* The first steps fill what mode check holds back. */
static result measure(size_t n) {
    ebb_array owned = ebb_array_create("cpu", EBB_F64, (int64_t)n, (int64_t)n);
    require(ebb_fill(owned, 1) == EBB_OK, "the field");
    field = owned.data;
    for (int i = 0; i < WARM_STEPS; i++)
        step(n);
    result taken = time_pass(step, n);
    ebb_array_destroy(owned);
    return taken;
}

static double extra_memory(size_t n) {
    ebb_pool *pool = ebb_local_pool("cpu");
    require(ebb_pool_set_mode(pool, EBB_MODE_CHECK) == EBB_OK && ebb_pool_reset(pool) == EBB_OK,
            "mode check");
    measure(n);
    uint64_t extra =
        ebb_stream_stat(ebb_pool_stream(pool), EBB_STAT_HELD) - ebb_pool_stat(pool, EBB_STAT_HELD);
    require(ebb_pool_set_mode(pool, EBB_MODE_FAST) == EBB_OK, "mode fast");
    return (double)extra / (double)ebb_pool_stat(pool, EBB_STAT_PEAK);
}

static void compare(size_t n, const char *label) {
    static const contender contenders[] = {
        {"mode fast", .measure = measure},
        {"mode check", .measure = measure, .setting = "EBB_MODE=check"}};
    result medians[2];
    run_race(&(race){"A step of the heat equation", contenders, 2, .rounds = 11}, n, label,
             medians);
    judge(medians[1].nanoseconds / medians[0].nanoseconds, AT_MOST, 3,
          "heat, %s: mode check / mode fast", label);
    judge(extra_memory(n), AT_MOST, 2.2, "heat, %s: extra memory of mode check / peak", label);
}

void bench_checking(void) {
    compare(512, "512 x 512");
    compare(1620, "1620 x 1620");
}
