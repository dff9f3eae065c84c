#include "launch/grid.h"

#include "base/error.h"
#include "program/compiled.h"

#include <string.h>

/* A short range is cut into about this many groups, so that it still spreads over the device. */
#define FEWEST_GROUPS 16

/* A few of the widest vectors. */
#define FEWEST_POINTS_IN_A_LOOP 64

/* A device is handed each array as a buffer, with an offset where the host has an address. */
static ebb_status add_buffer(const ebb_leaf *leaf, void *context) {
    ebb_packet *packet = context;
    const ebb_array *array = ebb_leaf_array(leaf, packet->job->arguments);
    size_t offset;
    packet->buffers[packet->grid.buffer_count++] = ebb_array_buffer(array, &offset);
    if (packet->job->kernel->shares_buffers) {
        size_t slot = 0;
        while (packet->buffers[slot] != packet->buffers[packet->grid.buffer_count - 1])
            slot++;
        offset = offset * EBB_MOST_SHARED_BUFFERS + slot;
    }
    packet->block.form[ebb_array_words_at(leaf->form_offset, array->rank).data] = offset;
    return EBB_OK;
}

ebb_status ebb_packet_fill(ebb_packet *packet, const ebb_job *job) {
    const ebb_function *functions;
    EBB_TRY(ebb_device_check_reachable(job->binding.stream->device));
    EBB_TRY(ebb_find_functions(job->kernel, job->front_end, job->binding.stream, &functions));
    packet->job = job;
    packet->most_group_items =
        ebb_smaller(functions[0].max_group_items, functions[1].max_group_items);
    const bool is_general = ebb_needs_general_entry(job->kernel, job->binding.stream->device,
                                                    job->binding.is_strided, ebb_job_points(job));
    packet->grid = (ebb_grid){.function = &functions[is_general],
                              .groups = {1, 1, 1},
                              .group = {1, 1, 1},
                              .block = &packet->block,
                              .block_size = ebb_argument_block_size(job->kernel),
                              .buffers = packet->buffers};
    packet->block.box = job->box;
    memcpy(packet->block.form, job->form, job->kernel->form_size);
    ebb_each_array(job->kernel->parameters, add_buffer, packet);
    if (job->kernel->checks_bounds)
        packet->buffers[packet->grid.buffer_count++] = job->scratch->handle;
    if (job->result)
        packet->grid.buffer_count += EBB_REDUCTION_BUFFERS;
    return EBB_OK;
}

static ebb_status launch(const ebb_packet *packet) {
    const ebb_stream *stream = packet->job->binding.stream;
    return stream->device->backend->launch(&stream->queue, &packet->grid);
}

ebb_status ebb_packet_launch_plan(ebb_packet *packet, const ebb_internal_plan *plan, void *to,
                                  void *partials, size_t groups, size_t group_items) {
    memcpy(&packet->block.form[ebb_form_words(packet->job->kernel)], plan, sizeof *plan);
    packet->buffers[packet->grid.buffer_count - 2] = to;
    packet->buffers[packet->grid.buffer_count - 1] = partials;
    packet->grid.groups[0] = groups;
    packet->grid.group[0] = group_items;
    EBB_TRY(launch(packet));
    ebb_job_count_launch(packet->job);
    return EBB_OK;
}

/* Smaller for a short range, but never below a warp. */
static size_t group_items(const ebb_job *job, const ebb_function *function) {
    size_t items = job->binding.stream->device->facts.group_items;
    while (items >= 8 * 32 && (size_t)ebb_job_points(job) < FEWEST_GROUPS * items)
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

/* Each group is one item, which loops over about as many points as another device's has items. */
static ebb_status launch_loops(ebb_packet *packet) {
    const ebb_job *job = packet->job;
    const ebb_device_facts *facts = &job->binding.stream->device->facts;
    size_t left = ebb_smaller(facts->group_items, (size_t)ebb_job_points(job) / FEWEST_GROUPS);
    left = ebb_larger(left, FEWEST_POINTS_IN_A_LOOP);
    for (int side = 0; side < 3; side++) {
        const size_t end = (size_t)job->box.end[2 - side];
        packet->grid.groups[side] = ebb_smaller(ebb_larger(end / left, 1), facts->max_groups[side]);
        left = ebb_larger(left / end, 1);
    }
    return launch(packet);
}

/* One launch, unless the range has more groups along some side than the device allows. */
static ebb_status cover(ebb_packet *packet, int side) {
    if (side < 0)
        return launch(packet);
    const ebb_device_facts *facts = &packet->job->binding.stream->device->facts;
    size_t items = packet->grid.group[side];
    size_t points_per_group = ebb_group_of(packet->job->kernel) ? 1 : items;
    size_t most_groups = facts->max_groups[side];
    if (items > facts->group_items)
        most_groups /= (items - 1) / facts->group_items + 1;
    size_t most = points_per_group * most_groups;
    size_t end = (size_t)packet->block.box.end[2 - side];
    for (size_t first = 0; first < end; first += most) {
        packet->block.box.first[2 - side] = (int64_t)first;
        packet->grid.groups[side] = (ebb_smaller(end - first, most) - 1) / points_per_group + 1;
        EBB_TRY(cover(packet, side - 1));
    }
    return EBB_OK;
}

ebb_status ebb_job_queue_on_device(const ebb_job *job) {
    const ebb_internal_group *group = ebb_group_of(job->kernel);
    ebb_packet packet;
    EBB_TRY(ebb_packet_fill(&packet, job));
    const bool loops = !group && job->binding.stream->device->facts.loops_over_points;
    if (group)
        for (int side = 0; side < 3; side++)
            packet.grid.group[side] = (size_t)group->sides[2 - side];
    else if (!loops)
        choose_group(job, &packet.grid);
    EBB_TRY(loops ? launch_loops(&packet) : cover(&packet, 2));
    ebb_job_count_launch(job);
    return EBB_OK;
}
