#include "cache/piece.h"

#include "base/error.h"
#include "os/heap.h"
#include "os/huge_pages.h"
#include "os/pages.h"

#include <assert.h>
#include <stdlib.h>

/* More than the splits of any one change to a heap. */
#define ENOUGH 12

/* A trim reads every slab. That is worth it for 256 spare structs, if they are an eighth of all. */
#define LEAST_TRIMMED 256
#define TRIMMED_SHARE_DIVISOR 8

/* Slabs of structs grow quickly to a huge page, since frees visit the structs in any order, and
 * would miss the TLB. `cache` measures that with 100,000 live allocations. */
#define FIRST_SLAB_BYTES (8 * EBB_KIB)
#define SLAB_GROWTH_FACTOR 16

typedef struct ebb_slab {
    struct ebb_slab *next;
    size_t size;
    ebb_piece pieces[];
} slab;

static size_t capacity_of(const slab *each) {
    return (each->size - sizeof *each) / sizeof *each->pieces;
}

static void *map_slab(size_t size) {
    char *pages = ebb_pages_map(size);
    if (pages && size >= EBB_HUGE_PAGE)
        ebb_advise_huge_pages(pages, size, true);
    return pages;
}

/* Moves the search on to the next slab, which it makes if there is none. */
static ebb_status search_next_slab(ebb_stock *stock) {
    slab *last = stock->searched_slab;
    slab **next = last ? &last->next : &stock->slabs;
    if (!*next) {
        size_t size =
            last ? ebb_smaller(SLAB_GROWTH_FACTOR * last->size, EBB_HUGE_PAGE) : FIRST_SLAB_BYTES;
        *next = stock->maps_slabs ? map_slab(size) : ebb_calloc_unshared(size);
        if (!*next)
            return ebb_fail_host_memory();
        (*next)->size = size;
    }
    stock->searched_slab = *next;
    stock->searched_count = 0;
    return EBB_OK;
}

ebb_status ebb_stock_refill(ebb_stock *stock) {
    while (stock->spare_count < ENOUGH) {
        if (!stock->searched_slab || stock->searched_count == capacity_of(stock->searched_slab))
            EBB_TRY(search_next_slab(stock));
        ebb_piece *piece = &stock->searched_slab->pieces[stock->searched_count++];
        if (!piece->is_issued) {
            piece->is_issued = true;
            stock->issued_count++;
            ebb_stock_return(stock, piece);
        }
    }
    return EBB_OK;
}

ebb_piece *ebb_stock_take(ebb_stock *stock) {
    ebb_piece *piece = stock->spare;
    assert(piece);
    stock->spare = piece->next;
    stock->spare_count--;
    return piece;
}

void ebb_stock_return(ebb_stock *stock, ebb_piece *piece) {
    piece->next = stock->spare;
    stock->spare = piece;
    stock->spare_count++;
}

static void drop_unissued_runs(slab *each) {
    size_t run_start = 0;
    for (size_t i = 0; i <= capacity_of(each); i++) {
        if (i < capacity_of(each) && !each->pieces[i].is_issued)
            continue;
        ebb_pages_drop_within(&each->pieces[run_start], (i - run_start) * sizeof *each->pieces);
        run_start = i + 1;
    }
}

/* A thread without the lock may still read a dropped struct. It finds zeros, and so misses. */
void ebb_stock_trim(ebb_stock *stock) {
    if (stock->spare_count < ebb_larger(LEAST_TRIMMED, stock->issued_count / TRIMMED_SHARE_DIVISOR))
        return;
    for (; stock->spare_count > ENOUGH; stock->issued_count--)
        ebb_stock_take(stock)->is_issued = false;
    for (slab *each = stock->slabs; each; each = each->next)
        drop_unissued_runs(each);
    stock->searched_slab = NULL;
}

void ebb_stock_destroy(ebb_stock *stock) {
    for (slab *each = stock->slabs, *next; each; each = next) {
        next = each->next;
        ebb_aligned_free(each);
    }
    *stock = (ebb_stock){0};
}
