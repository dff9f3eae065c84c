#include "cache/piece.h"

#include "base/error.h"
#include "base/os.h"

#include <assert.h>
#include <stdlib.h>

#define ENOUGH 8

typedef struct ebb_slab {
    struct ebb_slab *next;
    size_t size;
    ebb_piece records[];
} slab;

ebb_status ebb_stock_refill(ebb_stock *stock) {
    if (stock->spare_count >= ENOUGH)
        return EBB_OK;
    /* Frees visit records in any order, so many of them need huge pages. */
    size_t size = stock->slabs ? ebb_smaller(16 * stock->slabs->size, EBB_HUGE_PAGE) : 8 * EBB_KIB;
    slab *made = ebb_calloc_unshared(size);
    if (!made)
        return ebb_fail_host_memory();
    made->next = stock->slabs;
    made->size = size;
    stock->slabs = made;
    for (size_t i = (size - sizeof *made) / sizeof *made->records; i > 0; i--)
        ebb_stock_return(stock, &made->records[i - 1]);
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
