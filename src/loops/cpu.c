#include "loops/cpu.h"

#include "launch/reduce_host.h"
#include "launch/team.h"
#include "launch/threads.h"
#include "loops/bypass.h"
#include "loops/plane.h"
#include "loops/words.h"

#include <assert.h>
#include <stdalign.h>

/* Below this many elements, a call of a loop takes longer than its work. */
#define SMALL_PLANE 256

/* For a leaf that spans dense rows, the joining loop is quicker than gathering the elements if the
 * rows of all inputs together have LONG_ROW_BYTES, if each row fills whole turns of the lanes, or
 * if the leaf is at most FEW_ROWS rows long (`make bench ONLY=cliffs`). */
#define LONG_ROW_BYTES 640
#define FEW_ROWS 8

/* No leaf's elements take more bytes than this. */
#define LEAF_BYTES (EBB_INTERNAL_LEAF(float) * sizeof(float))

void ebb_choose_plane(ebb_iterator *box) {
    if (box->rank <= 2)
        return;
    const int transposed = ebb_transposed_axis(box, EBB_SHORT_ROW);
    if (transposed > 0)
        ebb_iterator_move_axis(box, transposed, 1);
    else if (box->dims[0] < EBB_SHORT_ROW || box->dims[0] * box->dims[1] < SMALL_PLANE)
        ebb_iterator_move_axis(box, ebb_longest_axis(box, 1), 1);
}

static void aim_tracks(ebb_track tracks[], const ebb_iterator *box, size_t column) {
    for (int i = 0; i < box->count; i++) {
        const ebb_cursor *cursor = &box->cursors[i];
        const size_t step = cursor->pitches[0], pitch = cursor->pitches[1];
        tracks[i] = (ebb_track){(char *)cursor->array->data + (cursor->offset + column * step),
                                step, pitch};
    }
}

static void map_box(const ebb_formula *formula, const ebb_number *numbers, ebb_iterator *box,
                    bool bypasses_cache) {
    assert(numbers || formula->numbers == 0);
    ebb_track tracks[EBB_MOST_PARAMETERS];
    for (int i = 0; i < formula->numbers; i++)
        tracks[formula->arrays + i].data = (char *)numbers[i].value;
    ebb_choose_plane(box);
    do {
        aim_tracks(tracks, box, 0);
        ebb_map_plane(formula, tracks, box->dims[0], box->dims[1], bypasses_cache);
    } while (ebb_iterator_next(box, 2));
}

size_t ebb_distinct_bytes(const ebb_iterator *all, int array, size_t size) {
    for (int axis = 0; axis < all->rank; axis++)
        if (all->cursors[array].pitches[axis] > 0)
            size *= all->dims[axis];
    return size;
}

/* An output that is also read is in the cache anyway. */
static bool should_bypass_cache(const ebb_formula *formula, const ebb_iterator *all) {
    if (!formula->bypassing)
        return false;
    size_t bytes = 0;
    for (int i = 0; i < all->count; i++) {
        if (i > 0 && all->cursors[i].array->data == all->cursors[0].array->data)
            return false;
        bytes += ebb_distinct_bytes(all, i, ebb_internal_size(formula->parameters[i].dtype));
    }
    return ebb_should_bypass_cache(bytes);
}

typedef struct {
    ebb_team_work team;
    const ebb_work *work;
    const ebb_iterator *all;
    int64_t length;
    bool bypasses_cache;
} shared_map;

static void map_share(const ebb_team_work *team, int thread, int threads) {
    const shared_map *map = (const shared_map *)team;
    const size_t end = (size_t)ebb_share_start_in_row(map->length, thread + 1, threads);
    ebb_cursor cursors[map->all->count];
    for (size_t first = (size_t)ebb_share_start_in_row(map->length, thread, threads);
         first < end;) {
        ebb_iterator box;
        first += ebb_iterator_box(&box, cursors, map->all, first, end - first);
        map_box(map->work->formula, map->work->numbers, &box, map->bypasses_cache);
    }
}

/* Bytes go so fast that it takes this many times the elements for a second thread to pay. */
#define MORE_FOR_BYTES 4

