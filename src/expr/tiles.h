/* Running a routine on one thread, a tile at a time. */
#ifndef EBB_EXPR_TILES_H
#define EBB_EXPR_TILES_H

#include "array/iterator.h"
#include "expr/routine.h"

/* The address of element 0 of every view of indices, which have no memory. Element n is n. */
extern const int64_t ebb_origin_of_indices;

/* One thread's use of a routine. */
typedef struct {
    const ebb_routine *routine;
    ebb_step_place *places; /* With the uniform values set. */
    bool is_in_place;       /* Some output is an input too, so no point may be done twice. */

    /* For the routine's ending port. With EBB_DO_TALLY_AND_STOP that has room for two turns: the
     * tallies, and then the terms that are left after the whole turns. */
    ebb_action ending;
} ebb_tiling;

/* For ports with no gaps, whose places are set. It changes those. */
void ebb_run_tiles(const ebb_tiling *tiling, size_t length);

/* The same. Most rows are one call of a chain. */
static inline void ebb_run_row(const ebb_tiling *tiling, size_t length) {
    const ebb_routine *routine = tiling->routine;
    const bool may_repeat_points = !tiling->is_in_place && tiling->ending == EBB_DO_STORE_AND_STOP;
    const ebb_step *step = routine->chained.steps;
    if (routine->is_one_chain && length >= routine->turn &&
        (may_repeat_points || (length & (routine->turn - 1)) == 0) &&
        tiling->ending != EBB_DO_BYPASS_AND_STOP)
        ebb_run_chain(routine->chained.instructions, step->count,
                      step->endings[tiling->ending - EBB_DO_STORE_AND_STOP], tiling->places,
                      length * step->sizes[0]);
    else
        ebb_run_tiles(tiling, length);
}

/* Takes a track for each port. */
void ebb_run_plane(const ebb_tiling *tiling, const ebb_track tracks[], size_t columns, size_t rows);

/* Aims a track for each of `count` cursors at the element of that number, along axes 0 and 1. */
void ebb_aim_at_number(ebb_track tracks[], const ebb_iterator *all, const ebb_cursor cursors[],
                       int count, size_t number);

/* Runs the points from number `first` up to `end`. The first ports have those cursors. Each of the
 * others has its elements for these points side by side, from `rest`. */
void ebb_run_range(const ebb_tiling *tiling, const ebb_iterator *all, const ebb_cursor cursors[],
                   int count, char *const rest[], size_t first, size_t end);

#endif
