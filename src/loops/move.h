/* Fills and copies within one device, by a formula. They count as no launch in statistics.
 *
 * Each sets *done if it took the work. It leaves the work to the driver where that needs only one
 * call and is as fast, and where no kernel can be had. The arrays live, and are neither empty nor
 * bits. */
#ifndef EBB_LOOPS_MOVE_H
#define EBB_LOOPS_MOVE_H

#include "array/move.h"

ebb_status ebb_fill_by_formula(const ebb_array *array, const void *element, bool *done);
ebb_shortcut ebb_copy_by_formula;

#endif
