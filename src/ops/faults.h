/* A *fault* is bad data that shows only when it is read, such as an index that is out of range. It
 * has a kind, a position, the value that was found there, and the limit that this value broke.
 *
 * On the CPU a fault fails the call. On a device it fails the stream's next wait, so the call need
 * not wait, and a graph can capture it. Of several faults, one is reported. */
#ifndef EBB_OPS_FAULTS_H
#define EBB_OPS_FAULTS_H

#include "array/array.h"
#include "device/fault_record.h"

/* Surrounds the launches of kernels that call ebb_report_fault, on any device. It must stay at one
 * address meanwhile. */
typedef struct {
    ebb_array faults; /* The kernels' argument. */
    ebb_stream *stream;
    uint32_t on_host[EBB_FAULT_WORDS];
} ebb_fault_watch;

ebb_status ebb_start_watch(ebb_fault_watch *watch, ebb_stream *stream);

/* Takes the status of the launches, and gives the operation's. */
ebb_status ebb_end_watch(const ebb_fault_watch *watch, ebb_status status);

/* For a fault that the host has found without a kernel. Always fails. */
ebb_status ebb_fail_for_fault(uint32_t kind, int64_t position, int64_t value, int64_t limit);

#endif
