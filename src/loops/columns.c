#include "loops/columns.h"

#include "launch/threads.h"
#include "launch/transpose.h"

#include <assert.h>
#include <stdalign.h>
#include <string.h>

/* `make bench ONLY=cliffs` has set the numbers in this file. */

/* The room for totals, which the levels of the tree share. */
#define TOTALS_BYTES (64 * EBB_KIB)

/* Rows of up to this length are too short to fill a fold's lanes, so they are taken as columns too.
 * Few go at once, so that they stay in the cache. */
#define SHORT_ROW 63
#define SHORT_ROWS_AT_ONCE 128

/* Short rows of at least this many bytes are transposed first, in a buffer. That does not
 * pay for doubles. */
#define LEAST_TRANSPOSED_BYTES 32
#define BUFFER_BYTES (16 * EBB_KIB)

/* Threads share the columns. In a shorter row, each would fetch the others' cache lines too. */
#define LEAST_SHARED_ROW (8 * EBB_KIB)

static bool lies_in_columns(const ebb_track *input) {
    return input->step > 0 && input->step < input->pitch;
}

bool ebb_suits_columns(const ebb_track *input, size_t rows) {
    return lies_in_columns(input) || rows <= SHORT_ROW;
}

typedef struct {
    const ebb_fold *fold;
    ebb_column_loop *loop;
    size_t total_size;
    ebb_track weights;
} tree;

static void fold_rows(const tree *all, void *totals, ebb_track input, size_t columns, size_t rows);

__attribute__((noinline)) static void fold_halves(const tree *all, void *totals, ebb_track input,
                                                  size_t columns, size_t rows) {
    const size_t first_rows = (size_t)1 << (63 - __builtin_clzll(rows - 1));
    fold_rows(all, totals, input, columns, first_rows);
    alignas(64) char later[columns * all->total_size];
    tree rest = *all;
    input.data += first_rows * input.pitch;
    rest.weights.data += first_rows * rest.weights.pitch;
    fold_rows(&rest, later, input, columns, rows - first_rows);
    all->fold->merge_columns(totals, later, columns);
}

static void fold_rows(const tree *all, void *totals, ebb_track input, size_t columns, size_t rows) {
    if (rows <= EBB_INTERNAL_DEPTH)
        all->loop(totals, (ebb_track[]){input, all->weights}, columns, rows);
    else
        fold_halves(all, totals, input, columns, rows);
}

__attribute__((noinline)) static void
fold_transposed(const tree *all, void *totals, ebb_track input, size_t columns, size_t rows) {
    alignas(64) char buffer[BUFFER_BYTES];
    fold_rows(all, totals, ebb_transpose_into(buffer, &input, columns, rows), columns, rows);
}

typedef void folder(const tree *all, void *totals, ebb_track input, size_t columns, size_t rows);

__attribute__((noinline)) static void fold_and_scatter(folder *fold, const tree *all,
                                                       ebb_track result, ebb_track input,
                                                       size_t columns, size_t rows) {
    const size_t size = all->total_size;
    alignas(64) char totals[columns * size];
    fold(all, totals, input, columns, rows);
    for (size_t column = 0; column < columns; column++)
        memcpy(result.data + column * result.step, totals + column * size, size);
}

static size_t columns_at_once(const tree *all, size_t rows) {
    const uint32_t levels = 64 - (uint32_t)__builtin_clzll((rows - 1) / EBB_INTERNAL_DEPTH | 1);
    return ebb_round_up((uint32_t)TOTALS_BYTES / (levels * (uint32_t)all->total_size), 32);
}

void ebb_fold_columns(const ebb_formula *formula, ebb_track result, const ebb_track inputs[],
                      size_t columns, size_t rows) {
    ebb_track input = inputs[0];
    const ebb_fold *fold = formula->fold;
    const size_t size = ebb_internal_size(formula->parameters[0].dtype);
    const bool is_wide = lies_in_columns(&input);
    const bool transposes = !is_wide && size < sizeof(double) && ebb_can_transpose(&input, size) &&
                            rows <= SHORT_ROW &&
                            ebb_smaller(rows, columns) * size >= LEAST_TRANSPOSED_BYTES;
    const bool is_dense = transposes || input.step == size;
    const tree all = {fold, is_dense ? fold->dense_columns[ebb_level] : fold->strided_columns,
                      ebb_internal_size(fold->reducer.dtype), inputs[formula->arrays - 1]};
    assert(all.total_size > 0);
    folder *fold_some = transposes ? fold_transposed : fold_rows;
    const size_t most = transposes ? BUFFER_BYTES / (SHORT_ROW + 1) >> __builtin_ctzll(size)
                        : is_wide  ? columns_at_once(&all, rows)
                                   : SHORT_ROWS_AT_ONCE;
    for (size_t count; columns > 0; columns -= count) {
        count = ebb_smaller(columns, most);
        if (result.step == all.total_size)
            fold_some(&all, result.data, input, count, rows);
        else
            fold_and_scatter(fold_some, &all, result, input, count, rows);
        result.data += count * result.step;
        input.data += count * input.step;
    }
}

void ebb_share_columns(ebb_team_work *work, const ebb_track *input, size_t columns, size_t rows) {
    if (columns * rows < EBB_PARALLEL_ELEMENTS ||
        (lies_in_columns(input) && columns * input->step < LEAST_SHARED_ROW))
        work->run(work, 0, 1);
    else
        ebb_spread((ebb_threads){ebb_spread_over_threads, EBB_PARALLEL_ELEMENTS}, work);
}

typedef struct {
    ebb_team_work team;
    const ebb_formula *formula;
    const ebb_iterator *kept;
    ebb_fold_axis folded;
} column_work;

static ebb_track track_at(const ebb_cursor *cursor, size_t pitch) {
    return (ebb_track){(char *)cursor->array->data + cursor->offset, cursor->pitches[0], pitch};
}

static void fold_share(const ebb_team_work *team, int thread, int threads) {
    const column_work *all = (const column_work *)team;
    const int64_t columns = (int64_t)ebb_iterator_length(all->kept, 0);
    const size_t end = (size_t)ebb_share_start_in_row(columns, thread + 1, threads);
    for (size_t first = (size_t)ebb_share_start_in_row(columns, thread, threads); first < end;) {
        ebb_cursor cursors[2];
        ebb_iterator box;
        first += ebb_iterator_box(&box, cursors, all->kept, first, end - first);
        do {
            const ebb_track input = track_at(&cursors[1], all->folded.pitch);
            ebb_fold_columns(all->formula, track_at(&cursors[0], 0), &input, box.dims[0],
                             all->folded.length);
        } while (ebb_iterator_next(&box, 1));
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
    const ebb_track input = {NULL, kept->cursors[1].pitches[closest], folded.pitch};
    if (kept->rank == 0 || !ebb_suits_columns(&input, folded.length))
        return false;
    ebb_iterator_move_axis(kept, closest, 0);
    column_work all = {{.run = fold_share}, work->formula, kept, folded};
    ebb_share_columns(&all.team, &input, ebb_iterator_length(kept, 0), folded.length);
    ebb_internal_count_launch(&work->stream->launches);
    return true;
}
