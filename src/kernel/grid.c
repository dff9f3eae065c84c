/* Queueing a job on a device: packing its block, and covering its range with groups of items. */
#include "base/error.h"
#include "kernel/compiled.h"
#include "kernel/entry.h"
#include "kernel/job.h"

#include <string.h>

typedef struct {
    const ebb_job *job;
    ebb_argument_block block;
    void *buffers[EBB_MAX_BUFFERS];
    ebb_grid grid;
} packet;

/* A device is handed each array as a buffer, with an offset where the host has an address. */
static ebb_status add_buffer(const ebb_leaf *leaf, void *context) {
    packet *packed = context;
    const ebb_array *array = ebb_leaf_array(leaf, packed->job->arguments);
    packed->block.form[ebb_array_words_at(leaf->form_offset, array->rank).data] =
        array->internal_offset;
    packed->buffers[packed->grid.buffer_count++] = array->internal_block->handle;
    return EBB_OK;
}

/* Smaller for a short range, so that it still spreads over the device, but never below a warp. */
static size_t group_items(const ebb_job *job, const ebb_function *function) {
    size_t items = job->binding.stream->device->facts.group_items;
    while (items >= 8 * 32 && (size_t)ebb_job_items(job) < 16 * items)
        items /= 8;
    while (items > function->max_group_items)
        items /= 2;
    return items;
}

/* Some drivers compile again for each shape of group, so there are few. A side is no longer than
 * the range, which keeps most groups whole, and the outermost takes all that is left. */
static void choose_group(const ebb_job *job, ebb_grid *grid) {
    const ebb_device_facts *facts = &job->binding.stream->device->facts;
    size_t left = group_items(job, grid->function);
    for (int side = 0; side < 3; side++) {
        size_t size = side < job->kernel->rank ? left : 1;
        while (side + 1 < job->kernel->rank && size > (size_t)job->box.end[2 - side])
            size = ebb_larger(size / 4, 1);
        grid->group[side] = ebb_smaller(size, facts->max_group[side]);
        left /= grid->group[side];
    }
}

/* One launch, unless the range has more groups along some side than the device allows. */
static ebb_status cover(packet *packed, int side) {
    const ebb_stream *stream = packed->job->binding.stream;
    if (side < 0)
        return stream->device->backend->launch(&stream->queue, &packed->grid);
    size_t group = packed->grid.group[side];
    size_t most = group * stream->device->facts.max_groups[side];
    size_t end = (size_t)packed->block.box.end[2 - side];
    for (size_t first = 0; first < end; first += most) {
        packed->block.box.first[2 - side] = (int64_t)first;
        packed->grid.groups[side] = (ebb_smaller(end - first, most) + group - 1) / group;
        EBB_TRY(cover(packed, side - 1));
    }
    return EBB_OK;
}

ebb_status ebb_job_queue_on_device(const ebb_job *job, const ebb_block *fault) {
    const ebb_function *functions;
    EBB_TRY(ebb_device_check_reachable(job->binding.stream->device));
    EBB_TRY(ebb_find_functions(job->kernel, job->binding.stream, &functions));
    packet packed;
    packed.job = job;
    packed.grid = (ebb_grid){.function = &functions[job->binding.is_strided],
                             .block = &packed.block,
                             .block_size = ebb_argument_block_size(job->kernel),
                             .buffers = packed.buffers};
    packed.block.box = job->box;
    memcpy(packed.block.form, job->form, job->kernel->form_size);
    ebb_each_array(job->kernel->parameters, add_buffer, &packed);
    if (fault)
        packed.buffers[packed.grid.buffer_count++] = fault->handle;
    choose_group(job, &packed.grid);
    return cover(&packed, 2);
}
