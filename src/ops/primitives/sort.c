/* The exported sorts. */
#include "ops/primitives/sort.h"

#include "loops/words.h"
#include "ops/primitives/indices.h"
#include "ops/primitives/planes.h"

typedef struct {
    ebb_stream *stream;
    bool has_values;
} sorting;

static ebb_status sort_plane(void *context, const ebb_array *keys, const ebb_array *values) {
    const sorting *call = context;
    return (ebb_stream_is_host(call->stream) ? ebb_sort_on_host : ebb_sort_on_device)(
        call->stream, keys, call->has_values ? values : NULL);
}

static ebb_status check_and_sort(ebb_operation *operation, const ebb_array *keys,
                                 const ebb_array *values) {
    EBB_TRY(ebb_operation_check(operation));
    for (int number = 0; number < operation->outputs; number++)
        EBB_TRY(ebb_check_has_lines(operation, number));
    if (!ebb_is_one_word(keys->dtype))
        return ebb_fail(EBB_ERROR_UNSUPPORTED, "keys must be integers or floats, and not %s",
                        ebb_dtype_text(keys->dtype).chars);
    EBB_TRY(ebb_check_dims(operation, 0, 1));
    EBB_TRY(ebb_check_apart(operation, false));
    if (ebb_array_is_empty(keys) || keys->dims[keys->rank - 1] == 1)
        return EBB_OK;
    EBB_TRY(ebb_operation_start(operation));
    return ebb_each_plane(keys, values ? values : keys, keys->rank - 1, 0, sort_plane,
                          &(sorting){operation->stream, values != NULL});
}

static ebb_status sort(const ebb_array *keys, const ebb_array *values) {
    ebb_operation operation = {"sort", values ? 2 : 1,
                               .operands = {{"keys", keys}, {"values", values}}};
    return ebb_operation_end(&operation, check_and_sort(&operation, keys, values));
}

ebb_status ebb_sort(ebb_array keys) {
    return sort(&keys, NULL);
}

ebb_status ebb_sort_by_key(ebb_array keys, ebb_array values) {
    return sort(&keys, &values);
}
