/* Folds on the CPU along an axis that is not the innermost in memory, as for the sums of a
 * row-major matrix's columns. Whole rows are combined with each other, so memory is read in its
 * order. Short rows go the same way.
 *
 * Each run of EBB_INTERNAL_DEPTH rows is combined in order, and the runs are merged as a binary
 * tree. No column's total depends on its neighbours, or on the threads. */
#ifndef EBB_LOOPS_COLUMNS_H
#define EBB_LOOPS_COLUMNS_H

#include "launch/team.h"
#include "loops/work.h"

/* The axis that is folded. */
typedef struct {
    size_t length;
    size_t pitch;
} ebb_fold_axis;

/* Whether that many rows of an input are better combined so, than each column folded by itself. */
bool ebb_suits_columns(const ebb_track *input, size_t rows);

/* Gives the result a total for each column, on one thread. A second input has one element for each
 * row. */
void ebb_fold_columns(const ebb_formula *formula, ebb_track result, const ebb_track inputs[],
                      size_t columns, size_t rows);

/* Runs work that shares out those columns: alone, or on a team if that pays. */
void ebb_share_columns(ebb_team_work *work, const ebb_track *input, size_t columns, size_t rows);

/* The iterator has the result and the first element of each of its totals' terms. Does the work,
 * and gives true, if it is better done so. */
bool ebb_fold_as_columns(const ebb_work *work, ebb_iterator *kept, ebb_fold_axis folded);

#endif
