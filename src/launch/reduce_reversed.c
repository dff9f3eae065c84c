#include "launch/reduce_reversed.h"

#include "launch/reduce_host.h"
#include "launch/team.h"

#include <assert.h>
#include <string.h>

/* Half of the smallest first-level cache. */
#define BUFFER_BYTES (16 * EBB_KIB)

/* Where the first index is kept, the totals of this many bytes of its values are found at once. */
#define TOTALS_BYTES (2 * EBB_KIB)

typedef struct {
    ebb_team_work work;
    const ebb_job *job;
    ebb_internal_lister *lister;
    const ebb_internal_reversal *reversal;
    int64_t term_size;
    int64_t most_totals; /* At once. */
    int64_t most_slices; /* In a buffer. It does not depend on how threads share the totals. */
} reduction;

/* A part of the range, whose points are numbered with axis 0 innermost. Each `width` of them make a
 * *slice*, which has one term for each of the part's totals. */
typedef struct {
    ebb_internal_box box;
    int64_t width;
} block;

/* Keeps as many of a box's points as lie in a rectangle, from number `first` on, but no more than
 * `most`. Gives their count. */
static int64_t cut_rectangle(ebb_internal_box *box, int64_t first, int64_t most) {
    int64_t count = 1;
    bool may_grow = true;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t length = box->end[axis] - box->first[axis], index = first % length;
        const int64_t taken = may_grow ? ebb_internal_least(length - index, most / count) : 1;
        box->first[axis] += index;
        box->end[axis] = box->first[axis] + taken;
        may_grow &= taken == length;
        count *= taken;
        first /= length;
    }
    return count;
}

/* Not inlined, so that its buffer is not on the stack at every level of fold_slices. */
__attribute__((noinline)) static void fold_buffer(const reduction *all, const block *part,
                                                  int64_t first, int64_t slices, void *totals) {
    EBB_TERMS(terms, BUFFER_BYTES);
    const int64_t count = slices * part->width, slice_size = part->width * all->term_size;
    for (int64_t listed = 0; listed < count;) {
        ebb_internal_listing listing = {part->box, terms + listed * all->term_size};
        listed += cut_rectangle(&listing.box, first * part->width + listed, count - listed);
        all->lister(all->job->form, &listing);
    }
    for (; slices > 1; slices -= slices / 2)
        all->reversal->pair_up(terms, terms + (slices - slices / 2) * slice_size,
                               slices / 2 * part->width);
    memcpy(totals, terms, (size_t)slice_size);
}

/* The leaves of a reduction to one total. */
static void fold_runs(const void *context, const ebb_internal_runs *runs) {
    const reduction *all = context;
    const block whole = {all->job->box, 1};
    char *total = runs->results;
    for (int64_t first = runs->first; first < runs->end; first += runs->length) {
        fold_buffer(all, &whole, first, ebb_internal_least(runs->length, runs->end - first), total);
        total += runs->result_stride * all->term_size;
    }
}

static void fold_slices(const reduction *all, const block *part, int64_t first, int64_t slices,
                        void *totals) {
    if (slices <= all->most_slices) {
        fold_buffer(all, part, first, slices, totals);
        return;
    }
    const int64_t buffers = ebb_divide_up(slices, all->most_slices);
    const int64_t earlier = buffers / 2 * all->most_slices;
    EBB_TERMS(later, TOTALS_BYTES);
    fold_slices(all, part, first, earlier, totals);
    fold_slices(all, part, first + earlier, slices - earlier, later);
    all->reversal->pair_up(totals, later, part->width);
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
    EBB_TERMS(totals, TOTALS_BYTES);
    fold_slices(all, &part, 0, ebb_job_row_length(all->job), totals);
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
        for (int64_t first = start; first < end; first += all->most_totals)
            fold_totals(all, first, ebb_internal_least(all->most_totals, end - first), column);
}

int64_t ebb_reduce_reversed(const ebb_job *job, ebb_internal_lister *lister, ebb_threads threads) {
    ebb_internal_reducer reducer = *ebb_reducer_of(job->kernel);
    const int64_t term_size = (int64_t)ebb_internal_size(reducer.dtype);
    assert(term_size > 0);
    const int64_t buffer_terms = (int64_t)BUFFER_BYTES / term_size;
    reduction all = {{.run = fold_share}, job, lister, reducer.reversal, .term_size = term_size};
    if (job->result->rank == 0) {
        reducer.leaf = (int64_t)1 << (63 - __builtin_clzll((uint64_t)buffer_terms));
        return ebb_reduce_on_host(&(ebb_host_reduction){
            &reducer, threads, fold_runs, &all, .result = job->result, ebb_job_points(job)});
    }
    all.most_totals = ebb_internal_least(job->result->dims[0], (int64_t)TOTALS_BYTES / term_size);
    all.most_slices = buffer_terms / all.most_totals;
    if (ebb_job_points(job) >= threads.least_points)
        return ebb_spread(threads, &all.work);
    fold_share(&all.work, 0, 1);
    return 0;
}
