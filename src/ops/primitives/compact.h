/* Compaction of operands that are checked and ordered. Any of them but the count may be empty. */
#ifndef EBB_OPS_PRIMITIVES_COMPACT_H
#define EBB_OPS_PRIMITIVES_COMPACT_H

#include "array/array.h"

typedef struct {
    ebb_stream *stream;
    const ebb_array *out, *count, *x, *mask;
} ebb_compaction;

ebb_status ebb_compact_on_host(const ebb_compaction *call);
ebb_status ebb_compact_on_device(const ebb_compaction *call);

static inline bool ebb_has_anything_to_copy(const ebb_compaction *call) {
    return !ebb_array_is_empty(call->out) && !ebb_array_is_empty(call->x);
}

#endif
