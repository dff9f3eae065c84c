/* Combining the terms of one reduction on the CPU, with the folds that ebb_sum and its kin use.
 *
 * A *line* is the terms of one total. The totals of several lines lie side by side. For a search
 * their places come first, and then their best terms. */
#ifndef EBB_EXPR_TOTALS_H
#define EBB_EXPR_TOTALS_H

#include "expr/plan.h"
#include "expr/tiles.h"

/* No more terms than this are given at once. */
#define EBB_MOST_TERMS EBB_INTERNAL_LEAF(float)

typedef struct {
    const ebb_reduction *reduction;
    ebb_dtype term_dtype;
    char *totals;
    size_t lines;
} ebb_totals;

/* For one line. */
size_t ebb_total_size(const ebb_reduction *reduction);

/* Sets the totals from `count` terms of each line, from its term `first` on. Each line is a dense
 * row of the track. */
void ebb_total_lines(ebb_totals out, ebb_track terms, size_t first, size_t count,
                     bool are_lines_short);

/* The same, where each line is a column of the track. Unless it `starts`, it goes on from the
 * totals so far, and is then within one run of EBB_INTERNAL_DEPTH rows. */
void ebb_total_rows(ebb_totals out, ebb_track terms, size_t first, size_t count, bool starts);

/* Works out up to a leaf of terms of a plan's only reduction, and sets their total. The places of
 * the views are set, as for ebb_run_row. */
void ebb_total_dense_row(const ebb_plan *plan, ebb_tiling tiling, char *total, size_t first,
                         size_t count);

void ebb_merge_totals(ebb_totals out, char *later);

#endif
