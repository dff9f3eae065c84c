#include "launch/reduce_host.h"

#include "launch/team.h"

#include <string.h>

/* Room on the stack for the results of a batch of leaves, and for those of a team's subtrees. */
#define BATCH_BYTES (4 * EBB_KIB)
#define TEAM_BYTES (16 * EBB_KIB)

/* From this many rows on, threads take whole rows, and the unevenness of their shares is small. */
#define ROWS_FOR_ANY_TEAM 1024

typedef struct {
    ebb_team_work work;
    ebb_host_reduction given;
    size_t term_size;
    int64_t rows;
} reduction;

static void fold_runs(const reduction *all, int64_t first, int64_t end, int64_t length,
                      void *results, int64_t result_stride) {
    const ebb_internal_runs runs = {all->given.dims, first, end, length, results, result_stride};
    all->given.fold(all->given.form, &runs);
}

static int64_t leaves_in(const reduction *all, int64_t points) {
    return ((points - 1) >> __builtin_ctzll((uint64_t)all->given.reducer->leaf)) + 1;
}

/* Not inlined, so that its buffer is not on the stack at every level of fold_points. */
__attribute__((noinline)) static void fold_batch(const reduction *all, int64_t first, int64_t end,
                                                 void *result) {
    EBB_TERMS(terms, BATCH_BYTES);
    fold_runs(all, first, end, all->given.reducer->leaf, terms, 1);
    all->given.reducer->merge(terms, leaves_in(all, end - first));
    memcpy(result, terms, all->term_size);
}

/* The points are a subtree, or the last leaves of their row. */
static void fold_points(const reduction *all, int64_t first, int64_t end, void *result) {
    int64_t leaves = leaves_in(all, end - first);
    if ((size_t)leaves * all->term_size <= BATCH_BYTES) {
        fold_batch(all, first, end, result);
        return;
    }
    int64_t left_leaves = (int64_t)1 << (63 - __builtin_clzll((uint64_t)leaves - 1));
    int64_t middle = first + left_leaves * all->given.reducer->leaf;
    EBB_TERMS(halves, 2 * EBB_INTERNAL_MAX_TERM_BYTES);
    fold_points(all, first, middle, halves);
    fold_points(all, middle, end, halves + all->term_size);
    all->given.reducer->merge(halves, 2);
    memcpy(result, halves, all->term_size);
}

static void *result_of_row(const reduction *all, int64_t row) {
    const ebb_array *result = all->given.result;
    int64_t offset = 0;
    for (int axis = result->rank - 1; row > 0; row /= result->dims[axis--])
        offset += row % result->dims[axis] * result->strides[axis];
    return (char *)result->data + (size_t)offset * all->term_size;
}

/* Short rows go to the fold together, as far as the result's last axis reaches. A scalar result may
 * be one of the arrays that are read, so it is written only after the last term. */
static void fold_rows(const reduction *all, int64_t first, int64_t end) {
    const ebb_array *result = all->given.result;
    const int64_t length = all->given.row_length;
    const int last = result->rank - 1;
    for (int64_t row = first, count; row < end; row += count) {
        if (last < 0 || length > all->given.reducer->leaf) {
            count = 1;
            fold_points(all, row * length, (row + 1) * length, result_of_row(all, row));
        } else {
            count = ebb_internal_least(end - row, result->dims[last] - row % result->dims[last]);
            fold_runs(all, row * length, (row + count) * length, length, result_of_row(all, row),
                      result->strides[last]);
        }
    }
}

static void fold_share_of_rows(const ebb_team_work *work, int thread, int threads) {
    const reduction *all = (const reduction *)work;
    fold_rows(all, ebb_share_start(all->rows, thread, threads),
              ebb_share_start(all->rows, thread + 1, threads));
}

/* One row, as subtrees of `points` each. */
typedef struct {
    ebb_team_work work;
    const reduction *all;
    int64_t first;
    int64_t end;
    int64_t points;
    int64_t count;
    char *results;
} subtrees;

static void fold_share_of_subtrees(const ebb_team_work *work, int thread, int threads) {
    const subtrees *row = (const subtrees *)work;
    const int64_t share_end = ebb_share_start(row->count, thread + 1, threads);
    for (int64_t i = ebb_share_start(row->count, thread, threads); i < share_end; i++) {
        int64_t first = row->first + i * row->points;
        fold_points(row->all, first, ebb_internal_least(first + row->points, row->end),
                    row->results + (size_t)i * row->all->term_size);
    }
}

static int64_t fold_row_as_team(const reduction *all, int64_t row) {
    EBB_TERMS(results, TEAM_BYTES);
    const int64_t length = all->given.row_length;
    subtrees parts = {{.run = fold_share_of_subtrees},
                      all,
                      row * length,
                      (row + 1) * length,
                      all->given.reducer->leaf,
                      leaves_in(all, length),
                      results};
    for (; (size_t)parts.count * all->term_size > TEAM_BYTES; parts.count = (parts.count + 1) / 2)
        parts.points *= 2;
    const int64_t nanoseconds = ebb_spread(all->given.threads, &parts.work);
    all->given.reducer->merge(results, parts.count);
    memcpy(result_of_row(all, row), results, all->term_size);
    return nanoseconds;
}

int64_t ebb_reduce_on_host(const ebb_host_reduction *given) {
    reduction all = {
        {.run = fold_share_of_rows}, *given, ebb_internal_size(given->reducer->dtype), 1};
    for (int axis = 0; axis < given->result->rank; axis++)
        all.rows *= given->result->dims[axis];
    const int64_t leaves = leaves_in(&all, given->row_length);
    int64_t nanoseconds = 0;
    if (all.rows * given->row_length < given->threads.least_points || all.rows * leaves == 1)
        fold_rows(&all, 0, all.rows);
    else if (all.rows >= ebb_internal_least(leaves, ROWS_FOR_ANY_TEAM))
        nanoseconds = ebb_spread(given->threads, &all.work);
    else
        for (int64_t row = 0; row < all.rows; row++)
            nanoseconds += fold_row_as_team(&all, row);
    return nanoseconds;
}
