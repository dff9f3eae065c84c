#include "gallery/random_walk.h"
#include "gallery/gallery.h"

enum {
    WALKS = 10000,
    STEPS = 16
};

/* Sparre Andersen's theorem: for any symmetric, continuous moves, it is (2n choose n) / 4^n. */
static double chance_to_survive(int steps) {
    double chance = 1;
    for (int n = 1; n <= steps; n++)
        chance *= 1 - 0.5 / n;
    return chance;
}

int main(int argc, char **argv) {
    EBB_SCOPE_ON(s, pool_from(argc, argv));
    int32_t count;
    download_or_exit(&count, ebb_reduce(s, survivors, (WALKS), ebb_next_random_key(), STEPS));

    double share = (double)count / WALKS, expected = chance_to_survive(STEPS);
    double standard_error = sqrt(expected * (1 - expected) / WALKS);
    printf("%.4f of the walks survive, and theory says %.4f\n", share, expected);
    return report("random_walk", worse(0, share, expected), 4 * standard_error);
}
