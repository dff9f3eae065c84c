#include "gallery/deposit.h"
#include "gallery/gallery.h"

enum {
    PARTICLES = 3000,
    CELLS = 8 /* Along each side. */
};

static float x[PARTICLES], y[PARTICLES], charge[PARTICLES];

/* From the corner's side: it gathers from every particle, by a weight that is shaped like a tent.
 */
static double gathered_at(int i, int j) {
    double sum = 0;
    for (int p = 0; p < PARTICLES; p++)
        sum += charge[p] * fmax(0.0, 1 - fabs((double)y[p] * CELLS - i)) *
               fmax(0.0, 1 - fabs((double)x[p] * CELLS - j));
    return sum;
}

int main(int argc, char **argv) {
    EBB_SCOPE_ON(s, pool_from(argc, argv));
    particles cloud = {ebb_rand(s, EBB_F32, PARTICLES), ebb_rand(s, EBB_F32, PARTICLES),
                       ebb_rand(s, EBB_F32, PARTICLES)};
    ebb_array density = ebb_zeros(s, EBB_F32, CELLS + 1, CELLS + 1);
    ebb_launch(deposit, (PARTICLES), density, cloud);

    float actual[CELLS + 1][CELLS + 1];
    download_or_exit(actual, density);
    download_or_exit(x, cloud.x);
    download_or_exit(y, cloud.y);
    download_or_exit(charge, cloud.charge);
    double worst = 0;
    for (int i = 0; i <= CELLS; i++)
        for (int j = 0; j <= CELLS; j++)
            worst = worse(worst, actual[i][j], gathered_at(i, j));
    return report("deposit", worst, 1e-4);
}
