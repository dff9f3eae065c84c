/* A ring of host memory per stream, where small uploads lie until the device has read them. */
#ifndef EBB_DEVICE_STAGING_H
#define EBB_DEVICE_STAGING_H

#include "device/stream.h"
#include "os/sizes.h"

#define EBB_MAX_STAGED (64 * EBB_KIB)

typedef struct {
    ebb_block *block; /* NULL if the ring is plain host memory. */
    size_t offset;
    char *host;
} ebb_slot;

/* Gives a slot of up to EBB_MAX_STAGED bytes. Hold the stream's lock from here until the transfers
 * that read the slot are queued. Waits only if the ring is full of unfinished uploads. The
 * reclaimers are not asked, since they take locks that come before the stream's. */
ebb_status ebb_staging_take(ebb_stream *stream, size_t bytes, ebb_slot *slot);

/* For a stream that is ending. */
void ebb_staging_destroy(ebb_stream *stream);

#endif
