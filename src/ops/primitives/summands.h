/* The types that scans and ebb_add_at add up. */
#ifndef EBB_OPS_PRIMITIVES_SUMMANDS_H
#define EBB_OPS_PRIMITIVES_SUMMANDS_H

#include "ops/primitives/planes.h"

/* The word for ebb_each_plane. Signed integers wrap around as unsigned ones do, and a complex
 * number is two floats. */
static inline ebb_status ebb_summed_as(const ebb_array *array, ebb_dtype *word) {
    const ebb_dtype dtype = array->dtype;
    const unsigned kind = ebb_dtype_kind(dtype);
    if (kind == EBB_INTERNAL_SIGNED || kind == EBB_INTERNAL_UNSIGNED)
        *word = ebb_common_word(array, array);
    else if (kind == EBB_INTERNAL_COMPLEX)
        *word = ebb_part_dtype(dtype);
    else if (dtype == EBB_F32 || dtype == EBB_F64)
        *word = dtype;
    else
        return ebb_fail(
            EBB_ERROR_UNSUPPORTED,
            "it takes integers, f32, f64 or complex numbers, and not %s. Use ebb_convert",
            ebb_dtype_text(dtype).chars);
    return EBB_OK;
}

/* For a table by those words, which ebb_summand_class indexes. */
#define EBB_EACH_SUMMAND(X) X(uint8_t) X(uint16_t) X(uint32_t) X(uint64_t) X(float) X(double)

static inline int ebb_summand_class(ebb_dtype word) {
    return __builtin_ctzll(ebb_internal_size(word)) + 2 * ebb_is_real_float(word);
}

#endif
