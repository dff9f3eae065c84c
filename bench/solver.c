/* A step of conjugate gradients on a device, beside the same step with scalars on the host and a
 * temporary from the driver. */
#include "bench.h"
#include "cg.h"

/* Few enough that the residual stays far from 0. */
#define STEPS 20

static ebb_pool *pool;
static ebb_pool *rivals_pool;
static void (*allocate_like_the_rival)(size_t bytes);
static ebb_array b;

static void with_device_scalars(size_t n) {
    (void)n;
    EBB_SCOPE_ON(s, pool);
    cg_state cg = cg_start(s, b);
    for (int i = 0; i < STEPS; i++)
        cg_step(pool, &cg);
    require(ebb_item(cg.squared_residual) > 0, "the solver");
}

static double step_with_host_scalars(const cg_state *cg, double squared) {
    EBB_SCOPE_ON(s, rivals_pool);
    ebb_array image = ebb_similar(s, cg->x);
    if (allocate_like_the_rival)
        allocate_like_the_rival((size_t)ebb_length(image) * sizeof(double));
    apply_poisson(image, cg->direction);
    ebb_dot_into(cg->squared_residual, cg->direction, image);
    double alpha = squared / ebb_item(cg->squared_residual);
    ebb_axpy(cg->x, alpha, cg->direction);
    ebb_axpy(cg->residual, -alpha, image);
    ebb_dot_into(cg->squared_residual, cg->residual, cg->residual);
    double next = ebb_item(cg->squared_residual);
    ebb_scal(cg->direction, next / squared);
    ebb_add(cg->direction, cg->direction, cg->residual);
    return next;
}

static void with_host_scalars(size_t n) {
    (void)n;
    EBB_SCOPE_ON(s, pool);
    cg_state cg = cg_start(s, b);
    double squared = ebb_item(cg.squared_residual);
    for (int i = 0; i < STEPS; i++)
        squared = step_with_host_scalars(&cg, squared);
    require(squared > 0 && ebb_stream_wait(ebb_pool_stream(pool)) == EBB_OK, "the solver");
}

double compare_solvers_on(const char *device, void (*allocate_and_free)(size_t bytes)) {
    static const contender contenders[] = {
        {"device scalars and a scope", .pass = with_device_scalars},
        {"host scalars and the driver's temporaries", .pass = with_host_scalars}};
    pool = ebb_local_pool(device);
    rivals_pool = ebb_pool_create_on(ebb_pool_stream(pool), EBB_MEMORY_DEVICE);
    allocate_like_the_rival = allocate_and_free;
    require(ebb_pool_set_mode(rivals_pool, allocate_and_free ? EBB_MODE_FAST : EBB_MODE_OFF) ==
                EBB_OK,
            "the rival's pool");
    EBB_SCOPE_ON(s, pool);
    b = ebb_rand(s, EBB_F64, 256, 256);
    result medians[2];
    run_race(
        &(race){"20 steps of conjugate gradients", contenders, 2, .rounds = 15, .in_process = true},
        0, "65,536 unknowns", medians);
    ebb_pool_destroy(rivals_pool);
    return medians[1].nanoseconds / medians[0].nanoseconds;
}

void bench_opencl_operations(void) {
    if (has_device("opencl"))
        compare_solvers_on("opencl", NULL);
}
