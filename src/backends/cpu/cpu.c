/* The host as a device. Pool blocks grow in place, inside address space reserved beforehand. */
#include "backends/backend.h"
#include "base/error.h"
#include "base/os.h"
#include "base/text.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define ALIGNMENT 64

static atomic_size_t reservations;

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
    if (posix_memalign(&block->handle, ALIGNMENT, block->size) != 0)
        return refused(block->size);
    block->host = block->handle;
    return EBB_OK;
}

/* A few pools get room for all of memory each. Many cannot all use that much, and would run the
 * process out of address space, so later ones get less. A pool that outgrows its room, or that has
 * none because address space is rationed, goes on in a chain of blocks. */
static size_t room_to_grow(void) {
    if (ebb_os_limits_address_space())
        return 0;
    size_t share = ebb_os_physical_memory() / (1 + reservations / 4);
    return ebb_round_up(share, EBB_HUGE_PAGE);
}

static ebb_status cpu_reserve(const ebb_queue *queue, ebb_block *block) {
    (void)queue;
    size_t reserved = ebb_larger(block->size, room_to_grow());
    char *start = ebb_os_reserve(reserved);
    if (!start && reserved > block->size) {
        reserved = block->size;
        start = ebb_os_reserve(reserved);
    }
    if (!start)
        return refused(block->size);
    if (!ebb_os_commit(start, block->size)) {
        ebb_os_unreserve(start, reserved);
        return refused(block->size);
    }
    reservations++;
    block->handle = block->host = start;
    block->reserved = reserved;
    return EBB_OK;
}

static ebb_status cannot_unmap(void) {
    return ebb_fail(EBB_ERROR_DEVICE, "the system would not take memory back");
}

static ebb_status cpu_commit(const ebb_block *block, size_t offset, size_t size) {
    return ebb_os_commit(block->host + offset, size) ? EBB_OK : refused(size);
}

static ebb_status cpu_decommit(const ebb_block *block, size_t offset, size_t size) {
    return ebb_os_decommit(block->host + offset, size) ? EBB_OK : cannot_unmap();
}

static ebb_status cpu_release(const ebb_queue *queue, const ebb_block *block) {
    (void)queue;
    if (block->reserved == 0) {
        free(block->host);
        return EBB_OK;
    }
    if (!ebb_os_unreserve(block->host, block->reserved))
        return cannot_unmap();
    reservations--;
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
    .size = sizeof(ebb_backend),
    .name = "cpu",
    .traits = EBB_TRAIT_HOST | EBB_TRAIT_ADDRESSES,
    .open = cpu_open,
    .describe = cpu_describe,
    .open_queue = cpu_open_queue,
    .close_queue = cpu_close_queue,
    .allocate = cpu_allocate,
    .reserve = cpu_reserve,
    .commit = cpu_commit,
    .decommit = cpu_decommit,
    .release = cpu_release,
    .copy = cpu_copy,
    .fill = cpu_fill,
};
