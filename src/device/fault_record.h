/* A few words on a device, in which the library's kernels report bad data, such as an index that is
 * out of range. The stream's next wait reads them, and the failure then sticks. ops/faults.h says
 * what the words mean. The first is 0 while there is nothing to report. */
#ifndef EBB_DEVICE_FAULT_RECORD_H
#define EBB_DEVICE_FAULT_RECORD_H

#include "device/block.h"

#define EBB_FAULT_WORDS 8

/* Sets the thread's latest failure. */
typedef void ebb_fault_describer(const ebb_stream *stream, const uint32_t words[EBB_FAULT_WORDS]);

typedef struct ebb_fault_record {
    ebb_block block;
    ebb_fault_describer *describe;
    atomic_bool is_due;      /* A kernel that may report was queued after the last wait began. */
    atomic_bool is_in_graph; /* A replay may report at any time, so every wait reads it. */
} ebb_fault_record;

/* Gives the stream's record. The first call allocates it. */
ebb_status ebb_fault_record_of(ebb_stream *stream, ebb_fault_describer *describe,
                               ebb_fault_record **record);

static inline ebb_status ebb_fault_record_clear(const ebb_fault_record *record) {
    const ebb_stream *stream = record->block.stream;
    const uint32_t zero = 0;
    return stream->device->backend->fill(&stream->queue, &record->block, 0, record->block.size,
                                         &zero, sizeof zero);
}

/* For a stream that is ending. Waits, so that a last report is not lost. */
void ebb_fault_record_destroy(ebb_stream *stream);

#endif
