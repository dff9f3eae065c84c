#include "ops/fill.h"

#include "array/fill.h"
#include "base/error.h"
#include "loops/move.h"
#include "loops/small.h"
#include "loops/words.h"

#include <math.h>
#include <string.h>

EBB_INTERNAL_INLINE bool fill_small_view(const ebb_array *array, const void *word, size_t size) {
    ebb_track tracks[2];
    tracks[1].data = (char *)word;
    return ebb_map_small_views(ebb_fills[__builtin_ctzll(size)], &array, tracks);
}

ebb_status ebb_fill_element(const ebb_array *array, const void *element) {
    if (ebb_is_one_word(array->dtype) && fill_small_view(array, element, ebb_element_size(array)))
        return EBB_OK;
    bool done = false;
    if (array->dtype != EBB_BIT && !ebb_array_is_empty(array))
        EBB_TRY(ebb_fill_by_formula(array, element, &done));
    return done ? EBB_OK : ebb_array_fill_element(array, element);
}

/* `length` is the array's as a short run. */
EBB_INTERNAL_INLINE bool fill_words(const ebb_array *array, size_t length, void *word,
                                    size_t size) {
    if (length == 0)
        return fill_small_view(array, word, size);
    const ebb_track tracks[] = {{array->data, size, 0}, {.data = word}};
    ebb_fills[__builtin_ctzll(size)]->dense[ebb_level](tracks, length, 1);
    return true;
}

/* False unless the array is a short run or a small view, and has a usual type. */
EBB_INTERNAL_INLINE bool fill_at_once(const ebb_array *array, double value) {
    const size_t length = ebb_short_run_length(array, true);
    if (array->dtype == EBB_F64)
        return fill_words(array, length, &(double){value}, sizeof(double));
    if (array->dtype == EBB_F32)
        return fill_words(array, length, &(float){(float)value}, sizeof(float));
    if (length == 0 || value != 0 || signbit(value) || array->dtype == EBB_BIT)
        return false;
    memset(array->data, 0, length * ebb_element_size(array));
    return true;
}

static ebb_status fill_any(const ebb_array *array, ebb_internal_value value) {
    static const unsigned char zeros[256];
    ebb_element element;
    if (value.real == 0 && value.imaginary == 0 &&
        ebb_dtype_kind(array->dtype) == EBB_INTERNAL_OPAQUE)
        return ebb_dtype_size(array->dtype) <= sizeof zeros ? ebb_fill_element(array, zeros)
                                                            : ebb_array_fill_number(array, 0);
    EBB_TRY(ebb_element_from_value(array->dtype, value, &element));
    return ebb_fill_element(array, &element);
}

ebb_status ebb_fill_number(const ebb_array *array, double value) {
    return fill_at_once(array, value) ? EBB_OK : fill_any(array, ebb_internal_of_real(value));
}

ebb_status ebb_fill_new_array(const ebb_array *array, double value) {
    return ebb_fill_number(array, value);
}

static ebb_status check_and_fill(const ebb_array *array, ebb_internal_value value) {
    ebb_status status = ebb_array_check_writable(array);
    return ebb_array_conclude(status == EBB_OK ? fill_any(array, value) : status, "fill", array);
}

ebb_status ebb_internal_fill_wide(ebb_array array, ebb_internal_value value) {
    return check_and_fill(&array, value);
}

ebb_status(ebb_fill)(ebb_array array, double value) {
    return fill_at_once(&array, value) ? EBB_OK
                                       : check_and_fill(&array, ebb_internal_of_real(value));
}

ebb_status ebb_fill_exact(ebb_array array, const void *element) {
    ebb_status status = element ? ebb_array_check_writable(&array)
                                : ebb_fail(EBB_ERROR_ARGUMENT, "the element is NULL");
    return ebb_array_conclude(status == EBB_OK ? ebb_fill_element(&array, element) : status, "fill",
                              &array);
}
