/* A *heap* finds the best fit among the idle pieces of some blocks, and splits and merges pieces.
 * A *segment* is one block together with the pieces that it is cut into. A heap only keeps books:
 * it calls no driver, and touches no byte of a block. Call ebb_stock_refill before a call that may
 * split a piece.
 *
 * For each segment, with its pieces in order of offset:
 *
 *     the first offset = 0, and each later offset = the offset + size of the piece before
 *     the sum of all sizes = max(block.size, block.reserved)
 *     the sum of the idle and the taken sizes = block.size
 *     no two idle pieces are neighbours, and no two uncommitted ones
 *     each piece that is not taken is in exactly one list of the heap */
#ifndef EBB_CACHE_HEAP_H
#define EBB_CACHE_HEAP_H

#include "cache/piece.h"

/* Enough for the size classes of any block that a machine can hold. Larger ones share a bin. */
#define EBB_BINS 320

/* This bin is for an idle piece that lies just before the uncommitted end of its segment, whatever
 * its size. Such a piece is used last. So where a request goes does not depend on how far the
 * segment has grown, and a repeated program repeats its layout. */
#define EBB_LAST_BIN (EBB_BINS - 1)

typedef struct ebb_segment {
    ebb_block block;
    struct ebb_heap *heap;
    struct ebb_segment *next;
    struct ebb_segment **slot; /* The pointer that points at this segment, in its heap's list. */
    ebb_piece *first;
    size_t taken_count; /* Of pieces. */
} ebb_segment;

typedef struct ebb_heap {
    struct ebb_arena *arena;
    ebb_stock *stock;
    ebb_segment *segments;
    ebb_piece *ends;                /* The uncommitted pieces that end a segment. */
    ebb_piece *holes;               /* The other uncommitted pieces. */
    uint64_t filled[EBB_BINS / 64]; /* A bin whose bit is 0 is empty. One whose bit is 1 may be. */
    ebb_piece *bins[EBB_BINS];      /* The idle pieces, by size class. */
} ebb_heap;

/* Adds a segment whose block is committed from its start. That part becomes one idle piece, and any
 * further address space of the block one uncommitted piece. */
void ebb_heap_add(ebb_heap *heap, ebb_segment *segment);

/* For a segment with no taken piece. */
void ebb_heap_remove(ebb_segment *segment);

/* The best of the idle pieces of at least that size that the search compares. NULL only if the heap
 * has no such piece. */
ebb_piece *ebb_heap_find(ebb_heap *heap, size_t size);

/* Gives `size` bytes of a piece, from that offset in the block, another kind. Splits the rest off,
 * and merges neighbours of one kind unless they are taken. Returns the piece that has those bytes.
 */
ebb_piece *ebb_heap_mark(ebb_piece *piece, size_t offset, size_t size, ebb_piece_kind kind);

static inline void ebb_heap_give_back(ebb_piece *piece) {
    ebb_heap_mark(piece, piece->offset, piece->size, EBB_PIECE_IDLE);
}

/* Changes the size of a taken piece in place. False if it cannot grow into the piece after it. */
bool ebb_heap_resize(ebb_piece *piece, size_t size);

#endif
