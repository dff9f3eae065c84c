#include "device/wrapping.h"

#include "base/error.h"
#include "device/block.h"
#include "device/lifetime.h"

#include <ebbpool/wrap.h>

#include <search.h>
#include <stdlib.h>

void ebb_wrapping_start(ebb_stream *stream) {
    ebb_wrapping *wrapping = &stream->wrapping;
    ebb_lifetime_flag(&wrapping->lifetime, EBB_LIFETIME_OWNED | EBB_LIFETIME_WRAPPED);
    for (ebb_memory memory = 0; memory < EBB_COUNT_OF(wrapping->by_memory); memory++) {
        ebb_block *block = &wrapping->by_memory[memory];
        *block = ebb_block_empty(stream, memory);
        if (!ebb_device_has(stream->device, EBB_TRAIT_ADDRESSES))
            continue;
        block->handle = (void *)EBB_INTERNAL_WRAP_ORIGIN;
        block->host = block->host ? block->handle : NULL;
    }
}

static int compare_handles(const void *a, const void *b) {
    uintptr_t first = (uintptr_t)((const ebb_block *)a)->handle;
    uintptr_t second = (uintptr_t)((const ebb_block *)b)->handle;
    return (first > second) - (first < second);
}

void ebb_wrapping_end(ebb_stream *stream) {
    ebb_wrapping *wrapping = &stream->wrapping;
    ebb_lifetime_end(&wrapping->lifetime);
    while (wrapping->by_buffer) {
        ebb_block *root = *(ebb_block **)wrapping->by_buffer;
        tdelete(root, &wrapping->by_buffer, compare_handles);
        free(root);
    }
}

/* A known handle may now be another buffer's, since the program can have released the first. */
static ebb_block *keep(ebb_wrapping *wrapping, const ebb_block *inspected) {
    ebb_block **known = tfind(inspected, &wrapping->by_buffer, compare_handles);
    if (known) {
        if ((*known)->host != inspected->host)
            (*known)->host = inspected->host;
        return *known;
    }
    ebb_block *made = malloc(sizeof *made);
    if (!made)
        return NULL;
    *made = *inspected;
    if (tsearch(made, &wrapping->by_buffer, compare_handles))
        return made;
    free(made);
    return NULL;
}

static ebb_status find_for_buffer(ebb_stream *stream, const void *buffer, size_t *offset,
                                  size_t bytes, ebb_block **block) {
    ebb_block inspected = ebb_block_empty(stream, EBB_MEMORY_DEVICE);
    inspected.handle = (void *)buffer;
    size_t start = 0;
    EBB_TRY(ebb_device_check_reachable(stream->device));
    EBB_TRY(stream->device->backend->inspect(&stream->queue, &inspected, &start));
    if (*offset > inspected.size || bytes > inspected.size - *offset)
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "it takes %zu bytes from offset %zu on, and the buffer has only %zu", bytes,
                        *offset, inspected.size);
    *offset += start;
    ebb_mutex_lock(&stream->lock);
    *block = keep(&stream->wrapping, &inspected);
    ebb_mutex_unlock(&stream->lock);
    return *block ? EBB_OK : ebb_fail_host_memory();
}

static ebb_status find_offset_of(uintptr_t address, size_t *offset) {
    if (address < EBB_INTERNAL_WRAP_ORIGIN || address >= EBB_INTERNAL_MAX_BYTES ||
        *offset >= EBB_INTERNAL_MAX_BYTES)
        return ebb_fail(EBB_ERROR_ARGUMENT, "%p with an offset of %zu is no address of memory",
                        (void *)address, *offset);
    *offset += address - EBB_INTERNAL_WRAP_ORIGIN;
    return EBB_OK;
}

/* Code that takes any address that the device can reach names it the device's, which is harmless.
 */
static ebb_status check_kind(ebb_stream *stream, const void *address, ebb_memory *named) {
    static const char *const constants[] = {"EBB_MEMORY_DEVICE", "EBB_MEMORY_PINNED",
                                            "EBB_MEMORY_MANAGED"};
    ebb_memory found;
    EBB_TRY(ebb_device_check_reachable(stream->device));
    EBB_TRY(stream->device->backend->classify(&stream->queue, address, &found));
    if (*named != found && *named != EBB_MEMORY_DEVICE)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the address is in %s memory, and not %s. Pass %s",
                        ebb_memory_names[found], ebb_memory_names[*named], constants[found]);
    *named = found;
    return EBB_OK;
}

ebb_status ebb_wrapping_find(ebb_stream *stream, ebb_memory memory, const void *buffer,
                             size_t *offset, size_t bytes, ebb_block **block) {
    *block = ebb_wrapping_of_addresses(&stream->wrapping, memory);
    if (bytes == 0) {
        *offset = 0;
        return EBB_OK;
    }
    if (!buffer)
        return ebb_fail(EBB_ERROR_ARGUMENT, "its memory is NULL");
    if (!ebb_device_has(stream->device, EBB_TRAIT_ADDRESSES))
        return find_for_buffer(stream, buffer, offset, bytes, block);
    EBB_TRY(find_offset_of((uintptr_t)buffer, offset));
    if (stream->device->backend->classify)
        EBB_TRY(check_kind(stream, ebb_block_address(*block, *offset), &memory));
    *block = ebb_wrapping_of_addresses(&stream->wrapping, memory);
    return EBB_OK;
}
