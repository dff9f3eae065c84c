/* A *piece* is a run of bytes in a block. It is described outside the block, whose memory may be a
 * device's. */
#ifndef EBB_CACHE_PIECE_H
#define EBB_CACHE_PIECE_H

#include "cache/size_class.h"
#include "device/block.h"

typedef enum {
    EBB_PIECE_IDLE,  /* In a bin of its heap, ready for reuse. */
    EBB_PIECE_TAKEN, /* Live, or parked in a thread cache. */

    /* The rest are *uncommitted*: whole pages with no memory under them. Only the CPU has them. */
    EBB_PIECE_HOLE,     /* Still mapped. */
    EBB_PIECE_UNMAPPED, /* The room to grow at a block's end, or a large gap. */
    EBB_PIECE_LOST      /* Was unmapped, and something else in the process took its addresses. */
} ebb_piece_kind;

/* The struct lasts as long as its cache, since a thread without the lock may still be reading it.
 * It shares no cache line with another. */
typedef struct ebb_piece {
    /* What a thread needs to free and reuse the piece without the cache's lock. */
    _Alignas(64) _Atomic uintptr_t address; /* The piece's key while it is in the table. Else 0. */
    _Atomic(struct ebb_piece *) next_in_table;
    size_t size;
    struct ebb_piece *next; /* In a list of its heap, a bin of a thread cache, or the stock. */
    /* The bin of a thread cache that may park the piece, or 0 if none may. Only memory of the
     * malloc family can be parked, and only if it has its usual size and alignment, and no record.
     */
    uint8_t thread_bin;
    bool is_parked;
    /* It is large, and took fresh memory or is a newcomer. So its free must not park it. */
    bool is_unproven;

    /* A small step of realloc has moved it, and it may have spare room. Its thread_bin is 0. */
    bool is_growing;

    /* How often realloc has turned between shrinking and growing it, from a first shrink on. */
    uint8_t swings;

    bool is_issued; /* See ebb_stock. */
    ebb_piece_kind kind;
    struct ebb_piece **slot; /* The pointer that points at this piece, in a list of its heap. */
    struct ebb_segment *segment;
    size_t offset;            /* In the segment's block. */
    struct ebb_piece *before; /* The neighbours in the segment, by offset. */
    struct ebb_piece *after;
    /* Past this many bytes the piece is zero, or was when it was taken: nobody has had them since
     * they were committed. */
    size_t dirty_bytes;
    size_t bytes;              /* That were asked for. Out of date if thread_bin is not 0. */
    struct ebb_record *record; /* NULL in mode fast. */
} ebb_piece;

/* Of a piece that the malloc family gave out. */
static inline size_t ebb_piece_usable_size(const ebb_piece *piece) {
    return piece->thread_bin ? piece->size : piece->bytes;
}

/* Whether a realloc to that size can leave such a piece as it is. This needs no lock. */
static inline bool ebb_piece_suits(const ebb_piece *piece, size_t size) {
    const size_t usable = ebb_piece_usable_size(piece);
    if (size - 1 >= usable || !(piece->thread_bin || piece->is_growing))
        return false;
    if (piece->swings == EBB_MANY_SWINGS && size >= usable / EBB_SWING_DIVISOR &&
        usable - size <= EBB_ALWAYS_RETAINED)
        return true;
    return piece->thread_bin ? ebb_size_on_host(size) == usable : ebb_rounded_size(size) >= usable;
}

static inline bool ebb_piece_is_committed(const ebb_piece *piece) {
    return piece->kind == EBB_PIECE_IDLE || piece->kind == EBB_PIECE_TAKEN;
}

/* Whether the piece is uncommitted, and the cache could commit it. False for NULL. */
static inline bool ebb_piece_is_committable(const ebb_piece *piece) {
    return piece && (piece->kind == EBB_PIECE_HOLE || piece->kind == EBB_PIECE_UNMAPPED);
}

/* A cache's *stock* of ebb_piece structs, in slabs. A struct is *issued* if it is in a heap or in
 * the list of spares. The others are of no use to anyone, so their pages can go back to the system.
 * All zeros is an empty stock. */
typedef struct {
    struct ebb_slab *slabs; /* From the oldest on. */
    bool maps_slabs;        /* Instead of calling malloc. Such a stock is never destroyed. */
    ebb_piece *spare;
    size_t spare_count;
    size_t issued_count;

    /* Where the search for structs to issue goes on. All those before it are issued. */
    struct ebb_slab *searched_slab; /* NULL for the first. */
    size_t searched_count;
} ebb_stock;

/* Makes sure of enough spare structs for any one change to a heap, so that the change cannot fail
 * halfway. */
ebb_status ebb_stock_refill(ebb_stock *stock);
ebb_piece *ebb_stock_take(ebb_stock *stock);
void ebb_stock_return(ebb_stock *stock, ebb_piece *piece);

/* Gives back the pages that hold only spare structs. */
void ebb_stock_trim(ebb_stock *stock);
void ebb_stock_destroy(ebb_stock *stock);

#endif
