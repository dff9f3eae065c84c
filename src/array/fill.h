/* Fills by the driver alone, whose failure does not stick to the stream. The array lives. */
#ifndef EBB_ARRAY_FILL_H
#define EBB_ARRAY_FILL_H

#include "array/array.h"

/* The size of the shortest piece that repeats to make the element. Zeros come down to one byte. */
size_t ebb_period_of(const void *element, size_t size);

/* As ebb_fill, but opaque elements can be filled with 0. */
ebb_status ebb_array_fill_number(const ebb_array *array, double value);

/* The same for ebb_zeros and ebb_ones, by the quickest way that the program has linked. */
ebb_status ebb_fill_new_array(const ebb_array *array, double value);

/* As ebb_fill_exact. */
ebb_status ebb_array_fill_element(const ebb_array *array, const void *element);

/* Fills a contiguous array with its type's poison. If the host can address a device's array, this
 * waits, or during a graph capture does nothing. */
ebb_status ebb_array_poison(const ebb_array *array);

/* Sets the last word of a bit array from a word whose unused bits may be anything. */
ebb_status ebb_array_set_last_word(const ebb_array *bits, uint64_t word);

#endif
