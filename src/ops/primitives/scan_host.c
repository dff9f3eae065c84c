/* The CPU's scans. Segments are added up in their order, so threads change no bit. */
#include "device/workspace.h"
#include "launch/team.h"
#include "loops/bypass.h"
#include "loops/plane.h"
#include "loops/words.h"
#include "ops/primitives/scan.h"
#include "ops/primitives/scan_loops.h"
#include "ops/primitives/summands.h"
#include "ops/shares.h"

#include <string.h>

#define SEGMENT ((int64_t)4096)

/* So many lines, a *band*, advance together. If they have gaps they pass through a tile. Lines that
 * lie side by side get the wider band, so that the tile is filled from long runs of memory. */
#define BAND 32
#define WIDE_BAND 256
#define TILE_BYTES (16 * EBB_KIB)

/* Threads read most of a line twice, so one line must be longer than a copy to gain from them. */
#define PARALLEL_LINE (2 * EBB_PARALLEL_ELEMENTS)

typedef struct {
    ebb_scan_loop *loop;
    ebb_track out, x;
    size_t size;
    int64_t length;
    int mode;
    bool bypasses_cache;

    /* For threads that share one line. */
    int shares;
    ebb_running_sums *totals; /* Each segment's is the `before` of one of these. */
} scanning;

static void copy_piece(ebb_track to, ebb_track from, const ebb_scan_piece *piece, size_t size) {
    ebb_map_plane(ebb_copies[__builtin_ctzll(size)], (ebb_track[]){to, from}, piece->length,
                  piece->lines, false);
}

__attribute__((noinline)) static void run_through_tile(const scanning *all, ebb_scan_piece piece) {
    _Alignas(64) char buffer[TILE_BYTES];
    const ebb_track tile = {buffer, all->size, piece.length * all->size}, out = piece.out;
    if (piece.x.step != all->size) {
        copy_piece(tile, piece.x, &piece, all->size);
        piece.x = tile;
    }
    const bool stores_to_tile = out.step != all->size && piece.mode != EBB_SCAN_TOTALS;
    piece.out = stores_to_tile ? tile : out;
    piece.bypasses_cache = false;
    all->loop(&piece);
    if (stores_to_tile)
        copy_piece(out, tile, &piece, all->size);
}

/* The positions from `first`, which starts a segment, up to `end`. */
EBB_INTERNAL_INLINE void scan_band(const scanning *all, int64_t top, size_t lines, int64_t first,
                                   int64_t end, ebb_running_sums sums[], int mode) {
    const bool is_dense = all->out.step == all->size && all->x.step == all->size;
    int64_t most = SEGMENT;
    while (!is_dense && (size_t)most * lines * all->size > TILE_BYTES)
        most /= 2;
    for (int64_t start = first; start < end; start += most) {
        const int64_t length = ebb_internal_least(most, end - start);
        const ebb_scan_piece piece = {ebb_track_from(all->out, top, start),
                                      ebb_track_from(all->x, top, start),
                                      lines,
                                      (size_t)length,
                                      sums,
                                      mode,
                                      (start + length) % SEGMENT == 0,
                                      all->bypasses_cache};
        if (is_dense)
            all->loop(&piece);
        else
            run_through_tile(all, piece);
    }
    if (all->bypasses_cache)
        ebb_finish_stores_past_cache();
}

static void scan_lines(void *context, int64_t first, int64_t end) {
    const scanning *all = context;
    const int64_t band = all->x.pitch < all->x.step ? WIDE_BAND : BAND;
    for (int64_t top = first; top < end; top += band) {
        const size_t lines = (size_t)ebb_internal_least(band, end - top);
        ebb_running_sums sums[WIDE_BAND];
        memset(sums, 0, lines * sizeof *sums);
        scan_band(all, top, lines, 0, all->length, sums, all->mode);
    }
}

static int64_t first_segment_of(const scanning *all, int64_t share) {
    return ebb_share_start(ebb_divide_up(all->length, SEGMENT), (int)share, all->shares);
}

static void total_segments(void *context, int64_t first, int64_t end) {
    const scanning *all = context;
    for (int64_t segment = first; segment < end; segment++) {
        all->totals[segment] = (ebb_running_sums){0};
        scan_band(all, 0, 1, segment * SEGMENT, (segment + 1) * SEGMENT, &all->totals[segment],
                  EBB_SCAN_TOTALS);
    }
}

static void scan_shares(void *context, int64_t first, int64_t end) {
    const scanning *all = context;
    const int64_t skipped = first_segment_of(all, first);
    ebb_running_sums sums = {0};
    for (int64_t segment = 0; segment < skipped; segment++) {
        const ebb_track total = {.data = (char *)&all->totals[segment].before};
        all->loop(&(ebb_scan_piece){total, total, 1, 1, &sums, EBB_SCAN_TOTALS, true, false});
    }
    scan_band(all, 0, 1, skipped * SEGMENT,
              ebb_internal_least(first_segment_of(all, end) * SEGMENT, all->length), &sums,
              all->mode);
}

/* No share needs the totals of the last one's segments. False if the threads cannot share it. */
static bool scan_line_on_threads(ebb_stream *stream, scanning all) {
    all.shares = (int)ebb_internal_least(ebb_count_threads(), all.length / SEGMENT);
    const int64_t needed = first_segment_of(&all, all.shares - 1);
    ebb_workspace *workspace =
        needed > 0 ? ebb_workspace_take_if_possible(stream, (size_t)needed * sizeof *all.totals)
                   : NULL;
    if (!workspace)
        return false;
    all.totals = (ebb_running_sums *)workspace->block.host;
    ebb_share_pieces(needed, true, total_segments, &all);
    ebb_share_pieces(all.shares, true, scan_shares, &all);
    ebb_workspace_put_back(workspace);
    return true;
}

ebb_status ebb_scan_on_host(ebb_stream *stream, const ebb_array *out, const ebb_array *x,
                            int mode) {
    const int64_t lines = x->dims[0], elements = lines * x->dims[1];
    scanning all = {ebb_scan_loops[ebb_summand_class(x->dtype)][ebb_level],
                    ebb_track_of_plane(out),
                    ebb_track_of_plane(x),
                    ebb_element_size(x),
                    x->dims[1],
                    .mode = mode};
    const bool is_aligned = ((uintptr_t)out->data | (lines > 1 ? all.out.pitch : 0)) % 32 == 0;
    all.bypasses_cache = all.length >= SEGMENT && is_aligned && out->data != x->data &&
                         ebb_should_bypass_cache(2 * (size_t)elements * all.size);
    /* Threads would fight over the cache lines of a few lines that lie side by side. */
    const bool can_share_lines = all.out.pitch > all.out.step || lines >= 2 * BAND;
    if (lines > 1 || all.length < PARALLEL_LINE || !scan_line_on_threads(stream, all))
        ebb_share_pieces(lines, can_share_lines && elements >= EBB_PARALLEL_ELEMENTS, scan_lines,
                         &all);
    ebb_internal_count_launch(&stream->launches);
    return EBB_OK;
}

void ebb_scan_short_run(void *out, void *x, ebb_dtype word, int64_t length, int mode) {
    const size_t size = ebb_internal_size(word);
    const scanning all = {ebb_scan_loops[ebb_summand_class(word)][ebb_level],
                          {out, size, 0},
                          {x, size, 0},
                          .size = size};
    scan_band(&all, 0, 1, 0, length, &(ebb_running_sums){0}, mode);
}
