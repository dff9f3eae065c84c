/* Solves the 2-D heat equation on the device that is named, with a pooled temporary in each step,
 * and holds the result against the exact solution. */
#include "stencil_kernels.h"

enum {
    N = 33,
    STEPS = 100
};

/* The midpoint rule. The rate is the time step over the square of the spacing. */
static void step(ebb_pool *pool, ebb_array u, float rate) {
    EBB_SCOPE_ON(s, pool);
    ebb_array midpoint = ebb_zeros(s, EBB_F32, N, N);
    ebb_launch(advance, (N - 2, N - 2), midpoint, u, rate / 2, u);
    ebb_launch(advance, (N - 2, N - 2), u, u, rate, midpoint);
}

static double relative_error(float u[N][N], double time) {
    double amplitude = exp(-2 * PI * PI * time);
    double angle = PI / (N - 1.0);
    double worst = 0;
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            double error = fabs(u[i][j] / amplitude - sin(angle * i) * sin(angle * j));
            worst = error > worst || isnan(error) ? error : worst;
        }
    }
    return worst;
}

int main(int argc, char **argv) {
    const float rate = 0.2F;
    const double spacing = 1.0 / (N - 1);
    EBB_SCOPE_ON(s, ebb_local_pool(argc > 1 ? argv[1] : "cpu"));
    ebb_array u = ebb_zeros(s, EBB_F32, N, N);
    ebb_launch(set_lowest_mode, (N - 2, N - 2), u);
    for (int i = 0; i < STEPS; i++)
        step(s.pool, u, rate);

    float result[N][N];
    if (ebb_download(result, u) != EBB_OK) {
        fprintf(stderr, "%s\n", ebb_last_error());
        return 1;
    }
    /* Central differences get the decay rate wrong by 0.82 spacing^2, and the exponent is 0.39. */
    double error = relative_error(result, STEPS * rate * spacing * spacing);
    printf("%d steps on %d x %d points: relative error %.1e\n", STEPS, N, N, error);
    ebb_pool_report(s.pool, EBB_FORMAT_TEXT, stdout);
    return !(error < 0.4 * spacing * spacing);
}
