/* Reductions on the CPU.
 *
 * The kernel folds leaves, and the leaves of a row are merged as a binary tree: neighbours in
 * pairs, then those pairs in pairs. Any 2^n leaves that start at a multiple of 2^n are a subtree.
 * Batches and threads take whole subtrees, so they never change the order of combining. */
#include "kernel/reduce.h"
#include "kernel/team.h"

#include <stdalign.h>
#include <string.h>

/* Room on the stack for the results of a batch of leaves, and for those of a team's subtrees. */
#define BATCH_BYTES (4 * EBB_KIB)
#define TEAM_BYTES (16 * EBB_KIB)

/* From this many rows on, threads take whole rows, and the unevenness of their shares is small. */
#define ROWS_FOR_ANY_TEAM 1024

/* More arrays than this are taken to overlap. */
#define MAX_COMPARED_ARRAYS 64

#define TERMS(name, bytes) alignas(EBB_INTERNAL_MAX_TERM_BYTES) char(name)[bytes]

typedef struct {
    ebb_team_work work;
    const ebb_job *job;
    const ebb_internal_reducer *reducer;
    ebb_internal_fold *fold;
    size_t term_size;
    ebb_result_layout result;
} reduction;

static void fold_runs(const reduction *all, int64_t first, int64_t end, int64_t length,
                      void *results, int64_t result_stride) {
    const ebb_internal_runs runs = {
        ebb_range_dims(all->job), first, end, length, results, result_stride};
    all->fold(all->job->form, &runs);
}

static int64_t leaves_in(const reduction *all, int64_t points) {
    return ((points - 1) >> __builtin_ctzll((uint64_t)all->reducer->leaf)) + 1;
}

/* Not inlined, so that its buffer is not on the stack at every level of fold_points. */
__attribute__((noinline)) static void fold_batch(const reduction *all, int64_t first, int64_t end,
                                                 void *result) {
    TERMS(terms, BATCH_BYTES);
    fold_runs(all, first, end, all->reducer->leaf, terms, 1);
    all->reducer->merge(terms, leaves_in(all, end - first));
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
    int64_t middle = first + left_leaves * all->reducer->leaf;
    TERMS(halves, 2 * EBB_INTERNAL_MAX_TERM_BYTES);
    fold_points(all, first, middle, halves);
    fold_points(all, middle, end, halves + all->term_size);
    all->reducer->merge(halves, 2);
    memcpy(result, halves, all->term_size);
}

static void *result_of_row(const reduction *all, ebb_internal_point row) {
    int64_t offset = ebb_internal_offset_of(row, all->result.strides);
    return (char *)all->job->result->data + (size_t)offset * all->term_size;
}

static void fold_rows(const reduction *all, int64_t first, int64_t end) {
    const ebb_result_layout *result = &all->result;
    const int64_t length = result->row_length;
    for (int64_t row = first, count; row < end; row += count) {
        ebb_internal_point place = ebb_internal_point_at(row, result->dims);
        if (length > all->reducer->leaf) {
            count = 1;
            fold_points(all, row * length, (row + 1) * length, result_of_row(all, place));
        } else {
            count = ebb_internal_least(end - row, result->dims.k - place.k);
            fold_runs(all, row * length, (row + count) * length, length, result_of_row(all, place),
                      result->strides.k);
        }
    }
}

static void fold_share_of_rows(const ebb_team_work *work, int thread, int threads) {
    const reduction *all = (const reduction *)work;
    fold_rows(all, ebb_share_start(all->result.rows, thread, threads),
              ebb_share_start(all->result.rows, thread + 1, threads));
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

static void fold_row_as_team(const reduction *all, int64_t row) {
    TERMS(results, TEAM_BYTES);
    const int64_t length = all->result.row_length;
    subtrees parts = {{.run = fold_share_of_subtrees},
                      all,
                      row * length,
                      (row + 1) * length,
                      all->reducer->leaf,
                      leaves_in(all, length),
                      results};
    for (; (size_t)parts.count * all->term_size > TEAM_BYTES; parts.count = (parts.count + 1) / 2)
        parts.points *= 2;
    ebb_spread(all->job->kernel, &parts.work);
    all->reducer->merge(results, parts.count);
    memcpy(result_of_row(all, ebb_internal_point_at(row, all->result.dims)), results,
           all->term_size);
}

/* The bytes that each array of a job spans. */
typedef struct {
    const ebb_job *job;
    int count;
    struct {
        uintptr_t start;
        uintptr_t end;
        bool is_written;
    } spans[MAX_COMPARED_ARRAYS];
} span_list;

/* Fails, with no message, if the array may share a byte with an earlier one and either is written.
 */
static ebb_status add_span(const ebb_leaf *leaf, void *context) {
    span_list *list = context;
    const ebb_array array = ebb_job_array(list->job, leaf);
    uintptr_t start = (uintptr_t)array.data;
    uintptr_t end = start + ebb_array_extent(&array);
    if (list->count == MAX_COMPARED_ARRAYS)
        return EBB_ERROR_LIMIT;
    for (int i = 0; i < list->count; i++)
        if ((list->spans[i].is_written || !leaf->read_only) && start < list->spans[i].end &&
            list->spans[i].start < end)
            return EBB_ERROR_ARGUMENT;
    list->spans[list->count].start = start;
    list->spans[list->count].end = end;
    list->spans[list->count++].is_written = !leaf->read_only;
    return EBB_OK;
}

static bool are_arrays_apart(const ebb_job *job) {
    span_list list;
    list.job = job;
    list.count = 0;
    return ebb_each_array(job->kernel->parameters, add_span, &list) == EBB_OK;
}

/* A scalar result may be one of the arrays, so it is written only after the last term. */
static void fold_alone(const reduction *all) {
    if (all->job->result->rank == 0)
        fold_points(all, 0, all->result.row_length, all->job->result->data);
    else
        fold_rows(all, 0, all->result.rows);
}

void ebb_reduce_on_host_with(const ebb_job *job, ebb_internal_fold *fold) {
    const ebb_internal_reducer *reducer = ebb_reducer_of(job->kernel);
    reduction all = {
        {.run = fold_share_of_rows}, job, reducer, fold, ebb_internal_size(reducer->dtype),
        ebb_layout_of_result(job)};
    const int64_t rows = all.result.rows;
    const int64_t leaves = leaves_in(&all, all.result.row_length);
    if (ebb_job_points(job) < job->kernel->parallel_items || rows * leaves == 1)
        fold_alone(&all);
    else if (rows >= ebb_internal_least(leaves, ROWS_FOR_ANY_TEAM))
        ebb_spread(job->kernel, &all.work);
    else
        for (int64_t row = 0; row < rows; row++)
            fold_row_as_team(&all, row);
}

void ebb_reduce_on_host(const ebb_job *job) {
    const bool needs_any_fold = job->binding.is_strided || !are_arrays_apart(job);
    ebb_reduce_on_host_with(job, ebb_reducer_of(job->kernel)->folds[needs_any_fold]);
}
