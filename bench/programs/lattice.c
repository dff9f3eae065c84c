/* A lattice Boltzmann flow with 19 velocities, each in an array whose size is a power of two. Each
 * step reads the 19, and writes 19 new ones. */
#include <stdio.h>
#include <stdlib.h>

enum {
    SIDE = 32,
    PLANE = SIDE * SIDE,
    CELLS = SIDE * PLANE,
    MARGIN = PLANE + SIDE,
    VELOCITIES = 19,
    STEPS = 1500
};

static const int velocity[VELOCITIES][3] = {
    {0, 0, 0},  {1, 0, 0},   {-1, 0, 0},  {0, 1, 0},  {0, -1, 0}, {0, 0, 1},   {0, 0, -1},
    {1, 1, 0},  {-1, -1, 0}, {1, -1, 0},  {-1, 1, 0}, {1, 0, 1},  {-1, 0, -1}, {1, 0, -1},
    {-1, 0, 1}, {0, 1, 1},   {0, -1, -1}, {0, 1, -1}, {0, -1, 1}};

static double weight(int k) {
    return k == 0 ? 1.0 / 3 : k < 7 ? 1.0 / 18 : 1.0 / 36;
}

/* The cells near both ends stay at rest. */
static double *new_field(int k, int cells_at_rest) {
    double *field = malloc(CELLS * sizeof *field);
    if (!field)
        abort();
    for (int i = 0; i < cells_at_rest; i++)
        field[i] = field[CELLS - 1 - i] = weight(k);
    return field;
}

static void stream_and_collide(double *const *next, double *const *f) {
#pragma GCC ivdep
    for (int cell = MARGIN; cell < CELLS - MARGIN; cell++) {
        double in[VELOCITIES];
        double density = 0, x = 0, y = 0, z = 0;
#pragma GCC unroll 19
        for (int k = 0; k < VELOCITIES; k++) {
            const int *c = velocity[k];
            in[k] = f[k][cell - c[0] - c[1] * SIDE - c[2] * PLANE];
            density += in[k];
            x += c[0] * in[k], y += c[1] * in[k], z += c[2] * in[k];
        }
#pragma GCC unroll 19
        for (int k = 0; k < VELOCITIES; k++) {
            const int *c = velocity[k];
            double balance = weight(k) * (density + 3 * (c[0] * x + c[1] * y + c[2] * z));
            next[k][cell] = in[k] + 1.2 * (balance - in[k]);
        }
    }
}

int main(void) {
    double *f[VELOCITIES];
    double *next[VELOCITIES];
    for (int k = 0; k < VELOCITIES; k++)
        f[k] = new_field(k, CELLS / 2);
    f[1][CELLS / 2] += 1;
    for (int step = 0; step < STEPS; step++) {
        for (int k = 0; k < VELOCITIES; k++)
            next[k] = new_field(k, MARGIN);
        stream_and_collide(next, f);
        for (int k = 0; k < VELOCITIES; k++) {
            free(f[k]);
            f[k] = next[k];
        }
    }
    printf("%.17g\n", f[1][CELLS / 2]);
    for (int k = 0; k < VELOCITIES; k++)
        free(f[k]);
}
