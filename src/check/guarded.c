#include "check/guarded.h"

#include "array/fill.h"
#include "array/move.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>

/* A float made of this byte is huge, so a read of a guard shows in the results too. */
/* As a float of any size this is tiny, so adding to it changes it. */
#define GUARD_BYTE 0x1b

typedef struct {
    size_t first;
    size_t end;
} byte_range;

static byte_range guard_before(const ebb_guarded *guarded) {
    return (byte_range){0, guarded->array.internal_offset};
}

static byte_range guard_after(const ebb_guarded *guarded) {
    return (byte_range){guarded->array.internal_offset + guarded->bytes, guarded->block.size};
}

static ebb_array bytes_in(ebb_guarded *guarded, byte_range range) {
    return ebb_bytes_in(&guarded->block, range.first, range.end - range.first);
}

static ebb_status set_guard(ebb_guarded *guarded, byte_range range) {
    ebb_array bytes = bytes_in(guarded, range);
    return ebb_array_fill_element(&bytes, &(unsigned char){GUARD_BYTE});
}

/* A type's poison repeats after this many bytes. */
static size_t poison_period(ebb_dtype dtype) {
    return ebb_dtype_kind(dtype) == EBB_INTERNAL_SIGNED ? ebb_dtype_size(dtype) : 1;
}

static bool is_open_to_the_host_now(const ebb_block *fresh) {
    bool needs_idle_device =
        fresh->memory == EBB_MEMORY_MANAGED && fresh->stream->device->facts.managed_needs_idle;
    return fresh->host && !ebb_stream_is_host(fresh->stream) && !needs_idle_device;
}

/* No queued work uses a fresh block, so the host can prepare it. That spares the wait which queued
 * poison would need before the program could write the array from the host. */
static void prepare_from_host(ebb_guarded *made) {
    const ebb_array *array = &made->array;
    char *bytes = array->data;
    ebb_element poison = ebb_element_poison(array->dtype);
    size_t period = poison_period(array->dtype);
    memset(made->block.host, GUARD_BYTE, array->internal_offset);
    memset(bytes + made->bytes, GUARD_BYTE, made->block.size - guard_after(made).first);
    memcpy(bytes, poison.bytes, period);
    for (size_t done = period; done < made->bytes; done *= 2)
        memcpy(bytes + done, bytes, ebb_smaller(done, made->bytes - done));
    if (array->dtype == EBB_BIT)
        ((uint64_t *)(bytes + made->bytes))[-1] &= ~ebb_unused_bits(array);
}

static ebb_status lay_out(ebb_guarded *made) {
    size_t alignment = ebb_internal_alignment(made->array.dtype);
    size_t guard = ebb_larger(256, made->block.stream->device->facts.alignment);
    EBB_TRY(ebb_block_allocate(
        &made->block, ebb_block_room_for(&made->block, made->bytes, alignment) + 2 * guard));
    ebb_array_place(&made->array, &made->block, ebb_block_align(&made->block, guard, alignment));
    if (made->bytes > 0 && is_open_to_the_host_now(&made->block)) {
        prepare_from_host(made);
        return EBB_OK;
    }
    EBB_TRY(set_guard(made, guard_before(made)));
    EBB_TRY(set_guard(made, guard_after(made)));
    return ebb_array_poison(&made->array);
}

ebb_status ebb_guarded_create(const ebb_block *empty_block, const ebb_array *array, size_t bytes,
                              ebb_guarded **made) {
    *made = malloc(sizeof **made);
    if (!*made)
        return ebb_fail_host_memory();
    **made =
        (ebb_guarded){.block = *empty_block, .array = *array, .bytes = bytes, .is_intact = true};
    ebb_status status = lay_out(*made);
    if (status != EBB_OK && ebb_guarded_destroy(*made) != EBB_OK)
        free(*made);
    return status;
}

ebb_status ebb_guarded_destroy(ebb_guarded *guarded) {
    EBB_TRY(ebb_block_free(&guarded->block));
    free(guarded);
    return EBB_OK;
}

/* Gives the bytes of a range for the host to read, or NULL if they cannot be had. A device's bytes
 * are downloaded into `copy`, which the caller frees. */
