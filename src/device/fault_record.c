#include "device/fault_record.h"

#include <stdlib.h>

static void destroy(ebb_fault_record *record) {
    if (ebb_block_free(&record->block) == EBB_ERROR_STATE)
        ebb_block_free_later(&record->block);
    free(record);
}

ebb_status ebb_fault_record_of(ebb_stream *stream, ebb_fault_describer *describe,
                               ebb_fault_record **record) {
    *record = stream->fault_record;
    if (*record)
        return EBB_OK;
    ebb_fault_record *made = malloc(sizeof *made);
    if (!made)
        return ebb_fail_host_memory();
    *made = (ebb_fault_record){ebb_block_empty(stream, EBB_MEMORY_DEVICE), .describe = describe};
    ebb_status status = ebb_block_allocate(&made->block, EBB_FAULT_WORDS * sizeof(uint32_t));
    if (status == EBB_OK)
        status = ebb_fault_record_clear(made);
    /* Another thread may have made one meanwhile. */
    if (status == EBB_OK && atomic_compare_exchange_strong(&stream->fault_record, record, made))
        *record = made;
    else
        destroy(made);
    return status;
}

void ebb_fault_record_destroy(ebb_stream *stream) {
    if (!stream->fault_record)
        return;
    if (ebb_device_is_reachable(stream->device))
        ebb_stream_finish(stream);
    destroy(atomic_exchange(&stream->fault_record, NULL));
}
