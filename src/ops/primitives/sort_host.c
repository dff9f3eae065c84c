/* The CPU's sorts: making a line fit for radix.c, and restoring it afterwards. */
#include "device/workspace.h"
#include "launch/team.h"
#include "ops/primitives/planes.h"
#include "ops/primitives/radix.h"
#include "ops/primitives/sort.h"
#include "ops/shares.h"

/* From this many keys on, threads share the lines (`make bench ONLY=primitives`). */
#define PARALLEL_KEYS (1 << 14)

typedef struct {
    ebb_sorter sorter;
    ebb_key_order order;
    ebb_track keys, values;
    int64_t lines;
    size_t length;
    int shares;
    char *scratch;
    size_t bytes_of_a_share;
} sorting;

static void sort_regular(const sorting *all, ebb_records records, ebb_records spare, size_t count) {
    const bool recodes = all->order.sign != 0 && count > 0;
    if (recodes)
        all->sorter.loops->recode(records.keys, count, all->order, false);
    ebb_radix_sort(&all->sorter, records, spare, count);
    if (recodes)
        all->sorter.loops->recode(records.keys, count, all->order, true);
}

static uint64_t rank_at(const sorting *all, ebb_records records, size_t position) {
    return ebb_rank_of_key(ebb_key_at(&all->sorter, records, position), all->order);
}

static void move(const sorting *all, ebb_records to, size_t to_position, ebb_records from,
                 size_t from_position, size_t count) {
    ebb_move_records(&all->sorter, ebb_records_from(&all->sorter, to, to_position),
                     ebb_records_from(&all->sorter, from, from_position), count);
}

/* All zeros are equal, and so are all NaNs, so each kind is in order already. They wait at the end
 * of the spare room while the other keys are sorted. */
static void sort_around_irregular(const sorting *all, ebb_records records, ebb_records spare) {
    const uint64_t zero = all->order.sign, nan = zero | (zero - 1);
    size_t negatives = 0, zeros = 0, nans = 0;
    for (size_t i = 0; i < all->length; i++) {
        const uint64_t rank = rank_at(all, records, i);
        negatives += rank < zero;
        zeros += rank == zero;
        nans += rank == nan;
    }
    const size_t others = all->length - zeros - nans;
    for (size_t i = 0, kept = 0, next_zero = others, next_nan = others + zeros; i < all->length;) {
        size_t end = i;
        uint64_t rank = 0;
        while (end < all->length && (rank = rank_at(all, records, end)) != zero && rank != nan)
            end++;
        move(all, records, kept, records, i, end - i);
        kept += end - i;
        if (end < all->length)
            move(all, spare, rank == zero ? next_zero++ : next_nan++, records, end, 1);
        i = end + 1;
    }
    sort_regular(all, records, spare, others);
    move(all, records, negatives + zeros, records, negatives, others - negatives);
    move(all, records, negatives, spare, others, zeros);
    move(all, records, others + zeros, spare, others + zeros, nans);
}

static size_t room_for(const sorting *all, size_t size) {
    return ebb_round_up(all->length * size, 64);
}

static void copy_elements(char *to, size_t to_step, const char *from, size_t from_step,
                          size_t count, size_t size) {
#define COPY_AND_RETURN(bytes)                                 \
    for (size_t i = 0; i < count; i++)                         \
        memcpy(to + i * to_step, from + i * from_step, bytes); \
    return
    EBB_WITH_CONSTANT_SIZE(size, COPY_AND_RETURN);
}

/* A line with gaps is copied to the room. */
static char *without_gaps(const sorting *all, ebb_track line, size_t size, char **room) {
    char *copy = *room;
    if (line.step == size)
        return line.data;
    *room += room_for(all, size);
    copy_elements(copy, size, line.data, line.step, all->length, size);
    return copy;
}

static void copy_back(const sorting *all, ebb_track line, size_t size, const char *sorted) {
    if (sorted != line.data)
        copy_elements(line.data, line.step, sorted, size, all->length, size);
}

static void sort_line(const sorting *all, int64_t line, char *room) {
    const size_t key_size = all->sorter.key_size, value_size = all->sorter.value_size;
    const ebb_track keys = ebb_track_from(all->keys, line, 0);
    const ebb_track values = ebb_track_from(all->values, line, 0);
    ebb_records records;
    records.keys = without_gaps(all, keys, key_size, &room);
    records.values = without_gaps(all, values, value_size, &room);
    const ebb_records spare = {room, room + room_for(all, key_size)};
    if (all->order.infinity &&
        all->sorter.loops->has_irregular(records.keys, all->length, all->order))
        sort_around_irregular(all, records, spare);
    else
        sort_regular(all, records, spare, all->length);
    copy_back(all, keys, key_size, records.keys);
    copy_back(all, values, value_size, records.values);
}

static void sort_shares(void *context, int64_t first, int64_t end) {
    const sorting *all = context;
    const int64_t end_line = ebb_share_start(all->lines, (int)end, all->shares);
    for (int64_t line = ebb_share_start(all->lines, (int)first, all->shares); line < end_line;
         line++)
        sort_line(all, line, all->scratch + (size_t)first * all->bytes_of_a_share);
}

static size_t bytes_for(const sorting *all, ebb_track line, size_t size) {
    return (line.step == size ? 1 : 2) * room_for(all, size);
}

ebb_status ebb_sort_on_host(ebb_stream *stream, const ebb_array *keys, const ebb_array *values) {
    const size_t key_size = ebb_element_size(keys);
    const bool shares_lines = keys->dims[0] > 1 && ebb_array_length(keys) >= PARALLEL_KEYS;
    sorting all = {
        {ebb_radix_loops_for(key_size), key_size, values ? ebb_element_size(values) : 0,
         .may_use_threads = !shares_lines},
        ebb_order_of(keys),
        ebb_track_of_plane(keys),
        values ? ebb_track_of_plane(values) : (ebb_track){.data = keys->data},
        keys->dims[0],
        (size_t)keys->dims[1],
        .shares = shares_lines ? (int)ebb_internal_least(ebb_count_threads(), keys->dims[0]) : 1};
    all.bytes_of_a_share =
        bytes_for(&all, all.keys, key_size) + bytes_for(&all, all.values, all.sorter.value_size);
    ebb_workspace *workspace;
    EBB_TRY(ebb_workspace_take(stream, (size_t)all.shares * all.bytes_of_a_share, &workspace));
    all.scratch = workspace->block.host;
    ebb_share_pieces(all.shares, true, sort_shares, &all);
    ebb_workspace_put_back(workspace);
    ebb_internal_count_launch(&stream->launches);
    return EBB_OK;
}
