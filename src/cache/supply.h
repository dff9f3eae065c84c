/* When a cache obtains memory, how much, and when it gives memory back.
 *
 * It aims to hold no more than an allowance, which is somewhat above its peak. Below that it keeps
 * everything, and grows ahead of need. Above it, idle memory goes before more is obtained. */
#ifndef EBB_CACHE_SUPPLY_H
#define EBB_CACHE_SUPPLY_H

#include "cache/lane.h"

typedef struct {
    ebb_lane *lane;
    size_t size;
    size_t least; /* What it can do with when memory is short. */

    ebb_piece *piece;
    size_t used_before; /* Past this many bytes, the piece is known to be zero. */
} ebb_order;

/* Takes a piece. Gives up the cache's own idle memory before it fails, but no one else's. */
ebb_status ebb_supply_take(ebb_cache *cache, ebb_order *order);
void ebb_supply_give_back(ebb_cache *cache, ebb_piece *piece);

/* Changes the size of a taken piece where it lies, if there is room or can be. */
bool ebb_supply_resize(ebb_cache *cache, ebb_piece *piece, size_t size);

/* Gives back all idle memory. */
ebb_status ebb_supply_trim(ebb_cache *cache);

/* Gives back what has long gone unused, if it can. */
void ebb_supply_look(ebb_cache *cache);

#endif
