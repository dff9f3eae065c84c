/* Copy, upload and download: what they check, and where their failures go. */
#include "array/fill.h"
#include "array/move.h"
#include "base/error.h"

#include <string.h>

static ebb_status move_storage(const ebb_array *to, const ebb_array *from) {
    if (ebb_length(*to) == 0)
        return EBB_OK;
    ebb_array to_storage = ebb_array_storage(to);
    ebb_array from_storage = ebb_array_storage(from);
    return ebb_move(&to_storage, &from_storage);
}

static ebb_status copy(const ebb_array *to, const ebb_array *from) {
    EBB_TRY(ebb_array_check(to));
    EBB_TRY(ebb_array_check(from));
    if (to->dtype != from->dtype)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the element types differ");
    if (!ebb_have_same_dims(to, from))
        return ebb_fail(EBB_ERROR_ARGUMENT, "the dims differ. Reshape or slice one side");
    return move_storage(to, from);
}

/* A download is a wait, and returns the source's stuck failure. Other copies pass it on. */
static ebb_status forward_failure(const ebb_array *to, const ebb_array *from) {
    if (ebb_array_is_on_host(to) && !ebb_array_is_on_host(from))
        return ebb_stream_surface(ebb_array_stream_of(from));
    ebb_stream_inherit_failure(ebb_array_stream_of(to), ebb_array_stream_of(from));
    return EBB_OK;
}

ebb_status ebb_copy(ebb_array to, ebb_array from) {
    ebb_status status = copy(&to, &from);
    if (status == EBB_OK)
        return forward_failure(&to, &from);
    ebb_prefix_error(NULL, "cannot copy %s to %s", ebb_array_text(&from).chars,
                     ebb_array_text(&to).chars);
    if (!ebb_array_stick(&to))
        ebb_array_stick(&from);
    return status;
}

static ebb_status describe_host_side(const ebb_array *array, const void *data, ebb_array *host,
                                     size_t *bytes) {
    EBB_TRY(ebb_array_check(array));
    *host = ebb_array_packed_like(array, (void *)data, bytes);
    return data || *bytes == 0 ? EBB_OK : ebb_fail(EBB_ERROR_ARGUMENT, "the host pointer is NULL");
}

static ebb_status upload(const ebb_array *to, const void *data) {
    ebb_array host;
    size_t bytes;
    EBB_TRY(describe_host_side(to, data, &host, &bytes));
    if (to->dtype != EBB_BIT || bytes == 0)
        return move_storage(to, &host);
    uint64_t last_word;
    memcpy(&last_word, (const char *)data + bytes - sizeof last_word, sizeof last_word);
    EBB_TRY(move_storage(to, &host));
    return ebb_array_set_last_word(to, last_word);
}

ebb_status ebb_upload(ebb_array to, const void *from) {
    return ebb_array_conclude(upload(&to, from), "upload", &to);
}

static ebb_status download(void *data, const ebb_array *from) {
    ebb_array host;
    size_t bytes;
    EBB_TRY(describe_host_side(from, data, &host, &bytes));
    return move_storage(&host, from);
}

ebb_status ebb_download(void *to, ebb_array from) {
    EBB_TRY(ebb_array_conclude(download(to, &from), "download", &from));
    return ebb_stream_surface(ebb_array_stream_of(&from));
}
