/* Compaction in vector registers, for the CPU's most common case. */
#ifndef EBB_OPS_PRIMITIVES_COMPRESS_H
#define EBB_OPS_PRIMITIVES_COMPRESS_H

#include "launch/track.h"

#include <stdint.h>

typedef struct {
    int64_t read, written;
} ebb_progress;

/* Does as much as it can of a compaction of `length` elements of that size, which may be none of
 * it. It may write anything to the first `room` elements of `out`. */
ebb_progress ebb_compress(ebb_track out, int64_t room, ebb_track x, ebb_track mask, int64_t length,
                          size_t size);

#endif
