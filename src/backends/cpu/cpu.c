/* The host as a device. The blocks of pools and caches grow in place, each in its plot. */
#include "backends/backend.h"
#include "backends/cpu/plots.h"
#include "base/error.h"
#include "base/text.h"
#include "os/heap.h"
#include "os/pages.h"

#include <stdlib.h>
#include <string.h>

#define ALIGNMENT 64

static ebb_status cpu_open(int *device_count) {
    *device_count = 1;
    return EBB_OK;
}

static ebb_status cpu_describe(int device, ebb_device_facts *facts) {
    (void)device;
    *facts = (ebb_device_facts){
        .model = "the host",
        .memory_bytes = ebb_os_physical_memory(),
        .largest_block = (size_t)1 << 47,
        .alignment = ALIGNMENT,
        .memories = 1 << EBB_MEMORY_DEVICE,
        .widest_fill = 1,
        /* A group's shared memory and its items' own variables are on the thread's stack. */
        .max_group_items = 4096,
        .max_group = {4096, 4096, 4096},
        .shared_bytes = 256 * EBB_KIB,
    };
    return EBB_OK;
}

static ebb_status cpu_open_queue(ebb_queue *queue) {
    return queue->borrowed ? ebb_fail(EBB_ERROR_UNSUPPORTED, "the CPU has no native streams")
                           : EBB_OK;
}

static void cpu_close_queue(const ebb_queue *queue) {
    (void)queue;
}

static ebb_status refused(size_t size) {
    return ebb_fail(EBB_ERROR_MEMORY, "the system refused %s of memory",
                    ebb_bytes_text(size).chars);
}

/* From malloc's heap and of the exact size, so that memory checkers see each array. */
static ebb_status cpu_allocate(const ebb_queue *queue, ebb_block *block) {
    (void)queue;
    block->handle = block->host = ebb_aligned_malloc(ALIGNMENT, block->size);
    return block->host ? EBB_OK : refused(block->size);
}

/* A block that gets no plot cannot grow. A pool then goes on in a chain, and a cache in segments.
 */
static ebb_status cpu_allocate_pages(ebb_block *block, bool may_grow) {
    char *start = may_grow ? ebb_plot_take(block->size, &block->span) : NULL;
    if (!start) {
        start = ebb_pages_map(block->size);
        block->span = block->size;
    }
    block->handle = block->host = start;
    return start ? EBB_OK : refused(block->size);
}

static ebb_status cpu_map(const ebb_block *block, size_t offset, size_t size) {
    ebb_pages_outcome outcome = ebb_pages_map_at(block->host + offset, size);
    if (outcome == EBB_PAGES_OCCUPIED)
        return EBB_ERROR_UNAVAILABLE;
    return outcome == EBB_PAGES_MAPPED ? EBB_OK : refused(size);
}

static ebb_status given_back_if(bool succeeded) {
    return succeeded ? EBB_OK : ebb_fail(EBB_ERROR_DEVICE, "the system would not take memory back");
}

static ebb_status cpu_unmap(const ebb_block *block, size_t offset, size_t size) {
    return given_back_if(ebb_pages_unmap(block->host + offset, size));
}

static ebb_status cpu_discard(const ebb_block *block, size_t offset, size_t size) {
    return given_back_if(ebb_pages_discard(block->host + offset, size));
}

static bool cpu_move_pages(const ebb_block *from, size_t offset, size_t size, ebb_block *to) {
    to->handle = to->host = ebb_pages_move(from->host + offset, size, to->size);
    to->span = to->size;
    return to->host != NULL;
}

static ebb_status cpu_release(const ebb_queue *queue, const ebb_block *block) {
    (void)queue;
    if (block->span == 0) {
        ebb_aligned_free(block->host);
        return EBB_OK;
    }
    if (block->size > 0)
        EBB_TRY(cpu_unmap(block, 0, block->size));
    ebb_pages_end_span(block->host);
    ebb_plot_give_back(block->host);
    return EBB_OK;
}

static char *start_of(const ebb_endpoint *endpoint) {
    return (endpoint->block ? endpoint->block->host : endpoint->host) + endpoint->offset;
}

static inline void copy_rows(ebb_transfer transfer, size_t width) {
    char *to = start_of(&transfer.to);
    const char *from = start_of(&transfer.from);
    for (size_t row = 0; row < transfer.rows; row++)
        memcpy(to + row * transfer.to.pitch, from + row * transfer.from.pitch, width);
}

static ebb_status cpu_copy(const ebb_queue *queue, const ebb_transfer *transfer) {
    (void)queue;
    /* With a constant width, a row of one element is a move instead of a call. */
    if (transfer->width == 4)
        copy_rows(*transfer, 4);
    else if (transfer->width == 8)
        copy_rows(*transfer, 8);
    else
        copy_rows(*transfer, transfer->width);
    return EBB_OK;
}

static ebb_status cpu_fill(const ebb_queue *queue, const ebb_block *block, size_t offset,
                           size_t bytes, const void *pattern, size_t pattern_size) {
    (void)queue;
    char *start = block->host + offset;
    if (pattern_size == 1) {
        memset(start, *(const unsigned char *)pattern, bytes);
        return EBB_OK;
    }
    char line[ALIGNMENT];
    for (size_t i = 0; i < sizeof line; i += pattern_size)
        memcpy(line + i, pattern, pattern_size);
    size_t whole_lines = ebb_round_down(bytes, sizeof line);
    for (size_t i = 0; i < whole_lines; i += sizeof line)
        memcpy(start + i, line, sizeof line);
    memcpy(start + whole_lines, line, bytes - whole_lines);
    return EBB_OK;
}

const ebb_backend ebb_cpu_backend = {
    .name = "cpu",
    .traits = EBB_TRAIT_HOST | EBB_TRAIT_ADDRESSES,
    .open = cpu_open,
    .describe = cpu_describe,
    .open_queue = cpu_open_queue,
    .close_queue = cpu_close_queue,
    .allocate = cpu_allocate,
    .allocate_pages = cpu_allocate_pages,
    .map = cpu_map,
    .unmap = cpu_unmap,
    .discard = cpu_discard,
    .move_pages = cpu_move_pages,
    .release = cpu_release,
    .copy = cpu_copy,
    .fill = cpu_fill,
};
