#include "array/owned.h"

#include "base/error.h"
#include "device/lifetime.h"

#include <stdlib.h>

typedef struct {
    ebb_dtype dtype;
    int rank;
    const int64_t *dims;
    const char *site;
    ebb_supplier *supplier; /* NULL for the innermost of this thread's that can serve it. */
} request;

EBB_THREAD_STORAGE __typeof__(ebb_suppliers) ebb_suppliers;
static ebb_owner *spare_owners;

static ebb_owner *take_owner(void) {
    ebb_lock(EBB_LOCK_LISTS);
    ebb_owner *spare = spare_owners;
    if (spare)
        spare_owners = spare->next;
    ebb_unlock(EBB_LOCK_LISTS);
    return spare ? spare : calloc(1, sizeof *spare);
}

void ebb_owner_retire(ebb_owner *owner) {
    ebb_stream *stream = owner->block.stream;
    ebb_lifetime_end(&owner->lifetime);
    ebb_lock(EBB_LOCK_LISTS);
    owner->next = spare_owners;
    spare_owners = owner;
    ebb_unlock(EBB_LOCK_LISTS);
    ebb_stream_release(stream);
}

static ebb_supplier *supplier_for(ebb_place place) {
    for (ebb_supplier *each = EBB_OWN(ebb_suppliers); each && each->place.device;
         each = each->outer)
        if (each->place.device == place.device && each->place.memory == place.memory)
            return each;
    return NULL;
}

static ebb_status allocate(ebb_block *block, ebb_array *array, size_t bytes) {
    size_t alignment = ebb_internal_alignment(array->dtype);
    EBB_TRY(ebb_block_allocate(block, ebb_block_room_for(block, bytes, alignment)));
    ebb_array_place(array, block, ebb_block_align(block, 0, alignment));
    return EBB_OK;
}

static ebb_status create(ebb_stream *stream, ebb_memory memory, request asked, ebb_array *array) {
    size_t bytes;
    EBB_TRY(ebb_array_lay_out(array, &bytes, asked.dtype, asked.rank, asked.dims));
    EBB_TRY(ebb_stream_check(stream));
    ebb_place place = {stream->device, memory};
    EBB_TRY(ebb_place_check(place));
    EBB_TRY(ebb_check_supported(place.device, asked.dtype));
    ebb_owner *owner = take_owner();
    if (!owner)
        return ebb_fail_host_memory();
    ebb_stream_retain(stream);
    owner->block = ebb_block_empty(stream, memory);
    atomic_store_explicit(&owner->is_moved, false, memory_order_relaxed);
    ebb_supplier *supplier = owner->supplier =
        asked.supplier ? asked.supplier : supplier_for(place);
    ebb_status status = supplier ? supplier->supply(supplier, owner, array, bytes, asked.site)
                                 : allocate(&owner->block, array, bytes);
    if (status != EBB_OK) {
        ebb_owner_retire(owner);
        return status;
    }
    ebb_lifetime_flag(&owner->lifetime, EBB_LIFETIME_OWNED | (supplier ? EBB_LIFETIME_CACHED : 0));
    array->internal_lifetime = &owner->lifetime;
    array->internal_generation = ebb_lifetime_read(&owner->lifetime);
    return EBB_OK;
}

static ebb_array create_on(ebb_stream *stream, ebb_memory memory, request asked) {
    ebb_array array;
    if (create(stream, memory, asked, &array) == EBB_OK)
        return array;
    ebb_prefix_error(asked.site, "cannot create %s on %s",
                     ebb_shape_text(asked.dtype, asked.rank, asked.dims).chars,
                     stream ? stream->device->name : "a stream");
    return (ebb_array){0};
}

static ebb_array create_by_name(const char *device, request asked) {
    ebb_place place;
    ebb_stream *stream;
    if (ebb_find_place(device, &place) != EBB_OK ||
        ebb_stream_of_thread(place.device, &stream) != EBB_OK)
        return (ebb_array){0};
    return create_on(stream, place.memory, asked);
}

