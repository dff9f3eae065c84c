#ifndef EBB_OPS_NORM_H
#define EBB_OPS_NORM_H

#include "ops/operation.h"

extern const ebb_variant ebb_norm_variants[];

/* For a checked operation whose x is not empty, given its kernel of those. */
ebb_status ebb_find_norm(ebb_internal_kernel *kernel, ebb_stream *stream, const ebb_array *result,
                         const ebb_array *x);

#endif
