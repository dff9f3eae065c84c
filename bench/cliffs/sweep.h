/* The sweep looks for cliffs: the sizes, layouts, types and compiler flags at which we lose.
 *
 * Each C file of this folder states *cells*, and the Makefile here builds them all in four ways.
 * A cell's ratio is the rival's time over ours, so more is better.
 *
 *     SWEEP(doubling) {
 *         for (size_t i = 0; i < COUNT_OF(shapes); i++)
 *             if (start_cell(&maps, "double %s", shapes[i].name)) {
 *                 ... make the arrays ...
 *                 time_cell(by_ebbpool, by_hand);
 *             }
 *     } */
#ifndef SWEEP_H
#define SWEEP_H

#include "../bench.h"

/* Cells that have one target. A target of 0 is none. */
typedef struct {
    const char *name;
    double worst;     /* The least ratio of any cell. */
    double mean;      /* The least geometric mean of the ratios. */
    double allowance; /* Nanoseconds that are taken off our time. */
} family;

/* What a call may cost beyond its work. */
#define CALL_ALLOWANCE 20

typedef struct {
    int64_t rows;
    int64_t columns;
    const char *name;
} shape;

/* From 10 elements to 16 Mi. Only the last is out of every cache. */
extern const shape shapes[9];

/* Begins a function that the program runs. */
#define SWEEP(name)                                             \
    static void sweep_##name(void);                             \
    __attribute__((constructor)) static void add_##name(void) { \
        add_sweep(sweep_##name);                                \
    }                                                           \
    static void sweep_##name(void)

void add_sweep(void (*sweep)(void));

/* Labels the next cell. False if the user has asked for other cells. */
__attribute__((format(printf, 2, 3))) bool start_cell(const family *kind, const char *label, ...);

/* Times both passes on one thread. Ours on two threads, against ours on one, makes a second cell.
 * Ends the run if a call of ours has failed. */
void time_cell(void (*ours)(void), void (*rival)(void));

#endif
