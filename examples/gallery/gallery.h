/* What the programs of this folder share. Each runs its kernels on the device that is named, and
 * holds the result against plain loops on the host. */
#ifndef GALLERY_H
#define GALLERY_H

#include <ebbpool.h>

#include <math.h>
#include <stdlib.h>

static inline ebb_pool *pool_from(int argc, char **argv) {
    ebb_seed(1);
    return ebb_local_pool(argc > 1 ? argv[1] : "cpu");
}

/* Waits, so it also brings out the failure of any launch before it. */
static inline void download_or_exit(void *to, ebb_array from) {
    if (ebb_download(to, from) != EBB_OK) {
        fprintf(stderr, "%s\n", ebb_last_error());
        exit(1);
    }
}

/* The larger of the worst error so far and the distance between two values. A NaN stays. */
static inline double worse(double worst, double actual, double expected) {
    double error = fabs(actual - expected);
    return error > worst || isnan(error) ? error : worst;
}

/* Gives the program's exit status. */
static inline int report(const char *what, double worst, double tolerance) {
    printf("%s: the largest error is %.1e, where %.1e is allowed\n", what, worst, tolerance);
    return !(worst <= tolerance);
}

#endif
