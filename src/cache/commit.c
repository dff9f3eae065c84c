#include "cache/commit.h"

#include "allocator/budget.h"
#include "allocator/survey.h"
#include "base/error.h"
#include "os/pages.h"

static bool is(const ebb_piece *piece, ebb_piece_kind kind) {
    return piece && piece->kind == kind;
}

ebb_status ebb_commit_start(ebb_cache *cache, ebb_piece **piece, size_t needed, size_t wanted) {
    ebb_piece *gap = *piece;
    ebb_block *block = &gap->segment->block;
    size_t size;
    EBB_TRY(ebb_budget_grant(&cache->core, needed, ebb_smaller(wanted, gap->size),
                             ebb_os_page_size(), &size));
    EBB_TRY(ebb_stock_refill(&cache->stock));
    ebb_status status = EBB_OK;
    if (gap->kind == EBB_PIECE_HOLE)
        ebb_block_fill_hole(block, size);
    else
        status = ebb_block_map(block, gap->offset, size);
    if (status == EBB_ERROR_UNAVAILABLE)
        ebb_heap_mark(gap, gap->offset, gap->size, EBB_PIECE_LOST);
    EBB_TRY(status);
    if (gap->kind == EBB_PIECE_UNMAPPED)
        ebb_survey_note_mapping(&cache->core, block->host + gap->offset, size);
    ebb_budget_count(&cache->core, 0, size);
    *piece = ebb_heap_mark(gap, gap->offset, size, EBB_PIECE_IDLE);
    return EBB_OK;
}

/* Unmaps pages of an idle piece or a hole, and points `*piece` at the piece that then has them. */
static ebb_status unmap(ebb_cache *cache, ebb_piece **piece, size_t offset, size_t size) {
    ebb_block *block = &(*piece)->segment->block;
    if ((*piece)->kind == EBB_PIECE_HOLE) {
        EBB_TRY(ebb_block_unmap_hole(block, offset, size));
    } else {
        EBB_TRY(ebb_block_unmap(block, offset, size));
        ebb_budget_count(&cache->core, size, 0);
    }
    *piece = ebb_heap_mark(*piece, offset, size, EBB_PIECE_UNMAPPED);
    return EBB_OK;
}

static ebb_status unmap_if_a_hole(ebb_cache *cache, ebb_piece *piece) {
    return is(piece, EBB_PIECE_HOLE) ? unmap(cache, &piece, piece->offset, piece->size) : EBB_OK;
}

static bool should_be_unmapped(const ebb_piece *before, size_t size, const ebb_piece *after) {
    size += is(before, EBB_PIECE_HOLE) ? before->size : 0;
    size += is(after, EBB_PIECE_HOLE) ? after->size : 0;
    return !EBB_CAN_DISCARD_PAGES || size >= EBB_LEAST_UNMAPPED_GAP ||
           is(before, EBB_PIECE_UNMAPPED) || is(after, EBB_PIECE_UNMAPPED);
}

ebb_status ebb_decommit(ebb_cache *cache, ebb_piece *idle, size_t offset, size_t size) {
    EBB_TRY(ebb_stock_refill(&cache->stock));
    const ebb_piece *before = offset == idle->offset ? idle->before : NULL;
    const ebb_piece *after = offset + size == idle->offset + idle->size ? idle->after : NULL;
    if (!should_be_unmapped(before, size, after)) {
        EBB_TRY(ebb_block_make_hole(&idle->segment->block, offset, size));
        ebb_budget_count(&cache->core, size, 0);
        ebb_heap_mark(idle, offset, size, EBB_PIECE_HOLE);
        return EBB_OK;
    }
    /* A merge keeps the struct of the earlier piece, so the hole before `gap` goes last. */
    ebb_piece *gap = idle;
    EBB_TRY(unmap(cache, &gap, offset, size));
    EBB_TRY(unmap_if_a_hole(cache, gap->after));
    return unmap_if_a_hole(cache, gap->before);
}

static ebb_piece *first_hole(ebb_piece *list) {
    while (list && list->kind != EBB_PIECE_HOLE)
        list = list->next;
    return list;
}

ebb_status ebb_unmap_holes(ebb_cache *cache, ebb_heap *heap, size_t bytes) {
    size_t least_bin = ebb_gap_bin_of(EBB_LEAST_UNMAPPED_GAP_IN_SHORTAGE);
    for (size_t bin = EBB_GAP_BINS - 1; bin >= least_bin; bin--) {
        /* Unmapping a hole merges only unmapped pieces, so the next hole stays in its list. */
        for (ebb_piece *hole = first_hole(heap->gaps[bin]), *next; hole && bytes > 0; hole = next) {
            next = first_hole(hole->next);
            bytes = ebb_beyond(bytes, hole->size);
            EBB_TRY(unmap_if_a_hole(cache, hole));
        }
    }
    return EBB_OK;
}

void ebb_heap_visit_pages(const ebb_heap *heap, ebb_pages_visitor *visit, void *context) {
    for (const ebb_segment *segment = heap->segments; segment; segment = segment->next) {
        size_t run_start = 0;
        for (const ebb_piece *piece = segment->first; piece; piece = piece->after) {
            size_t end = piece->offset + piece->size;
            if (!ebb_piece_is_committed(piece))
                run_start = end;
            else if (!piece->after || !ebb_piece_is_committed(piece->after))
                visit(segment->block.host + run_start, end - run_start, context);
        }
    }
}

ebb_status ebb_segment_unmap(ebb_cache *cache, ebb_segment *segment) {
    for (ebb_piece *piece = segment->first; piece; piece = piece->after)
        if (piece->kind == EBB_PIECE_IDLE || piece->kind == EBB_PIECE_HOLE)
            EBB_TRY(unmap(cache, &piece, piece->offset, piece->size));
    return EBB_OK;
}
