/* Fills whose failure does not stick to the stream. The array lives. */
#ifndef EBB_ARRAY_FILL_H
#define EBB_ARRAY_FILL_H

#include "array/array.h"

/* As ebb_fill, but opaque elements can be filled with 0. */
ebb_status ebb_array_fill_number(const ebb_array *array, double value);

/* As ebb_fill_exact. */
ebb_status ebb_array_fill_element(const ebb_array *array, const void *element);

/* Fills a contiguous array with its type's poison. If the host can address a device's array, this
 * waits, or during a graph capture does nothing. */
ebb_status ebb_array_poison(const ebb_array *array);

/* Sets the last word of a bit array from a word whose unused bits may be anything. */
ebb_status ebb_array_set_last_word(const ebb_array *bits, uint64_t word);

#endif
