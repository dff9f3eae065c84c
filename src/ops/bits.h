#ifndef EBB_OPS_BITS_H
#define EBB_OPS_BITS_H

#include "array/array.h"

/* Sets a U64 to the number of trues. The arrays are checked and ordered, and `bits` is not empty.
 */
ebb_status ebb_count_bits(ebb_stream *stream, const ebb_array *result, const ebb_array *bits);

#endif
