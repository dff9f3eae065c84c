/* Best fit over some blocks, with splitting and merging. A heap only keeps books: it calls no
 * driver, and touches no byte of a block. Calls that cut a piece need a refilled stock. */
#ifndef EBB_CACHE_HEAP_H
#define EBB_CACHE_HEAP_H

#include "cache/piece.h"

#define EBB_BINS 320

/* For the piece at the growing end of a segment. It is used last, so that where a request goes does
 * not depend on how far the segment has grown, and a repeated program repeats its layout. */
#define EBB_LAST_BIN (EBB_BINS - 1)

typedef struct ebb_segment {
    ebb_block block;
    struct ebb_heap *heap;
    struct ebb_segment *next;
    struct ebb_segment **link;
    ebb_piece *first;
    size_t taken; /* Pieces. */
} ebb_segment;

typedef struct ebb_heap {
    struct ebb_lane *lane;
    ebb_stock *stock;
    ebb_segment *segments;
    ebb_piece *ends;                /* Hollow pieces that end a segment. */
    ebb_piece *holes;               /* The other hollow ones. */
    uint64_t filled[EBB_BINS / 64]; /* A bit is set for each bin that may have a piece. */
    ebb_piece *bins[EBB_BINS];      /* Idle pieces, by class. */
} ebb_heap;

/* Adds a segment that has a block. It is idle, and its room to grow is hollow. */
void ebb_heap_add(ebb_heap *heap, ebb_segment *segment);

/* For a segment of which nothing is taken. */
void ebb_heap_remove(ebb_segment *segment);

/* An idle piece of at least that size, or NULL. */
ebb_piece *ebb_heap_find(ebb_heap *heap, size_t size);

/* Gives part of a piece another kind, and returns the piece that then holds that part. Idle pieces
 * merge with their like, and so do hollow ones. */
ebb_piece *ebb_heap_recast(ebb_piece *piece, size_t offset, size_t size, ebb_piece_kind kind);

static inline void ebb_heap_give_back(ebb_piece *piece) {
    ebb_heap_recast(piece, piece->offset, piece->size, EBB_PIECE_IDLE);
}

/* Changes the size of a taken piece where it lies, if there is room. */
bool ebb_heap_resize(ebb_piece *piece, size_t size);

#endif
