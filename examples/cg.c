/* Solves a 2-D Poisson problem with a known solution, on the device that is named. Between checks
 * for convergence, nothing is allocated and nothing waits. */
#include "cg.h"

enum {
    N = 40,
    STEPS_PER_CHECK = 20,
    MAX_CHECKS = 50
};

static uint64_t allocations_and_waits(ebb_stream *stream) {
    return ebb_stream_stat(stream, EBB_STAT_ALLOCATIONS) + ebb_stream_stat(stream, EBB_STAT_WAITS);
}

int main(int argc, char **argv) {
    const char *device = argc > 1 ? argv[1] : "cpu";
    EBB_SCOPE_ON(s, ebb_local_pool(device));
    bool has_f64 = ebb_device_supports(device, EBB_F64);
    double tolerance = has_f64 ? 1e-10 : 1e-5;
    ebb_stream *stream = ebb_pool_stream(s.pool);
    ebb_seed(1);
    ebb_array solution = ebb_rand(s, has_f64 ? EBB_F64 : EBB_F32, N, N);
    ebb_array b = ebb_similar(s, solution);
    apply_poisson(b, solution);

    cg_state cg = cg_start(s, b);
    cg_step(s.pool, &cg); /* Warms the pool up. */
    double residual = INFINITY;
    uint64_t stalls = 0;
    for (int check = 1; check <= MAX_CHECKS && residual > tolerance; check++) {
        uint64_t before = allocations_and_waits(stream);
        for (int i = 0; i < STEPS_PER_CHECK; i++)
            cg_step(s.pool, &cg);
        stalls += allocations_and_waits(stream) - before;
        residual = sqrt(ebb_item(cg.squared_residual));
        printf("step %3d: residual %.1e\n", 1 + check * STEPS_PER_CHECK, residual);
    }

    ebb_subtract(solution, solution, cg.x);
    double error = ebb_item(ebb_nrm2(s, solution));
    printf("%s: error %.1e, with %" PRIu64 " allocations and waits between the checks\n",
           ebb_stream_device(stream), error, stalls);
    return !(error < 100 * tolerance) || stalls > 0;
}
