/* One loop that reads 19 arrays of 2 MiB, and writes 19 new ones. They may overlap for all that the
 * compiler knows, so it takes one element at a time. */
#include <stdio.h>
#include <stdlib.h>

enum {
    LENGTH = 1 << 18,
    ARRAYS = 19,
    STEPS = 300
};

static void acquire_all(double **arrays) {
    for (int k = 0; k < ARRAYS; k++) {
        arrays[k] = malloc(LENGTH * sizeof(double));
        if (!arrays[k])
            abort();
    }
}

static void relax(double *const *next, double *const *now) {
    for (int i = 0; i < LENGTH; i++) {
        double total = 0;
#pragma GCC unroll 19
        for (int k = 0; k < ARRAYS; k++)
            total += now[k][i];
#pragma GCC unroll 19
        for (int k = 0; k < ARRAYS; k++)
            next[k][i] = 0.5 * now[k][i] + 0.5 / ARRAYS * total;
    }
}

int main(void) {
    double *now[ARRAYS];
    double *next[ARRAYS];
    acquire_all(now);
    for (int k = 0; k < ARRAYS; k++)
        for (int i = 0; i < LENGTH; i++)
            now[k][i] = k;
    for (int step = 0; step < STEPS; step++) {
        acquire_all(next);
        relax(next, now);
        for (int k = 0; k < ARRAYS; k++) {
            free(now[k]);
            now[k] = next[k];
        }
    }
    printf("%.17g\n", now[1][LENGTH / 2]);
    for (int k = 0; k < ARRAYS; k++)
        free(now[k]);
}