static ebb_threads threads_for(const ebb_work *work) {
    const int64_t usual = work->parallel_elements ? work->parallel_elements : EBB_PARALLEL_ELEMENTS;
    const ebb_parameter *first = work->formula->parameters,
                        *last = first + work->formula->arrays - 1;
    const bool has_bytes =
        ebb_internal_size(first->dtype) == 1 && ebb_internal_size(last->dtype) == 1;
    return (ebb_threads){ebb_spread_over_threads, has_bytes ? MORE_FOR_BYTES * usual : usual};
}

ebb_status ebb_map_on_cpu(const ebb_work *work, ebb_iterator *iterator) {
    const int64_t length = (int64_t)ebb_iterator_length(iterator, 0);
    if (length < threads_for(work).least_points)
        map_box(work->formula, work->numbers, iterator, false);
    else
        ebb_spread(threads_for(work), &(shared_map){{.run = map_share},
                                                    work,
                                                    iterator,
                                                    length,
                                                    should_bypass_cache(work->formula, iterator)}
                                           .team);
    if (!work->is_uncounted)
        ebb_internal_count_launch(&work->stream->launches);
    return EBB_OK;
}

/* Whether an input's elements lie side by side, in the order of their numbers. */
static bool is_one_run(const ebb_iterator *inputs, int input) {
    const ebb_cursor *cursor = &inputs->cursors[input];
    size_t pitch = ebb_element_size(cursor->array);
    for (int axis = 0; axis < inputs->rank; pitch *= inputs->dims[axis++])
        if (cursor->pitches[axis] != pitch)
            return false;
    return true;
}

/* Gives `count` of one input's elements side by side, from number `first` on. It copies them to the
 * buffer unless they lie so already. */
static ebb_track gather(char *buffer, const ebb_iterator *inputs, int input, size_t first,
                        size_t count) {
    const ebb_array *from = inputs->cursors[input].array, to = {buffer, .dtype = from->dtype};
    const size_t size = ebb_element_size(from), word = ebb_word_size(from);
    if (is_one_run(inputs, input))
        return (ebb_track){(char *)from->data + inputs->cursors[input].offset + first * size, size,
                           0};
    ebb_cursor both[] = {{.array = &to, .offset = 0 - first * size}, inputs->cursors[input]},
               cursors[2];
    ebb_iterator copy = *inputs;
    copy.cursors = both;
    copy.count = 2;
    for (int axis = 0; axis < copy.rank; axis++)
        both[0].pitches[axis] = axis == 0 ? size : both[0].pitches[axis - 1] * copy.dims[axis - 1];
    for (size_t done = 0; done < count;) {
        ebb_iterator box;
        done += ebb_iterator_box(&box, cursors, &copy, first + done, count - done);
        ebb_count_in_words(&box, word);
        map_box(ebb_copies[__builtin_ctzll(word)], NULL, &box, false);
    }
    return (ebb_track){buffer, size, 0};
}

typedef struct {
    const ebb_formula *formula;
    const ebb_iterator *inputs;
} folding;

static void fold_gathered(const folding *job, ebb_track tracks[], size_t first, size_t length) {
    alignas(64) char buffers[job->inputs->count][LEAF_BYTES];
    for (int i = 0; i < job->inputs->count; i++)
        tracks[1 + i] = gather(buffers[i], job->inputs, i, first, length);
    job->formula->dense[ebb_level](tracks, length, 1);
}

static bool should_join(const ebb_formula *formula, size_t columns, size_t count) {
    const size_t lanes = (size_t)formula->fold->reducer.leaf / EBB_INTERNAL_DEPTH;
    const size_t row_bytes = columns * ebb_internal_size(formula->parameters[0].dtype);
    return formula->fold->joining[ebb_level] &&
           (row_bytes * (size_t)formula->arrays >= LONG_ROW_BYTES || (columns & (lanes - 1)) == 0 ||
            count <= FEW_ROWS * columns);
}

/* For a leaf that spans several rows of a view, whose gaps must change no bit of the total. The box
 * starts with the leaf. */
static void fold_across_rows(const folding *job, ebb_track tracks[], const ebb_iterator *box,
                             size_t first, size_t length) {
    const size_t *dims = job->inputs->dims, plane = dims[0] * dims[1], column = first % dims[0];
    if (!should_join(job->formula, dims[0], length) || first % plane + length > plane ||
        !ebb_has_solid_rows(box)) {
        fold_gathered(job, tracks, first, length);
        return;
    }
    aim_tracks(tracks + 1, box, 0 - column);
    job->formula->fold->joining[ebb_level](tracks, dims[0], column, length);
}

