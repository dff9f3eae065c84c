/* Fills by the quickest way, whose failure does not stick to the stream. The array lives. */
#ifndef EBB_OPS_FILL_H
#define EBB_OPS_FILL_H

#include "array/array.h"

/* As ebb_fill, but opaque elements can be filled with 0. */
ebb_status ebb_fill_number(const ebb_array *array, double value);

/* As ebb_fill_exact. */
ebb_status ebb_fill_element(const ebb_array *array, const void *element);

#endif
