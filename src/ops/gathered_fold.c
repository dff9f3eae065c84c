#include "ops/gathered_fold.h"

#include "kernel/reduce.h"
#include "ops/fold.h"

#include <assert.h>
#include <stdalign.h>
#include <string.h>

/* No leaf's elements take more bytes than this. */
#define LEAF_BYTES (EBB_INTERNAL_LEAF(float) * sizeof(float))

/* Which of an axis's pitches is the buffer's. The inputs' come before it. */
#define BUFFER 2

/* From this many bytes on, a call of memcpy copies a row sooner than a loop over its elements. */
#define LONG_ROW_BYTES 64

typedef struct {
    const ebb_internal_kernel *kernel;
    const ebb_slabs *slabs;
} gathering;

EBB_INTERNAL_INLINE void copy_each(char *to, const char *from, ebb_axis row, int input,
                                   size_t size) {
    for (size_t i = 0; i < row.count; i++)
        memcpy(to + i * row.pitches[BUFFER], from + i * row.pitches[input], size);
}

/* The constant sizes let each copy be one instruction. */
static void copy_row(char *to, const char *from, const ebb_axis *row, int input, size_t size) {
    if (row->pitches[input] == size && row->pitches[BUFFER] == size)
        memcpy(to, from, row->count * size);
    else if (size == 1)
        copy_each(to, from, *row, input, 1);
    else if (size == 2)
        copy_each(to, from, *row, input, 2);
    else if (size == 4)
        copy_each(to, from, *row, input, 4);
    else if (size == 8)
        copy_each(to, from, *row, input, 8);
    else
        copy_each(to, from, *row, input, 16);
}

static void copy_box(char *to, const char *from, ebb_axes *box, int input, size_t size) {
    const bool has_long_rows = box->axes[0].count * size >= LONG_ROW_BYTES;
    const ebb_axis row = ebb_axes_remove(box, has_long_rows ? 0 : ebb_longest_axis(box, 0));
    size_t offsets[EBB_MAX_TOGETHER] = {0};
    size_t *const each_offset[] = {&offsets[0], &offsets[1], &offsets[BUFFER]};
    do
        copy_row(to + offsets[BUFFER], from + offsets[input], &row, input, size);
    while (ebb_axes_step(box, each_offset, EBB_MAX_TOGETHER));
}

/* Finds the largest box of at most `most` consecutive elements that starts with number `first`. It
 * is whole along every axis but its last. Gives the number of its elements. */
static size_t find_box(ebb_axes *box, const ebb_axes *all, size_t first, size_t most, size_t size) {
    assert(all->rank > 0);
    size_t length = 1;
    box->rank = 0;
    for (bool is_whole = true; is_whole && box->rank < all->rank; box->rank++) {
        const size_t dim = all->axes[box->rank].count;
        ebb_axis *axis = &box->axes[box->rank];
        *axis = all->axes[box->rank];
        axis->count = ebb_smaller(dim - first / length % dim, most / length);
        axis->pitches[BUFFER] = length * size;
        length *= axis->count;
        is_whole = axis->count == dim;
    }
    return length;
}

static const char *address_of(const ebb_slabs *slabs, int input, size_t number) {
    const char *address = slabs->arrays[input]->data;
    for (const ebb_axis *axis = slabs->axes.axes; number > 0; number /= axis++->count)
        address += number % axis->count * axis->pitches[input];
    return address;
}

static void gather(char *to, const ebb_slabs *slabs, int input, size_t first, size_t count) {
    const size_t size = ebb_internal_size(slabs->arrays[input]->dtype);
    for (size_t done = 0, length; done < count; done += length) {
        ebb_axes box;
        length = find_box(&box, &slabs->axes, first + done, count - done, size);
        copy_box(to + done * size, address_of(slabs, input, first + done), &box, input, size);
    }
}

static void fold_runs(const void *form, const ebb_internal_runs *runs) {
    const gathering *job = form;
    const size_t term_size = ebb_internal_size(ebb_reducer_of(job->kernel)->dtype);
    alignas(64) char buffers[BUFFER][LEAF_BYTES];
    char *result = runs->results;
    for (int64_t first = runs->first; first < runs->end; first += runs->length) {
        const int64_t count = ebb_internal_least(runs->length, runs->end - first);
        for (int input = 0; input < job->slabs->count; input++)
            gather(buffers[input], job->slabs, input, (size_t)first, (size_t)count);
        ebb_fold_dense(job->kernel, result, buffers[0], buffers[job->slabs->count - 1], count);
        result += (size_t)runs->result_stride * term_size;
    }
}

void ebb_fold_gathered(ebb_internal_kernel *kernel, const ebb_slabs *slabs,
                       const ebb_array *result) {
    const ebb_job job = {kernel, ebb_internal_box_1(ebb_array_length(slabs->arrays[0])),
                         .form = (char *)&(gathering){kernel, slabs},
                         .binding = {.stream = slabs->stream}, .result = result};
    ebb_reduce_on_host_with(&job, fold_runs);
    ebb_job_count_launch(&job);
}