__attribute__((noinline)) static void
fold_copied_plane(const ebb_formula *formula, ebb_track tracks[], size_t columns, size_t rows) {
    alignas(64) char buffers[formula->arrays][LEAF_BYTES];
    const size_t size = ebb_internal_size(formula->parameters[0].dtype);
    for (int i = 0; i < formula->arrays; i++) {
        const ebb_track copy[] = {{buffers[i], size, columns * size}, tracks[1 + i]};
        if (copy[1].step == size && copy[1].pitch == columns * size)
            continue;
        ebb_map_plane(ebb_copies[__builtin_ctzll(size)], copy, columns, rows, false);
        tracks[1 + i] = copy[0];
    }
    formula->dense[ebb_level](tracks, columns * rows, 1);
}

void ebb_fold_plane(const ebb_formula *formula, ebb_track tracks[], size_t columns, size_t rows) {
    const size_t size = ebb_internal_size(formula->parameters[0].dtype);
    const bool is_solid = tracks[1].step == size && tracks[formula->arrays].step == size;
    if (rows == 1)
        (is_solid ? formula->dense : formula->strided)[ebb_level](tracks, columns, 1);
    else if (is_solid && should_join(formula, columns, columns * rows))
        formula->fold->joining[ebb_level](tracks, columns, 0, columns * rows);
    else
        fold_copied_plane(formula, tracks, columns, rows);
}

static bool repeats_along_rows(const ebb_iterator *inputs) {
    for (int i = 0; i < inputs->count; i++)
        if (inputs->cursors[i].pitches[0] == 0)
            return true;
    return false;
}

/* Folds the next runs of that length, as many as one call of the loop can. Gives their number. */
static size_t fold_next_runs(const folding *job, ebb_track tracks[], size_t first, size_t end,
                             size_t length) {
    ebb_cursor cursors[job->inputs->count];
    ebb_iterator box;
    ebb_iterator_box(&box, cursors, job->inputs, first, end - first);
    if (box.dims[0] < length) {
        fold_across_rows(job, tracks, &box, first, length);
        return 1;
    }
    /* The strided loop would load every input an element at a time. */
    if (length >= SMALL_PLANE && repeats_along_rows(&box)) {
        fold_gathered(job, tracks, first, length);
        return 1;
    }
    const bool are_rows = box.dims[0] == length;
    const size_t runs = are_rows ? box.dims[1] : box.dims[0] / length;
    aim_tracks(tracks + 1, &box, 0);
    for (int i = 1; !are_rows && i <= box.count; i++)
        tracks[i].pitch = length * tracks[i].step;
    (ebb_has_solid_rows(&box) ? job->formula->dense
                              : job->formula->strided)[ebb_level](tracks, length, runs);
    return runs;
}

static void fold_runs(const void *form, const ebb_internal_runs *runs) {
    const folding *job = form;
    const size_t term_size = ebb_internal_size(job->formula->fold->reducer.dtype);
    ebb_track tracks[1 + job->inputs->count];
    tracks[0] = (ebb_track){runs->results, 0, (size_t)runs->result_stride * term_size};
    for (size_t first = (size_t)runs->first, end = (size_t)runs->end; first < end;) {
        const size_t length = ebb_smaller((size_t)runs->length, end - first);
        const size_t done = fold_next_runs(job, tracks, first, end, length);
        first += done * length;
        tracks[0].data += done * tracks[0].pitch;
    }
}

ebb_status ebb_fold_on_cpu(const ebb_work *work, const ebb_iterator *inputs,
                           const ebb_array *result) {
    const size_t row_length = result->rank > 0 ? inputs->dims[0] : ebb_iterator_length(inputs, 0);
    ebb_reduce_on_host(&(ebb_host_reduction){&work->formula->fold->reducer, threads_for(work),
                                             fold_runs, &(folding){work->formula, inputs},
                                             .result = result, (int64_t)row_length});
    ebb_internal_count_launch(&work->stream->launches);
    return EBB_OK;
}
