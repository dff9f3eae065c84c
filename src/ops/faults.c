#include "ops/faults.h"

#include "ops/fault_kernels.h"
#include "ops/operation.h"

/* Sets the latest failure, and gives the verb of the operation that meets such faults. */
static const char *describe(uint32_t kind, int64_t position, int64_t value, int64_t limit) {
    switch (kind) {
    case EBB_FAULT_IN_TAKE:
    case EBB_FAULT_IN_ADD_AT:
        ebb_set_error(EBB_ERROR_ARGUMENT,
                      "indices[%" PRId64 "] is %" PRId64
                      ", and must be from 0 and below x's first dim, which is %" PRId64,
                      position, value, limit);
        return kind == EBB_FAULT_IN_TAKE ? "take elements" : "add at indices";
    case EBB_FAULT_IN_COMPACT:
        ebb_set_error(EBB_ERROR_ARGUMENT,
                      "the mask has %" PRId64 " trues, and out has room for only %" PRId64
                      ". Make out as long as x",
                      value, limit);
        return "compact";
    case EBB_FAULT_IN_ROW_STARTS:
        ebb_set_error(EBB_ERROR_ARGUMENT,
                      "row_starts[%" PRId64 "] is %" PRId64
                      ", and must be from 0 up to the number of entries, which is %" PRId64,
                      position, value, limit);
        return "use a sparse matrix";
    case EBB_FAULT_OF_FALLING_STARTS:
        ebb_set_error(EBB_ERROR_ARGUMENT,
                      "row_starts[%" PRId64 "] is %" PRId64
                      ", and cannot be below the one before it, which is %" PRId64,
                      position, value, limit);
        return "use a sparse matrix";
    case EBB_FAULT_IN_COLUMNS:
    case EBB_FAULT_IN_ROWS: {
        const char *name = kind == EBB_FAULT_IN_ROWS ? "rows" : "columns";
        ebb_set_error(EBB_ERROR_ARGUMENT,
                      "%s[%" PRId64 "] is %" PRId64
                      ", and must be from 0 and below the number of %s, which is %" PRId64,
                      name, position, value, name, limit);
        return "use a sparse matrix";
    }
    default:
        ebb_set_error(EBB_ERROR_STATE, "a kernel has written outside its arrays. Build it with "
                                       "-DEBB_BOUNDS_CHECK to find where");
        return "read the record of faults";
    }
}

ebb_status ebb_fail_for_fault(uint32_t kind, int64_t position, int64_t value, int64_t limit) {
    describe(kind, position, value, limit);
    return ebb_last_status();
}

static const char *describe_words(const uint32_t words[EBB_FAULT_WORDS]) {
    int64_t numbers[3];
    for (int i = 0; i < 3; i++)
        numbers[i] = (int64_t)((uint64_t)words[2 + 2 * i] << 32 | words[1 + 2 * i]);
    return describe(words[0], numbers[0], numbers[1], numbers[2]);
}

static void describe_at_wait(const ebb_stream *stream, const uint32_t words[EBB_FAULT_WORDS]) {
    const char *verb = describe_words(words);
    ebb_prefix_error(NULL, "cannot %s on %s", verb, stream->device->name);
}

ebb_status ebb_start_watch(ebb_fault_watch *watch, ebb_stream *stream) {
    *watch = (ebb_fault_watch){.stream = stream};
    if (ebb_stream_is_host(stream)) {
        watch->faults = (ebb_array){watch->on_host, .dims = {EBB_FAULT_WORDS}, .strides = {1},
                                    .dtype = EBB_U32, .rank = 1};
        return EBB_OK;
    }
    ebb_fault_record *record;
    uint64_t capture;
    EBB_TRY(ebb_fault_record_of(stream, describe_at_wait, &record));
    EBB_TRY(ebb_stream_find_capture(stream, &capture));
    if (capture)
        record->is_in_graph = true;
    watch->faults = ebb_scratch_vector(&record->block, 0, EBB_U32, EBB_FAULT_WORDS);
    return EBB_OK;
}

/* The record falls due only after the launches, since another thread's wait may come between. */
ebb_status ebb_end_watch(const ebb_fault_watch *watch, ebb_status status) {
    if (!ebb_stream_is_host(watch->stream)) {
        ebb_fault_record *record = watch->stream->fault_record;
        record->is_due = true;
    }
    if (status != EBB_OK || watch->on_host[0] == 0)
        return status;
    describe_words(watch->on_host);
    return ebb_last_status();
}