ebb_array ebb_array_create_nd(const char *device, ebb_dtype dtype, int rank, const int64_t *dims) {
    return create_by_name(device, (request){dtype, rank, .dims = dims});
}

ebb_array ebb_array_create_on_nd(ebb_stream *stream, ebb_memory memory, ebb_dtype dtype, int rank,
                                 const int64_t *dims) {
    return create_on(stream, memory, (request){dtype, rank, .dims = dims});
}

ebb_array ebb_internal_create(const char *device, int count, const int64_t *list,
                              const char *site) {
    return create_by_name(device, (request){(ebb_dtype)list[0], count - 1, list + 1, .site = site});
}

ebb_array ebb_internal_create_on(ebb_stream *stream, ebb_memory memory, int count,
                                 const int64_t *list, const char *site) {
    return create_on(stream, memory,
                     (request){(ebb_dtype)list[0], count - 1, list + 1, .site = site});
}

ebb_array ebb_array_create_from(ebb_supplier *supplier, ebb_dtype dtype, int rank,
                                const int64_t *dims) {
    ebb_stream *stream;
    if (ebb_stream_of_thread(supplier->place.device, &stream) != EBB_OK)
        return (ebb_array){0};
    return create_on(stream, supplier->place.memory,
                     (request){dtype, rank, dims, .supplier = supplier});
}

static ebb_owner *owner_of(const ebb_array *array) {
    return (ebb_owner *)array->internal_lifetime;
}

static ebb_status refuse_moved(void) {
    return ebb_fail(EBB_ERROR_STATE, "it was moved to a DLPack tensor, whose deleter destroys it. "
                                     "For another tensor over it, use ebb_to_dlpack");
}

ebb_status ebb_array_check_owned(const ebb_array *array) {
    EBB_TRY(ebb_array_check(array));
    if (ebb_array_is_wrapped(array))
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "it is wrapped, so its memory is the program's to free");
    if (!(array->internal_generation & EBB_LIFETIME_OWNED))
        return ebb_fail(EBB_ERROR_ARGUMENT, "it belongs to a scope, and ends with it");
    return owner_of(array)->is_moved ? refuse_moved() : EBB_OK;
}

ebb_status ebb_array_give_away(const ebb_array *array) {
    EBB_TRY(ebb_array_check_owned(array));
    if (owner_of(array)->supplier)
        return ebb_fail(EBB_ERROR_ARGUMENT, "it ends with its cached block, or is from a cache. "
                                            "Create it by ebb_array_create, inside EBB_UNCACHED");
    return atomic_exchange(&owner_of(array)->is_moved, true) ? refuse_moved() : EBB_OK;
}

/* A capture cannot be waited for, and a collector may destroy an array in the middle of one. */
static ebb_status free_own_block(ebb_owner *owner) {
    ebb_status status = ebb_block_free(&owner->block);
    return status == EBB_ERROR_STATE ? ebb_block_free_later(&owner->block) : status;
}

void ebb_array_destroy_moved(const ebb_array *array) {
    free_own_block(owner_of(array));
    ebb_owner_retire(owner_of(array));
}

static ebb_status destroy(const ebb_array *array) {
    EBB_TRY(ebb_array_check_owned(array));
    ebb_owner *owner = owner_of(array);
    ebb_status damage = EBB_OK;
    if (owner->supplier)
        damage = owner->supplier->take_back(owner);
    else
        EBB_TRY(free_own_block(owner));
    ebb_owner_retire(owner);
    return damage;
}

ebb_status ebb_array_destroy(ebb_array array) {
    ebb_status status = array.internal_lifetime ? destroy(&array) : EBB_OK;
    return status == EBB_OK
               ? EBB_OK
               : ebb_explain(status, "cannot destroy %s", ebb_array_text(&array).chars);
}
