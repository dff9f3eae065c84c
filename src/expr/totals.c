#include "expr/totals.h"

#include "loops/columns.h"
#include "loops/formulas/steps.h"
#include "loops/search.h"

#include <stdalign.h>
#include <string.h>

/* With fewer terms, tallying them takes longer than storing them (`make bench ONLY=expressions`).
 */
#define LEAST_TALLIED_TERMS 256

static size_t value_size(const ebb_reduction *reduction) {
    return ebb_internal_size(reduction->formula->fold->reducer.dtype);
}

size_t ebb_total_size(const ebb_reduction *reduction) {
    return value_size(reduction) + (ebb_finds_place(reduction) ? sizeof(int64_t) : 0);
}

static char *values_of(ebb_totals out) {
    return out.totals + (ebb_finds_place(out.reduction) ? out.lines * sizeof(int64_t) : 0);
}

void ebb_total_lines(ebb_totals out, ebb_track terms, size_t first, size_t count,
                     bool are_lines_short) {
    const ebb_formula *formula = out.reduction->formula;
    const size_t size = value_size(out.reduction);
    const ebb_track values = {values_of(out), size, size};
    if (are_lines_short)
        ebb_fold_columns(formula, values, (ebb_track[]){ebb_turned(terms)}, out.lines, count);
    else
        formula->dense[ebb_level]((ebb_track[]){values, terms}, count, out.lines);
    for (size_t line = 0; ebb_finds_place(out.reduction) && line < out.lines; line++)
        ((int64_t *)out.totals)[line] =
            (int64_t)(first + ebb_find_first(out.term_dtype, terms.data + line * terms.pitch, count,
                                             values.data + line * size));
}

/* A wide turn has the lanes of a sum of floats, so its tallies are the partial totals that the fold
 * would have. Followed by the last terms, they give the fold's own bits. */
static size_t tally(ebb_tiling tiling, char *terms, size_t count) {
    const size_t size = tiling.routine->ports[tiling.routine->ending_port].size,
                 lanes = tiling.routine->turn;
    ebb_clear_tallies(terms, size);
    tiling.ending = EBB_DO_TALLY_AND_STOP;
    ebb_run_row(&tiling, count);
    return lanes + (count & (lanes - 1));
}

void ebb_total_dense_row(const ebb_plan *plan, ebb_tiling tiling, char *total, size_t first,
                         size_t count) {
    const ebb_routine *routine = tiling.routine;
    const ebb_reduction *reduction = plan->expression.reductions;
    ebb_step_place *ports = tiling.places + routine->first_port;
    alignas(64) char buffer[EBB_MOST_TERMS * sizeof(float)];
    char *terms = ports[routine->port_count - 1].start = buffer;
    if (routine->copied_port >= 0)
        terms = ports[routine->copied_port].start;
    else if (plan->can_tally && count >= LEAST_TALLIED_TERMS)
        count = tally(tiling, terms, count);
    else
        ebb_run_row(&tiling, count);
    ebb_total_lines(
        (ebb_totals){reduction, plan->expression.nodes[reduction->term].dtype, total, 1},
        (ebb_track){terms, routine->ports[routine->port_count - 1].size, 0}, first, count, false);
}

static void take_better(ebb_totals out, char *values, ebb_track places) {
    const size_t size = value_size(out.reduction);
    const ebb_track tracks[] = {
        {values_of(out), size, 0}, {out.totals, sizeof(int64_t), 0}, {values, size, 0}, places};
    const ebb_variant *variants =
        out.reduction->seeks_greatest ? ebb_take_greater_variants : ebb_take_lesser_variants;
    ebb_find_variant(variants, out.term_dtype)->formula->dense[ebb_level](tracks, out.lines, 1);
}

static void find_places_in_rows(ebb_totals out, ebb_track terms, size_t first, size_t count,
                                bool starts) {
    if (starts) {
        memcpy(values_of(out), terms.data, out.lines * terms.step);
        for (size_t line = 0; line < out.lines; line++)
            ((int64_t *)out.totals)[line] = (int64_t)first;
    }
    for (size_t row = starts; row < count; row++)
        take_better(out, terms.data + row * terms.pitch,
                    (ebb_track){.data = (char *)&(size_t){first + row}});
}

void ebb_total_rows(ebb_totals out, ebb_track terms, size_t first, size_t count, bool starts) {
    const ebb_track totals = {out.totals, value_size(out.reduction), 0};
    if (ebb_finds_place(out.reduction))
        find_places_in_rows(out, terms, first, count, starts);
    else if (starts)
        ebb_fold_columns(out.reduction->formula, totals, &terms, out.lines, count);
    else
        out.reduction->combiner->dense[ebb_level]((ebb_track[]){totals, totals, terms}, out.lines,
                                                  count);
}

void ebb_merge_totals(ebb_totals out, char *later) {
    ebb_totals others = out;
    others.totals = later;
    if (ebb_finds_place(out.reduction))
        take_better(out, values_of(others), (ebb_track){later, sizeof(int64_t), 0});
    else
        out.reduction->formula->fold->merge_columns(out.totals, later, out.lines);
}
