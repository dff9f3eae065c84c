/* Copies and fills. A blit takes only one row of whole words, and only a pattern of one byte.
 * Kernels do the rest, and whatever is too short to pay for a change of encoder. */
#include "backends/metal/metal.h"
#include "backends/metal/transfer_kernels.h"
#include "os/sizes.h"

#define SHORTEST_BLIT EBB_MIB
#define LONGEST_BLIT (2048 * EBB_MIB) /* One of over 4 GiB may fail in silence. */
#define GROUPS_IN_ROW 65536

typedef struct {
    transfer_job job;
    void *buffers[2]; /* To, and from, which is NULL for a fill. */
} order;

static ebb_status launch(const ebb_queue *queue, order *given) {
    const ebb_function *kernels;
    EBB_TRY(ebb_metal_transfer_kernels(queue, &kernels));
    const ebb_function *kernel = &kernels[given->buffers[1] ? EBB_METAL_COPY : EBB_METAL_FILL];
    size_t group = ebb_smaller(EBB_METAL_GROUP_ITEMS, kernel->max_group_items);
    size_t groups = (given->job.units - 1) / group + 1;
    given->job.grid_width = GROUPS_IN_ROW * group;
    return ebb_metal_launch(queue, &(ebb_grid){
                                       .function = kernel,
                                       .groups = {ebb_smaller(groups, GROUPS_IN_ROW),
                                                  (groups - 1) / GROUPS_IN_ROW + 1, 1},
                                       .group = {group, 1, 1},
                                       .block = &given->job,
                                       .block_size = sizeof given->job,
                                       .buffers = given->buffers,
                                       .buffer_count = given->buffers[1] ? 2 : 1,
                                   });
}

static void blit(objc_id encoder, const ebb_queue *queue, const void *details) {
    (void)queue;
    const order *given = details;
    const transfer_job *job = &given->job;
    for (size_t done = 0, bytes = job->units * job->unit; done < bytes; done += LONGEST_BLIT) {
        ns_range to = {job->to + done, ebb_smaller(bytes - done, LONGEST_BLIT)};
        if (given->buffers[1])
            SEND(encoder, copy, given->buffers[1], job->from + done, given->buffers[0], to.location,
                 to.length);
        else
            SEND(encoder, fill, given->buffers[0], to, (uint8_t)job->pattern[0]);
    }
}

static ebb_status submit(const ebb_queue *queue, order *given, size_t width, size_t rows,
                         bool may_blit) {
    transfer_job *job = &given->job;
    uint64_t all =
        8 | width | job->to | job->from | (rows > 1 ? job->to_pitch | job->from_pitch : 0);
    job->unit = all & -all;
    job->row_units = width / job->unit;
    job->units = rows * job->row_units;
    if (may_blit && rows == 1 && job->unit >= 4 && width >= SHORTEST_BLIT)
        return ebb_metal_encode(queue, true, width / (256 * EBB_KIB), blit, given);
    return launch(queue, given);
}

ebb_status ebb_metal_copy(const ebb_queue *queue, const ebb_transfer *transfer) {
    const ebb_endpoint *to = &transfer->to;
    const ebb_endpoint *from = &transfer->from;
    order copy = {
        {.to = to->offset, .to_pitch = to->pitch, .from = from->offset, .from_pitch = from->pitch},
        {to->block->handle, from->block->handle}};
    return submit(queue, &copy, transfer->width, transfer->rows, true);
}

ebb_status ebb_metal_fill(const ebb_queue *queue, const ebb_block *block, size_t offset,
                          size_t bytes, const void *pattern, size_t pattern_size) {
    order fill = {{.to = offset}, {block->handle, NULL}};
    for (size_t i = 0; i < sizeof fill.job.pattern; i++)
        ((char *)fill.job.pattern)[i] = ((const char *)pattern)[i % pattern_size];
    return submit(queue, &fill, bytes, 1, pattern_size == 1);
}
