/* Copy, upload, download and ebb_item: what they check, and where their failures go. */
#include "array/fill.h"
#include "array/iterator.h"
#include "base/error.h"
#include "loops/move.h"
#include "loops/small.h"
#include "loops/words.h"

#include <math.h>
#include <string.h>

static ebb_status move_storage(const ebb_array *to, const ebb_array *from) {
    ebb_array to_storage = ebb_array_storage(to);
    ebb_array from_storage = ebb_array_storage(from);
    return ebb_move_with(&to_storage, &from_storage, ebb_copy_by_formula);
}

static ebb_status copy(const ebb_array *to, const ebb_array *from) {
    EBB_TRY(ebb_array_check_writable(to));
    EBB_TRY(ebb_array_check(from));
    if (to->dtype != from->dtype)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the element types differ. Use ebb_convert");
    if (!ebb_have_same_dims(to, from))
        return ebb_fail(EBB_ERROR_ARGUMENT, "the dims differ%s", ebb_dims_advice(to, from));
    return move_storage(to, from);
}

/* A download is a wait, and returns the source's stuck failure. Other copies pass it on. */
static ebb_status forward_failure(const ebb_array *to, const ebb_array *from) {
    if (ebb_array_is_on_host(to) && !ebb_array_is_on_host(from))
        return ebb_stream_surface(ebb_array_stream_of(from));
    ebb_stream_inherit_failure(ebb_array_stream_of(to), ebb_array_stream_of(from));
    return EBB_OK;
}

/* A locked add would take as long as a small copy. */
static void count_short_copy(const ebb_array *array) {
    _Atomic uint64_t *copies = &ebb_array_stream_of(array)->copies;
    atomic_store_explicit(copies, atomic_load_explicit(copies, memory_order_relaxed) + 1,
                          memory_order_relaxed);
}

static bool copy_small_view(const ebb_array *to, const ebb_array *from) {
    ebb_track tracks[2];
    return ebb_is_one_word(to->dtype) && from->dtype == to->dtype && from->rank == to->rank &&
           to->data != from->data &&
           ebb_map_small_views(ebb_copies[__builtin_ctzll(ebb_element_size(to))],
                               (const ebb_array *[]){to, from}, tracks);
}

EBB_INTERNAL_INLINE bool copy_at_once(const ebb_array *to, const ebb_array *from) {
    const size_t length = ebb_short_run_length(to, true);
    if (length == 0 || to->dtype == EBB_BIT || !ebb_is_same_run(from, to))
        return copy_small_view(to, from);
    memmove(to->data, from->data, length * ebb_element_size(to));
    return true;
}

ebb_status ebb_copy(ebb_array to, ebb_array from) {
    if (copy_at_once(&to, &from)) {
        count_short_copy(&to);
        if (ebb_array_stream_of(&from) != ebb_array_stream_of(&to))
            ebb_array_stream_of(&from)->copies++;
        return EBB_OK;
    }
    ebb_status status = copy(&to, &from);
    if (status == EBB_OK)
        return forward_failure(&to, &from);
    ebb_prefix_error(NULL, "cannot copy %s to %s", ebb_array_text(&from).chars,
                     ebb_array_text(&to).chars);
    ebb_stream *stuck = NULL;
    ebb_array_share_failure(ebb_array_lives(&to) ? &to : &from, &stuck);
    ebb_failure_shared(stuck);
    return status;
}

static ebb_status describe_host_side(const ebb_array *array, const void *data,
                                     ebb_internal_pointee pointee, ebb_array *host, size_t *bytes) {
    EBB_TRY(ebb_array_check(array));
    if (!ebb_internal_may_copy(pointee, array->dtype))
        EBB_TRY(ebb_refuse_pointee(pointee, array->dtype));
    *host = ebb_array_packed_like(array, (void *)data, bytes);
    return data || *bytes == 0 ? EBB_OK : ebb_fail(EBB_ERROR_ARGUMENT, "the host pointer is NULL");
}

static ebb_status upload(const ebb_array *to, const void *data, ebb_internal_pointee pointee) {
    ebb_array host;
    size_t bytes;
    EBB_TRY(ebb_array_check_writable(to));
    EBB_TRY(describe_host_side(to, data, pointee, &host, &bytes));
    if (to->dtype != EBB_BIT || bytes == 0)
        return move_storage(to, &host);
    uint64_t last_word;
    memcpy(&last_word, (const char *)data + bytes - sizeof last_word, sizeof last_word);
    EBB_TRY(move_storage(to, &host));
    return ebb_array_set_last_word(to, last_word);
}

ebb_status ebb_internal_upload(ebb_array to, const void *from, ebb_internal_pointee pointee) {
    return ebb_array_conclude(upload(&to, from, pointee), "upload", &to);
}

ebb_status(ebb_upload)(ebb_array to, const void *from) {
    return ebb_upload(to, from);
}

static ebb_status download(void *data, ebb_internal_pointee pointee, const ebb_array *from) {
    ebb_array host;
    size_t bytes;
    EBB_TRY(describe_host_side(from, data, pointee, &host, &bytes));
    return move_storage(&host, from);
}

ebb_status ebb_internal_download(void *to, ebb_internal_pointee pointee, ebb_array from) {
    EBB_TRY(ebb_array_conclude(download(to, pointee, &from), "download", &from));
    return ebb_stream_surface(ebb_array_stream_of(&from));
}

ebb_status(ebb_download)(void *to, ebb_array from) {
    return ebb_download(to, from);
}

static ebb_status read_item(const ebb_array *scalar, double *value) {
    EBB_TRY(ebb_array_check(scalar));
    if (ebb_length(*scalar) != 1)
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "it must have one element. Use ebb_select or ebb_download");
    ebb_element element = {{0}};
    if (ebb_dtype_kind(scalar->dtype) != EBB_INTERNAL_OPAQUE)
        EBB_TRY(ebb_download(&element, *scalar));
    return ebb_element_to_double(scalar->dtype, &element, value);
}

__attribute__((noinline)) static double any_item(const ebb_array *scalar) {
    double value = NAN;
    if (read_item(scalar, &value) != EBB_OK)
        ebb_array_raise("read the value of", scalar);
    return value;
}

double ebb_item(ebb_array scalar) {
    const bool is_real = scalar.dtype == EBB_F64 || scalar.dtype == EBB_F32;
    if (!is_real || ebb_short_run_length(&scalar, false) != 1 ||
        ebb_array_stream_of(&scalar)->failure)
        return any_item(&scalar);
    count_short_copy(&scalar);
    return scalar.dtype == EBB_F64 ? *(const double *)scalar.data : *(const float *)scalar.data;
}
