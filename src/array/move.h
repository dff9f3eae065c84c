/* Moving elements by the shortest route. The arrays live, match, and are neither empty nor bits. */
#ifndef EBB_ARRAY_MOVE_H
#define EBB_ARRAY_MOVE_H

#include "array/array.h"

/* Whether an array is on the CPU, or is plain host memory. Pinned and managed arrays are not. */
bool ebb_array_is_on_host(const ebb_array *array);

/* One side at most is plain host memory, which is free for reuse on return. */
ebb_status ebb_move(const ebb_array *to, const ebb_array *from);

/* The same, for the library's own checks, which are not among the user's copies. */
ebb_status ebb_move_uncounted(const ebb_array *to, const ebb_array *from);

#endif
