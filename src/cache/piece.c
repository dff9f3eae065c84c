#include "cache/piece.h"

#include "base/error.h"
#include "base/os.h"

#include <assert.h>
#include <stdlib.h>

/* More than the splits of any one change to a heap. */
#define ENOUGH 12

/* Slabs of structs grow quickly to a huge page, since frees visit the structs in any order, and
 * would miss the TLB. `cache` measures that with 100,000 live allocations. */
#define FIRST_SLAB_BYTES (8 * EBB_KIB)
#define SLAB_GROWTH_FACTOR 16

typedef struct ebb_slab {
    struct ebb_slab *next;
    size_t size;
    ebb_piece pieces[];
} slab;

ebb_status ebb_stock_refill(ebb_stock *stock) {
    if (stock->spare_count >= ENOUGH)
        return EBB_OK;
    size_t size = stock->slabs ? ebb_smaller(SLAB_GROWTH_FACTOR * stock->slabs->size, EBB_HUGE_PAGE)
                               : FIRST_SLAB_BYTES;
    slab *made = ebb_calloc_unshared(size);
    if (!made)
        return ebb_fail_host_memory();
    made->next = stock->slabs;
    made->size = size;
    stock->slabs = made;
    for (size_t i = (size - sizeof *made) / sizeof *made->pieces; i > 0; i--)
        ebb_stock_return(stock, &made->pieces[i - 1]);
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

void ebb_stock_destroy(ebb_stock *stock) {
    for (slab *each = stock->slabs, *next; each; each = next) {
        next = each->next;
        free(each);
    }
    *stock = (ebb_stock){0};
}
