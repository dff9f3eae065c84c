/* Scans of a plane's lines. A line is cut into *segments* of a fixed length. An element's result is
 * the sum of all earlier segments, plus its own sum within its segment. */
#ifndef EBB_OPS_PRIMITIVES_SCAN_H
#define EBB_OPS_PRIMITIVES_SCAN_H

#include "array/array.h"

#include "ops/primitives/scan_modes.h"

/* Both planes have one of the types of ebb_summed_as, and may be the same. */
ebb_status ebb_scan_on_host(ebb_stream *stream, const ebb_array *out, const ebb_array *x, int mode);
ebb_status ebb_scan_on_device(ebb_stream *stream, const ebb_array *out, const ebb_array *x,
                              int mode);

/* On the CPU, for vectors without gaps, whose elements are one word of that type. */
void ebb_scan_short_run(void *out, void *x, ebb_dtype word, int64_t length, int mode);

#endif
