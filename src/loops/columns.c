#include "loops/columns.h"

#include "launch/openmp.h"
#include "launch/team.h"

#include <assert.h>
#include <stdalign.h>
#include <string.h>

/* The totals of this many bytes of columns are kept at once, for each level of the tree. */
#define TOTALS_BYTES 4096

/* Rows of up to this length are too short to fill a fold's lanes, so they are taken as columns too.
 * Few go at once, so that they stay in the cache. */
#define SHORT_ROW 63
#define SHORT_ROWS_AT_ONCE 128

typedef struct {
    ebb_team_work team;
    const ebb_fold *fold;
    const ebb_iterator *kept;
    ebb_fold_axis folded;
    ebb_column_loop *loop;
    size_t total_size;
    size_t most_columns;
} column_work;

static void fold_rows(const column_work *all, void *totals, ebb_track input, size_t columns,
                      size_t rows) {
    if (rows <= EBB_INTERNAL_DEPTH) {
        all->loop(totals, &input, columns, rows);
        return;
    }
    const size_t first_rows = (size_t)1 << (63 - __builtin_clzll(rows - 1));
    fold_rows(all, totals, input, columns, first_rows);
    alignas(64) char later[columns * all->total_size];
    input.data += first_rows * input.pitch;
    fold_rows(all, later, input, columns, rows - first_rows);
    all->fold->merge_columns(totals, later, columns);
}

/* For the columns along the box's innermost axis. */
static void fold_line(const column_work *all, const ebb_iterator *box) {
    const ebb_cursor *result = &box->cursors[0], *input = &box->cursors[1];
    const size_t size = all->total_size, step = result->pitches[0];
    alignas(64) char totals[TOTALS_BYTES];
    for (size_t first = 0; first < box->dims[0]; first += all->most_columns) {
        const size_t columns = ebb_smaller(box->dims[0] - first, all->most_columns);
        char *to = (char *)result->array->data + result->offset + first * step;
        const ebb_track from = {(char *)input->array->data + input->offset +
                                    first * input->pitches[0],
                                input->pitches[0], all->folded.pitch};
        fold_rows(all, step == size ? to : totals, from, columns, all->folded.length);
        for (size_t column = 0; column < columns && step != size; column++)
            memcpy(to + column * step, totals + column * size, size);
    }
}

static void fold_share(const ebb_team_work *team, int thread, int threads) {
    const column_work *all = (const column_work *)team;
    const int64_t columns = (int64_t)ebb_iterator_length(all->kept, 0);
    const size_t end = (size_t)ebb_share_start_in_row(columns, thread + 1, threads);
    for (size_t first = (size_t)ebb_share_start_in_row(columns, thread, threads); first < end;) {
        ebb_cursor cursors[2];
        ebb_iterator box;
        first += ebb_iterator_box(&box, cursors, all->kept, first, end - first);
        do
            fold_line(all, &box);
        while (ebb_iterator_next(&box, 1));
    }
}

/* The axis along which the input's elements lie closest, of those along which it does not
 * repeat. */
static int closest_axis(const ebb_iterator *kept) {
    const size_t *pitches = kept->cursors[1].pitches;
    int closest = 0;
    for (int axis = 1; axis < kept->rank; axis++)
        if (pitches[axis] > 0 && (pitches[closest] == 0 || pitches[axis] < pitches[closest]))
            closest = axis;
    return closest;
}

bool ebb_fold_as_columns(const ebb_work *work, ebb_iterator *kept, ebb_fold_axis folded) {
    const int closest = closest_axis(kept);
    const size_t step = kept->cursors[1].pitches[closest];
    const bool lies_in_columns = step > 0 && step < folded.pitch;
    if (kept->rank == 0 || (!lies_in_columns && folded.length > SHORT_ROW))
        return false;
    ebb_iterator_move_axis(kept, closest, 0);
    const ebb_fold *fold = work->formula->fold;
    const size_t total_size = ebb_internal_size(fold->reducer.dtype);
    assert(total_size > 0);
    const bool is_dense = step == ebb_element_size(kept->cursors[1].array);
    column_work all = {{.run = fold_share},
                       fold,
                       kept,
                       folded,
                       is_dense ? fold->dense_columns[ebb_level] : fold->strided_columns,
                       total_size,
                       lies_in_columns ? TOTALS_BYTES / total_size : SHORT_ROWS_AT_ONCE};
    if (ebb_iterator_length(kept, 0) * folded.length < EBB_PARALLEL_ELEMENTS)
        fold_share(&all.team, 0, 1);
    else
        ebb_spread((ebb_threads){ebb_spread_over_openmp, EBB_PARALLEL_ELEMENTS}, &all.team);
    ebb_internal_count_launch(&work->stream->launches);
    return true;
}
