#include "launch/reduce_reversed.h"

#include "launch/reduce_host.h"
#include "launch/team.h"

#include <assert.h>
#include <string.h>

/* Fewer lanes would wait for each other's stores, and more would crowd the first-level cache
 * (`make bench ONLY=cliffs`). */
#define LEAST_LANE_BYTES 512
#define MOST_LANE_BYTES (4 * EBB_KIB)

typedef struct {
    ebb_team_work work;
    const ebb_job *job;
    ebb_internal_dealer *dealer;
    const ebb_internal_reversal *reversal;
    int64_t term_size;
    int64_t piece;          /* The most points along the first index that are dealt at once. */
    int64_t pieces_in_turn; /* How many of those the lanes hold. */
    bool joins_tiles;       /* Each tile's points are dealt as one run. */
    int64_t tile[3];        /* Its sides. None of these depends on how threads share the work. */
} reduction;

/* A part of the range that gives `totals` results: one, or one for each value of the first index.
 */
typedef struct {
    ebb_internal_box box;
    int64_t totals;
} block;

/* No lane gets more than EBB_INTERNAL_DEPTH terms. A tile has several pieces along the first axis
 * unless the range has short rows, which would then be read from memory again for each column. */
static void plan_tiles(reduction *all) {
    const int first_axis = 3 - all->job->kernel->rank, kept = all->job->result->rank;
    const int64_t *dims = all->job->box.end;
    all->piece = ebb_internal_least(dims[first_axis], (int64_t)MOST_LANE_BYTES / all->term_size);
    all->pieces_in_turn = ebb_divide_up(LEAST_LANE_BYTES, all->piece * all->term_size);
    const bool is_long_on_first = kept == 0 && !ebb_has_short_rows(all->job);
    int64_t pieces_left = EBB_INTERNAL_DEPTH * all->pieces_in_turn;
    const int64_t pieces_along_first =
        is_long_on_first
            ? ebb_internal_least(ebb_divide_up(dims[first_axis], all->piece), pieces_left)
            : 1;
    all->tile[0] = 1;
    all->tile[first_axis] = pieces_along_first * all->piece;
    pieces_left /= pieces_along_first;
    for (int axis = first_axis + 1; axis < 3; axis++) {
        all->tile[axis] =
            axis < first_axis + kept ? 1 : ebb_internal_least(dims[axis], pieces_left);
        pieces_left /= all->tile[axis];
    }
}

static int64_t tiles_along(const reduction *all, const block *part, int axis) {
    const int64_t length = part->box.end[axis] - part->box.first[axis];
    return length <= all->tile[axis] ? 1 : ebb_divide_up(length, all->tile[axis]);
}

static int64_t tiles_in(const reduction *all, const block *part) {
    return tiles_along(all, part, 0) * tiles_along(all, part, 1) * tiles_along(all, part, 2);
}

/* For a tile of whole runs, whose points are consecutive. They reach the same lanes either way. */
static ebb_internal_box as_one_run(const ebb_job *job, const ebb_internal_box *tile,
                                   int64_t points) {
    const int first_axis = 3 - job->kernel->rank;
    int64_t start = 0;
    for (int axis = 2; axis >= first_axis; axis--)
        start = start * job->box.end[axis] + tile->first[axis];
    ebb_internal_box run = ebb_internal_box_1(1);
    run.first[first_axis] = start;
    run.end[first_axis] = start + points;
    return run;
}

/* Not inlined, so that its lanes are not on the stack at every level of fold_tiles. */
__attribute__((noinline)) static void fold_tile(const reduction *all, const block *part,
                                                int64_t number, void *totals) {
    EBB_TERMS(lanes, MOST_LANE_BYTES);
    ebb_internal_deal deal = {.box = part->box, lanes};
    int64_t points = 1;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t tiles = number > 0 ? tiles_along(all, part, axis) : 1;
        if (tiles > 1) {
            deal.box.first[axis] += number % tiles * all->tile[axis];
            number /= tiles;
        }
        deal.box.end[axis] =
            ebb_internal_least(deal.box.first[axis] + all->tile[axis], deal.box.end[axis]);
        points *= deal.box.end[axis] - deal.box.first[axis];
    }
    const int first_axis = 3 - all->job->kernel->rank;
    const int64_t run = deal.box.end[first_axis] - deal.box.first[first_axis];
    deal.width =
        ebb_internal_least(all->pieces_in_turn * ebb_internal_least(run, all->piece), points);
    if (all->joins_tiles)
        deal.box = as_one_run(all->job, &deal.box, points);
    all->dealer(all->job->form, &deal);

    const int64_t slice_size = part->totals * all->term_size;
    for (int64_t slices = deal.width / part->totals; slices > 1; slices -= slices / 2)
        all->reversal->pair_up(lanes, lanes + (slices - slices / 2) * slice_size,
                               slices / 2 * part->totals);
    memcpy(totals, lanes, (size_t)slice_size);
}

