/* Arrays that are created and destroyed by hand. */
#include "array/array.h"
#include "base/error.h"
#include "device/lifetime.h"

#include <stdlib.h>

/* Never freed, since dead arrays still point at it. */
typedef struct owner {
    ebb_internal_lifetime lifetime;
    ebb_block block;
    struct owner *next_spare;
} owner;

static owner *spare_owners;

static owner *take_owner(void) {
    ebb_lock(EBB_LOCK_LISTS);
    owner *spare = spare_owners;
    if (spare)
        spare_owners = spare->next_spare;
    ebb_unlock(EBB_LOCK_LISTS);
    return spare ? spare : calloc(1, sizeof *spare);
}

static void retire_owner(owner *retired) {
    ebb_lifetime_end(&retired->lifetime);
    ebb_lock(EBB_LOCK_LISTS);
    retired->next_spare = spare_owners;
    spare_owners = retired;
    ebb_unlock(EBB_LOCK_LISTS);
}

static ebb_status create(ebb_array *array, size_t bytes, ebb_stream *stream, ebb_memory memory) {
    EBB_TRY(ebb_place_check((ebb_place){stream->device, memory}));
    owner *made = take_owner();
    if (!made)
        return ebb_fail_host_memory();
    size_t alignment = ebb_internal_alignment(array->dtype);
    made->block = ebb_block_empty(stream, memory);
    ebb_status status =
        ebb_block_allocate(&made->block, ebb_block_room_for(&made->block, bytes, alignment));
    if (status != EBB_OK) {
        retire_owner(made);
        return status;
    }
    ebb_stream_retain(stream);
    ebb_lifetime_flag(&made->lifetime, EBB_LIFETIME_OWNED);
    ebb_array_place(array, &made->block, ebb_block_align(&made->block, 0, alignment));
    array->internal_lifetime = &made->lifetime;
    array->internal_generation = ebb_lifetime_read(&made->lifetime);
    return EBB_OK;
}

ebb_array ebb_array_create_on_nd(ebb_stream *stream, ebb_memory memory, ebb_dtype dtype, int rank,
                                 const int64_t *dims) {
    ebb_array array;
    size_t bytes;
    ebb_status status = ebb_array_lay_out(&array, &bytes, dtype, rank, dims);
    if (status == EBB_OK)
        status = stream ? create(&array, bytes, stream, memory) : ebb_fail_null("the stream");
    if (status == EBB_OK)
        return array;
    ebb_prefix_error(NULL, "cannot create %s on %s", ebb_shape_text(dtype, rank, dims).chars,
                     stream ? stream->device->name : "a stream");
    return (ebb_array){0};
}

ebb_array ebb_array_create_nd(const char *device, ebb_dtype dtype, int rank, const int64_t *dims) {
    ebb_place place;
    ebb_stream *stream;
    if (ebb_find_place(device, &place) != EBB_OK ||
        ebb_stream_of_thread(place.device, &stream) != EBB_OK)
        return (ebb_array){0};
    return ebb_array_create_on_nd(stream, place.memory, dtype, rank, dims);
}

ebb_status ebb_array_check_owned(const ebb_array *array) {
    EBB_TRY(ebb_array_check(array));
    if (!(array->internal_generation & EBB_LIFETIME_OWNED))
        return ebb_fail(EBB_ERROR_ARGUMENT, "it belongs to a scope, and ends with it");
    return EBB_OK;
}

static ebb_status destroy(const ebb_array *array) {
    EBB_TRY(ebb_array_check_owned(array));
    ebb_stream *stream = ebb_array_stream_of(array);
    EBB_TRY(ebb_block_free(array->internal_block));
    retire_owner((owner *)array->internal_lifetime);
    ebb_stream_release(stream);
    return EBB_OK;
}

ebb_status ebb_array_destroy(ebb_array array) {
    ebb_status status = array.internal_lifetime ? destroy(&array) : EBB_OK;
    return status == EBB_OK
               ? EBB_OK
               : ebb_explain(status, "cannot destroy %s", ebb_array_text(&array).chars);
}
