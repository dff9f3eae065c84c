/* Running a map on one thread, over two axes of any strides. */
#ifndef EBB_LOOPS_PLANE_H
#define EBB_LOOPS_PLANE_H

#include "loops/formula.h"

/* Starting a row costs a loop some time, which shows in rows shorter than this. */
#define EBB_SHORT_ROW 8

/* Takes the tracks that a loop does, and picks the loop and the order of the elements. If it
 * `bypasses_cache`, the first array is the only output, and nothing reads it. */
void ebb_map_plane(const ebb_formula *formula, const ebb_track tracks[], size_t columns,
                   size_t rows, bool bypasses_cache);

#endif