static const unsigned char *fetch(ebb_guarded *guarded, byte_range range, void **copy) {
    ebb_array bytes = bytes_in(guarded, range);
    ebb_array on_host = bytes;
    *copy = NULL;
    if (ebb_array_is_on_host(&bytes))
        return bytes.data;
    on_host.internal_block = NULL;
    on_host.data = *copy = malloc(range.end - range.first);
    guarded->is_intact = *copy && ebb_move_uncounted(&on_host, &bytes) == EBB_OK;
    return guarded->is_intact ? *copy : NULL;
}

/* The index of the first byte that breaks the repeating pattern, or `count` if none does. */
static size_t first_change(const unsigned char *bytes, size_t count, const unsigned char *pattern,
                           size_t period) {
    if (memcmp(bytes, pattern, period) == 0 && memcmp(bytes, bytes + period, count - period) == 0)
        return count;
    size_t at = 0;
    while (at < count && bytes[at] == pattern[at % period])
        at++;
    return at;
}

static ebb_status blame(ebb_guarded *guarded, ebb_status status) {
    const ebb_array *array = &guarded->array;
    guarded->is_intact = false;
    return ebb_explain(status, "%s on %s, acquired at %s, was damaged",
                       ebb_shape_text(array->dtype, array->rank, array->dims).chars,
                       ebb_place_name(ebb_block_place(&guarded->block)),
                       guarded->acquired_at.chars);
}

/* `bytes` points at the host's view of the guard. */
static ebb_status check_guard(ebb_guarded *guarded, byte_range guard, const unsigned char *bytes) {
    size_t changed =
        guard.first + first_change(bytes, guard.end - guard.first, &(unsigned char){GUARD_BYTE}, 1);
    if (changed == guard.end)
        return EBB_OK;
    return blame(guarded,
                 ebb_fail(EBB_ERROR_BOUNDS,
                          "byte %td was written, which is %s its %zu bytes. It was released by "
                          "%s%s. Check the indices, or acquire more",
                          (ptrdiff_t)(changed - guarded->array.internal_offset),
                          guard.first == 0 ? "before the start of" : "past the end of",
                          guarded->bytes, guarded->ending.what, guarded->ending.site.chars));
}

static ebb_status fetch_and_check_guard(ebb_guarded *guarded, byte_range guard) {
    void *copy = NULL;
    const unsigned char *bytes = guarded->is_intact ? fetch(guarded, guard, &copy) : NULL;
    ebb_status status = bytes ? check_guard(guarded, guard, bytes) : EBB_OK;
    free(copy);
    return status;
}

ebb_status ebb_guarded_release(ebb_guarded *guarded, const ebb_ending *ending) {
    guarded->ending = *ending;
    EBB_TRY(fetch_and_check_guard(guarded, guard_before(guarded)));
    EBB_TRY(fetch_and_check_guard(guarded, guard_after(guarded)));
    ebb_array storage = ebb_array_storage(&guarded->array);
    guarded->is_intact = guarded->is_intact && ebb_array_poison(&storage) == EBB_OK;
    return EBB_OK;
}

/* `bytes` points at the host's view of the whole block. */
static ebb_status check_released(ebb_guarded *guarded, const unsigned char *bytes) {
    ebb_dtype dtype = guarded->array.dtype;
    ebb_element poison = ebb_element_poison(dtype);
    size_t period = poison_period(dtype);
    size_t changed =
        first_change(bytes + guarded->array.internal_offset, guarded->bytes, poison.bytes, period);
    if (changed < guarded->bytes)
        return blame(guarded, ebb_fail(EBB_ERROR_LIFETIME,
                                       "byte %zu was written after %s%s had released it. %s",
                                       changed, guarded->ending.what, guarded->ending.site.chars,
                                       guarded->ending.advice));
    EBB_TRY(check_guard(guarded, guard_before(guarded), bytes));
    return check_guard(guarded, guard_after(guarded), bytes + guard_after(guarded).first);
}

ebb_status ebb_guarded_inspect(ebb_guarded *guarded) {
    void *copy = NULL;
    const unsigned char *bytes =
        guarded->is_intact ? fetch(guarded, (byte_range){0, guarded->block.size}, &copy) : NULL;
    ebb_status status = bytes ? check_released(guarded, bytes) : EBB_OK;
    free(copy);
    return status;
}
