/* Stable sorts of a plane's lines. Without values, those are NULL. */
#ifndef EBB_OPS_PRIMITIVES_SORT_H
#define EBB_OPS_PRIMITIVES_SORT_H

#include "array/array.h"

#include "ops/primitives/key_order.h"

#include <assert.h>

/* For integers and real floats. */
static inline ebb_key_order ebb_order_of(const ebb_array *keys) {
    const ebb_dtype dtype = keys->dtype;
    const size_t bits = 8 * ebb_element_size(keys);
    assert(bits > 0);
    const bool is_unsigned = ebb_dtype_kind(dtype) == EBB_INTERNAL_UNSIGNED;
    return (ebb_key_order){is_unsigned ? 0 : UINT64_C(1) << (bits - 1),
                           dtype == EBB_F64    ? UINT64_C(0x7ff0000000000000)
                           : dtype == EBB_F32  ? 0x7f800000
                           : dtype == EBB_BF16 ? 0x7f80
                           : dtype == EBB_F16  ? 0x7c00
                                               : 0};
}

ebb_status ebb_sort_on_host(ebb_stream *stream, const ebb_array *keys, const ebb_array *values);
ebb_status ebb_sort_on_device(ebb_stream *stream, const ebb_array *keys, const ebb_array *values);

/* On a device: where each line's least key is, its next, and so on, as a plane of U32 at the start
 * of the scratch block. That has ebb_sorting_bytes, of which the rest are free afterwards. */
ebb_status ebb_find_sorted_positions(const ebb_array *keys, ebb_block *scratch,
                                     ebb_array *positions);
size_t ebb_sorting_bytes(const ebb_array *keys);

#endif
