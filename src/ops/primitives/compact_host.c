/* The CPU's compaction. What compress.c leaves, it does by listing the trues of a strip of the
 * mask, and taking those elements. Neither step branches on the mask, so a random one is as fast as
 * any. */
#include "launch/team.h"
#include "ops/fault_kernels.h"
#include "ops/faults.h"
#include "ops/primitives/compact.h"
#include "ops/primitives/compress.h"
#include "ops/primitives/planes.h"
#include "ops/primitives/take.h"
#include "ops/shares.h"

#include <string.h>

#define STRIP 1024
#define MOST_SHARES 256

typedef struct {
    ebb_track mask;
    int64_t length;
    int shares;
    int64_t starts[MOST_SHARES + 1]; /* The trues before each share, and last all of them. */
    const ebb_array *out, *x;        /* The plane in hand. */
} compacting;

typedef int32_t four_positions __attribute__((vector_size(16)));

/* Bit k is set if byte k is not 0. */
static unsigned trues_of_eight(const char *bytes) {
    const uint64_t low_bits = UINT64_C(0x7f7f7f7f7f7f7f7f);
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    const uint64_t tops = (((word & low_bits) + low_bits) | word) & ~low_bits;
    return (unsigned)(tops * UINT64_C(0x0002040810204081) >> 56);
}

/* Gives their number. It may write four positions more. */
static size_t list_trues(int32_t positions[], ebb_track mask, int32_t length) {
    static const four_positions set_bits[16] = {
        {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    static const uint8_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    size_t count = 0;
    int32_t i = 0;
    for (four_positions first = {0}; mask.step == 1 && i + 8 <= length; i += 8) {
        unsigned bits = trues_of_eight(mask.data + i);
        for (int half = 0; half < 2; half++, bits >>= 4, first += 4) {
            const four_positions found = first + set_bits[bits % 16];
            memcpy(positions + count, &found, sizeof found);
            count += counts[bits % 16];
        }
    }
    for (; i < length; i++) {
        positions[count] = i;
        count += mask.data[(size_t)i * mask.step] != 0;
    }
    return count;
}

static int64_t start_of(const compacting *all, int64_t share) {
    return ebb_share_start(all->length, (int)share, all->shares);
}

static void count_shares(void *context, int64_t first, int64_t end) {
    compacting *all = context;
    for (int64_t share = first; share < end; share++) {
        const char *mask = all->mask.data;
        const size_t step = all->mask.step, stop = (size_t)start_of(all, share + 1);
        size_t i = (size_t)start_of(all, share);
        int64_t trues = 0;
        for (; step == 1 && i + 128 <= stop; i += 128) {
            uint8_t few = 0; /* A sum of bytes vectorises best. */
            for (size_t k = 0; k < 128; k++)
                few = (uint8_t)(few + (mask[i + k] != 0));
            trues += few;
        }
        for (; i < stop; i++)
            trues += mask[i * step] != 0;
        all->starts[share + 1] = trues;
    }
}

static void copy_shares(void *context, int64_t first, int64_t end) {
    const compacting *all = context;
    const ebb_strips strips = ebb_strips_of(all->out, all->x);
    const ebb_track out = ebb_track_of_plane(all->out), x = ebb_track_of_plane(all->x);
    const int64_t stop = start_of(all, end);
    const int64_t room = ebb_internal_least(all->starts[end], all->out->dims[1]);
    int64_t i = start_of(all, first), place = all->starts[first];
    if (strips.lines == 1 && place < room) {
        const ebb_progress done =
            ebb_compress(ebb_track_from(out, 0, place), room - place, ebb_track_from(x, 0, i),
                         ebb_track_from(all->mask, 0, i), stop - i, strips.size);
        i += done.read;
        place += done.written;
    }
    int32_t positions[STRIP + 4];
    const ebb_track indices = {(char *)positions, sizeof *positions, 0};
    for (; i < stop && place < room; i += STRIP) {
        const size_t trues = list_trues(positions, ebb_track_from(all->mask, 0, i),
                                        (int32_t)ebb_internal_least(STRIP, stop - i));
        const int64_t count = ebb_internal_least((int64_t)trues, room - place);
        for (int64_t line = 0; line < strips.lines; line++)
            ebb_take_line(ebb_track_from(out, line, place), ebb_track_from(x, line, i), STRIP,
                          indices, false, count, strips.size);
        place += count;
    }
}

static ebb_status compact_plane(void *context, const ebb_array *out, const ebb_array *x) {
    compacting *all = context;
    all->out = out;
    all->x = x;
    ebb_share_pieces(all->shares, true, copy_shares, all);
    return EBB_OK;
}

ebb_status ebb_compact_on_host(const ebb_compaction *call) {
    compacting all;
    all.mask = ebb_track_of_plane(call->mask);
    all.length = call->mask->dims[0];
    all.shares = ebb_array_length(call->x) >= EBB_PARALLEL_ELEMENTS
                     ? (int)ebb_internal_least(ebb_count_threads(), MOST_SHARES)
                     : 1;
    all.starts[0] = 0;
    ebb_share_pieces(all.shares, true, count_shares, &all);
    for (int share = 0; share < all.shares; share++)
        all.starts[share + 1] += all.starts[share];
    if (ebb_has_anything_to_copy(call))
        ebb_each_plane(call->out, call->x, 0, 0, compact_plane, &all);
    const int64_t trues = all.starts[all.shares], room = call->out->dims[0];
    *(int64_t *)call->count->data = trues;
    ebb_internal_count_launch(&call->stream->launches);
    return trues > room ? ebb_fail_for_fault(EBB_FAULT_IN_COMPACT, 0, trues, room) : EBB_OK;
}
