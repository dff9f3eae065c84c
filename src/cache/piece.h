/* Pieces: the runs of bytes that a cache cuts its blocks into, and their sizes. */
#ifndef EBB_CACHE_PIECE_H
#define EBB_CACHE_PIECE_H

#include "device/block.h"

#include <ebbpool/array.h>

typedef enum {
    EBB_PIECE_IDLE,
    EBB_PIECE_TAKEN,
    EBB_PIECE_HOLLOW /* Address space with no memory under it. */
} ebb_piece_kind;

/* A record lasts as long as its cache, and shares no cache line with another. */
typedef struct ebb_piece {
    /* What a thread needs to free and reuse one without the cache's lock. */
    _Alignas(64) _Atomic uintptr_t address; /* As the malloc family gave it out, or 0. */
    _Atomic(struct ebb_piece *) next_in_table;
    size_t size;
    struct ebb_piece *next; /* In a bin, or among the spare records. */
    /* 0 unless it is plain: of the usual size, with nothing to do at its free. */
    uint8_t front_bin;
    bool is_parked;

    ebb_piece_kind kind;
    struct ebb_piece **link; /* What points at it in its heap's bin. */
    struct ebb_segment *segment;
    size_t offset;
    struct ebb_piece *before; /* Its neighbours in the segment. */
    struct ebb_piece *after;
    size_t bytes; /* That were asked for, unless it is plain. */
    struct ebb_notes *notes;
} ebb_piece;

/* A cache's supply of records. All zeros is an empty one. */
typedef struct {
    struct ebb_slab *slabs;
    ebb_piece *spare;
    size_t spare_count;
} ebb_stock;

/* Sees that there are enough spare records for any one request, so that no step of it can fail for
 * lack of one. */
ebb_status ebb_stock_refill(ebb_stock *stock);
ebb_piece *ebb_stock_take(ebb_stock *stock);
void ebb_stock_return(ebb_stock *stock, ebb_piece *piece);
void ebb_stock_destroy(ebb_stock *stock);

/* Sizes fall in eight classes for each power of two. Up to this size, a request is rounded up to
 * its class, so that it fits whatever else of that class was freed. */
#define EBB_MAX_ROUNDED (256 * EBB_KIB)

static inline unsigned ebb_class_shift(size_t size) {
    return 60 - (unsigned)__builtin_clzll(size | 512);
}

static inline size_t ebb_class_of(size_t size) {
    unsigned shift = ebb_class_shift(size);
    return 8 * (shift - 6) + (size >> shift);
}

/* For 1 byte or more. */
static inline size_t ebb_rounded_size(size_t bytes) {
    size_t unit = bytes <= EBB_MAX_ROUNDED ? (size_t)1 << ebb_class_shift(bytes - 1) : 4 * EBB_KIB;
    return ebb_round_up(bytes, unit);
}

static inline size_t ebb_size_on_host(size_t bytes) {
    return ebb_internal_footprint(ebb_rounded_size(bytes));
}

#endif
