#include "array/peers.h"

#include "base/error.h"

static bool is_open_to_other_devices(const ebb_array *array) {
    return array->internal_block->memory != EBB_MEMORY_DEVICE;
}

void ebb_home_consider(ebb_home *home, const ebb_array *array) {
    ebb_stream *stream = ebb_array_stream_of(array);
    if (!home->stream)
        *home = (ebb_home){stream, false, "the first array"};
    if (home->is_fixed || is_open_to_other_devices(array))
        return;
    if (stream->device != home->stream->device && ebb_streams_share_domain(stream, home->stream))
        *home = (ebb_home){stream, true, "an earlier array"};
    home->is_fixed = true;
}

bool ebb_home_reaches(const ebb_home *home, const ebb_array *array) {
    const ebb_stream *stream = ebb_array_stream_of(array);
    return ebb_streams_share_domain(stream, home->stream) &&
           (stream->device == home->stream->device || is_open_to_other_devices(array));
}

ebb_status ebb_home_refuse(const ebb_home *home, const ebb_array *array, const char *name) {
    const ebb_device *device = ebb_array_stream_of(array)->device;
    if (device != home->stream->device)
        return ebb_fail(EBB_ERROR_ARGUMENT, "%s is on %s, and %s is on %s. Copy it there first",
                        name, device->name, home->reason, home->stream->device->name);
    return ebb_fail(EBB_ERROR_ARGUMENT, "%s is in another context than %s. Copy it there first",
                    name, home->reason);
}
