/* Ways out of the descriptor: pointers and native handles. */
#include "array/array.h"
#include "base/error.h"

static bool succeeds(ebb_status status, const char *verb, const ebb_array *array) {
    if (status != EBB_OK)
        ebb_array_raise(verb, array);
    return status == EBB_OK;
}

ebb_stream *ebb_array_stream(ebb_array array) {
    return succeeds(ebb_array_check(&array), "get the stream of", &array)
               ? ebb_array_stream_of(&array)
               : NULL;
}

static ebb_status wait_for_host(const ebb_array *array) {
    EBB_TRY(ebb_array_check(array));
    if (!array->data)
        return ebb_fail(EBB_ERROR_UNSUPPORTED,
                        "the host cannot address this memory. Use ebb_download");
    ebb_stream *stream = ebb_array_stream_of(array);
    return ebb_length(*array) > 0 ? ebb_stream_wait(stream) : ebb_stream_surface(stream);
}

void *ebb_host_pointer(ebb_array array) {
    return succeeds(wait_for_host(&array), "get a host pointer to", &array) ? array.data : NULL;
}

void *ebb_device_pointer(ebb_array array) {
    ebb_status status = ebb_array_check(&array);
    if (status == EBB_OK)
        status = ebb_device_check_addresses(ebb_array_stream_of(&array)->device);
    if (status == EBB_OK)
        status = ebb_array_give_address(&array);
    if (!succeeds(status, "get a device pointer to", &array))
        return NULL;
    return ebb_block_address(array.internal_block, array.internal_offset);
}

void *ebb_device_buffer(ebb_array array, size_t *offset) {
    ebb_status status = offset ? ebb_array_check(&array)
                               : ebb_fail(EBB_ERROR_ARGUMENT, "the place for the offset is NULL");
    if (status == EBB_OK)
        status = ebb_array_give_address(&array);
    if (!succeeds(status, "get the buffer of", &array))
        return NULL;
    return ebb_array_buffer(&array, offset);
}
