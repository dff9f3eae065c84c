/* Growing a large piece by moving its pages to a new segment, on a system that can. No byte is
 * copied, and the old and the new size are never held at once. */
#ifndef EBB_CACHE_MOVE_H
#define EBB_CACHE_MOVE_H

#include "cache/cache.h"
#include "cache/heap.h"

/* For a taken piece of the malloc family that cannot grow in place. Gives a taken piece of `size`
 * bytes that starts with the old piece's contents, and ends the old piece, whose place in the table
 * it takes. Gives NULL if the caller should allocate and copy instead. */
ebb_piece *ebb_cache_move_piece(ebb_cache *cache, ebb_piece *piece, size_t size, size_t slack);

#endif
