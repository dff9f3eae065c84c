/* Moving elements by the shortest route. The arrays live, match, and are not bits. */
#ifndef EBB_ARRAY_MOVE_H
#define EBB_ARRAY_MOVE_H

#include "array/array.h"

/* Whether an array is on the CPU, or is plain host memory. Pinned and managed arrays are not. */
bool ebb_array_is_on_host(const ebb_array *array);

/* At most one of the arrays is plain host memory. The caller may reuse that memory on return. */
ebb_status ebb_move(const ebb_array *to, const ebb_array *from);

/* Does a move within one device if it can, and then sets *done. The arrays share no byte. */
typedef ebb_status ebb_shortcut(ebb_stream *stream, const ebb_array *to, const ebb_array *from,
                                bool *done);

/* The same, but each step within a device is first offered to the shortcut. */
ebb_status ebb_move_with(const ebb_array *to, const ebb_array *from, ebb_shortcut *shortcut);

/* As ebb_move, but not counted in EBB_STAT_COPIES. For the copies that mode check makes. */
ebb_status ebb_move_uncounted(const ebb_array *to, const ebb_array *from);

#endif