/* To ebb_reduce_on_host, each tile of a reduction to one total is a leaf of one point. */
static void fold_leaves(const void *context, const ebb_internal_runs *runs) {
    const reduction *all = context;
    const block whole = {all->job->box, 1};
    char *total = runs->results;
    for (int64_t tile = runs->first; tile < runs->end; tile++) {
        fold_tile(all, &whole, tile, total);
        total += runs->result_stride * all->term_size;
    }
}

static void fold_tiles(const reduction *all, const block *part, int64_t first, int64_t count,
                       void *totals) {
    if (count == 1) {
        fold_tile(all, part, first, totals);
        return;
    }
    EBB_TERMS(later, MOST_LANE_BYTES);
    fold_tiles(all, part, first, count / 2, totals);
    fold_tiles(all, part, first + count / 2, count - count / 2, later);
    all->reversal->pair_up(totals, later, part->totals);
}

/* The result's elements from (first, column) on. One of rank 1 has only column 0. */
static void fold_totals(const reduction *all, int64_t first, int64_t count, int64_t column) {
    const ebb_array *result = all->job->result;
    const int axis = 3 - all->job->kernel->rank;
    block part = {all->job->box, count};
    part.box.first[axis] = first;
    part.box.end[axis] = first + count;
    int64_t offset = first * result->strides[0];
    if (result->rank == 2) {
        part.box.first[1] = column;
        part.box.end[1] = column + 1;
        offset += column * result->strides[1];
    }
    EBB_TERMS(totals, MOST_LANE_BYTES);
    fold_tiles(all, &part, 0, tiles_in(all, &part), totals);
    const int64_t at_once = result->strides[0] == 1 ? count : 1;
    for (int64_t i = 0; i < count; i += at_once)
        memcpy((char *)result->data + (offset + i * result->strides[0]) * all->term_size,
               totals + i * all->term_size, (size_t)(at_once * all->term_size));
}

static void fold_share(const ebb_team_work *work, int thread, int threads) {
    const reduction *all = (const reduction *)work;
    const ebb_array *result = all->job->result;
    const int64_t start = ebb_share_start_in_row(result->dims[0], thread, threads);
    const int64_t end = ebb_share_start_in_row(result->dims[0], thread + 1, threads);
    for (int64_t column = 0; column < (result->rank == 2 ? result->dims[1] : 1); column++)
        for (int64_t first = start; first < end; first += all->piece)
            fold_totals(all, first, ebb_internal_least(all->piece, end - first), column);
}

int64_t ebb_reduce_reversed(const ebb_job *job, ebb_internal_dealer *dealer, bool joins_terms,
                            ebb_threads threads) {
    ebb_internal_reducer reducer = *ebb_reducer_of(job->kernel);
    const int64_t term_size = (int64_t)ebb_internal_size(reducer.dtype);
    assert(term_size > 0);
    reduction all = {{.run = fold_share}, job, dealer, reducer.reversal, .term_size = term_size};
    plan_tiles(&all);
    all.joins_tiles = joins_terms && all.piece == job->box.end[3 - job->kernel->rank];
    const bool is_shared = ebb_job_points(job) >= threads.least_points;
    if (job->result->rank == 0) {
        reducer.leaf = 1;
        threads.least_points = is_shared ? 0 : INT64_MAX;
        return ebb_reduce_on_host(&(ebb_host_reduction){&reducer, threads, fold_leaves, &all,
                                                        .result = job->result,
                                                        tiles_in(&all, &(block){job->box, 1})});
    }
    if (is_shared)
        return ebb_spread(threads, &all.work);
    fold_share(&all.work, 0, 1);
    return 0;
}
