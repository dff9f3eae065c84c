/* Solves a Poisson problem whose solution is known, with nothing allocated and no wait in a step.
 */
#include "gallery/fused_cg.h"
#include "gallery/gallery.h"

enum {
    N = 24, /* With the border. */
    STEPS = 80
};

static float solution[N][N], b[N][N], x[N][N];

static void pose_problem(void) {
    for (int i = 1; i < N - 1; i++)
        for (int j = 1; j < N - 1; j++)
            solution[i][j] = (float)((i * 7 + j * j) % 16) / 16;
    for (int i = 1; i < N - 1; i++)
        for (int j = 1; j < N - 1; j++)
            b[i][j] = 4 * solution[i][j] - solution[i - 1][j] - solution[i + 1][j] -
                      solution[i][j - 1] - solution[i][j + 1];
}

static uint64_t allocations_and_waits(ebb_stream *stream) {
    return ebb_stream_stat(stream, EBB_STAT_ALLOCATIONS) + ebb_stream_stat(stream, EBB_STAT_WAITS);
}

int main(int argc, char **argv) {
    EBB_SCOPE_ON(s, pool_from(argc, argv));
    ebb_array right_side = ebb_acquire(s, EBB_F32, N, N);
    pose_problem();
    ebb_upload(right_side, b);

    fused_cg cg = fused_cg_start(s, right_side);
    fused_cg_step(s.pool, &cg); /* Warms the pool up. */
    uint64_t before = allocations_and_waits(ebb_pool_stream(s.pool));
    for (int step = 1; step < STEPS; step++)
        fused_cg_step(s.pool, &cg);
    uint64_t stalls = allocations_and_waits(ebb_pool_stream(s.pool)) - before;
    printf("%d steps, with %" PRIu64 " allocations and waits after the first\n", STEPS, stalls);

    download_or_exit(x, cg.x);
    double worst = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            worst = worse(worst, x[i][j], solution[i][j]);

    fused_cg solved = fused_cg_start(s, ebb_zeros(s, EBB_F32, N, N)); /* Its guess is exact. */
    fused_cg_step(s.pool, &solved);
    fused_cg_step(s.pool, &solved);
    worst = worse(worst, ebb_item(ebb_asum(s, solved.x)), 0);
    return report("fused CG", worst, 1e-4) ||
           (stalls > 0 && ebb_pool_mode(s.pool) == EBB_MODE_FAST);
}
