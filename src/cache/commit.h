/* Committing and decommitting the pages of a segment, on the CPU. Each call keeps the block, the
 * heap and the budget in step. */
#ifndef EBB_CACHE_COMMIT_H
#define EBB_CACHE_COMMIT_H

#include "cache/cache.h"
#include "cache/heap.h"

/* Commits the start of a committable piece: `wanted` bytes if the limit allows, and at least
 * `needed`. Points `*piece` at the idle piece that those pages then belong to. Gives
 * EBB_ERROR_UNAVAILABLE, with no message, if the piece turned out to be lost. */
ebb_status ebb_commit_start(ebb_cache *cache, ebb_piece **piece, size_t needed, size_t wanted);

/* Decommits whole pages of an idle piece, from that offset in the block. They become a hole. But
 * they are unmapped, with the holes beside them, if that widens an unmapped piece or makes a gap of
 * EBB_LEAST_UNMAPPED_GAP. So the process's mappings do not grow with the number of holes. */
ebb_status ebb_decommit(ebb_cache *cache, ebb_piece *idle, size_t offset, size_t size);

/* For when address space is short: unmaps the heap's largest holes, to free `bytes` of it. */
ebb_status ebb_unmap_holes(ebb_cache *cache, ebb_heap *heap, size_t bytes);

/* Visits each run of committed pages in the heap. */
void ebb_heap_visit_pages(const ebb_heap *heap, ebb_pages_visitor *visit, void *context);

/* Unmaps all of a segment that has no taken piece. */
ebb_status ebb_segment_unmap(ebb_cache *cache, ebb_segment *segment);

#endif
