/* Records that exceed the cache are split by their top digit, until they fit. Then they are sorted
 * from the lowest digit up, but only by as many top digits as should tell nearly all keys apart.
 * The few runs that those leave out of order are sorted in turn. So a key's width hardly matters.
 *
 * The tuning numbers are from `make bench ONLY=primitives`. */
#include "ops/primitives/radix.h"

#include "launch/team.h"
#include "ops/shares.h"
#include "os/sizes.h"

#define CACHED_BYTES (512 * EBB_KIB)
#define SPLITTING_BITS 8
#define BUCKETS (1 << SPLITTING_BITS)
#define MOST_SPLITTING_THREADS 16
#define MOST_DIGIT_BITS 11

/* Sorting by this many bits more than the keys' crowding asks for leaves 1 in 2^4 with a tie. */
#define SPARE_BITS 4

/* Records that move back and forth between two places. */
typedef struct {
    const ebb_sorter *sorter;
    ebb_records here, there;
    size_t count;
    bool ends_there;
} task;

static void sort(task work);

static int bits_in(uint64_t value) {
    return value ? 64 - __builtin_clzll(value) : 0;
}

static int lesser(int a, int b) {
    return a < b ? a : b;
}

static task part_of(task work, size_t first, size_t end) {
    work.here = ebb_records_from(work.sorter, work.here, first);
    work.there = ebb_records_from(work.sorter, work.there, first);
    work.count = end - first;
    return work;
}

static void change_places(task *work) {
    *work = (task){work->sorter, work->there, work->here, work->count, !work->ends_there};
}

static void settle(task work) {
    if (work.ends_there)
        ebb_move_records(work.sorter, work.there, work.here, work.count);
}

static void tally(const task *work, ebb_digit digit, size_t tallies[]) {
    memset(tallies, 0, sizeof *tallies << digit.bits);
    work->sorter->loops->tally(tallies, work->here.keys, work->count, digit);
}

/* Each tally becomes the end of its digit's records. */
static void scatter(task *work, ebb_digit digit, size_t tallies[]) {
    for (size_t value = 0, start = 0; value < (size_t)1 << digit.bits; value++) {
        start += tallies[value];
        tallies[value] = start - tallies[value];
    }
    work->sorter->loops->scatter(work->there, work->here, work->count, work->sorter->value_size,
                                 tallies, digit);
    change_places(work);
}

/* How many keys share a key's digit, on average. */
static size_t crowding(const size_t tallies[], ebb_digit digit, size_t count) {
    size_t squares = 0;
    for (size_t value = 0; value < (size_t)1 << digit.bits; value++)
        squares += tallies[value] * tallies[value];
    return squares / count;
}

/* Gives how many low bits it left out. It is not inlined, so that its tables do not pile up in the
 * recursion. */
__attribute__((noinline)) static int sort_by_top_digits(task *work, uint64_t least, int bits) {
    size_t top_tallies[1 << MOST_DIGIT_BITS], tallies[1 << MOST_DIGIT_BITS];
    const int widest = lesser(bits_in(work->count) - 1, MOST_DIGIT_BITS);
    const ebb_digit top = {least, bits - lesser(bits, widest), lesser(bits, widest)};
    tally(work, top, top_tallies);
    const int wanted =
        lesser(top.shift, bits_in(crowding(top_tallies, top, work->count) - 1) + SPARE_BITS);
    const int passes = (wanted + widest - 1) / widest;
    const int left_out = top.shift <= passes * widest ? 0 : top.shift - wanted;
    for (int pass = passes, shift = left_out; pass > 0; pass--) {
        const ebb_digit digit = {least, shift, (top.shift - shift) / pass};
        tally(work, digit, tallies);
        scatter(work, digit, tallies);
        shift += digit.bits;
    }
    scatter(work, top, top_tallies);
    return left_out;
}

/* The keys are in order but for their low bits. */
static void sort_ties(task work, uint64_t least, int low_bits) {
    const ebb_sorter *sorter = work.sorter;
#define TOP_OF(position) ((ebb_key_at(sorter, work.here, position) - least) >> low_bits)
    for (size_t end = 1;
         (end = sorter->loops->find_descent(work.here.keys, end, work.count)) < work.count;) {
        const uint64_t top = TOP_OF(end);
        size_t first = end - 1;
        while (first > 0 && TOP_OF(first - 1) == top)
            first--;
        while (end < work.count && TOP_OF(end) == top)
            end++;
        task run = part_of(work, first, end);
        run.ends_there = false;
        sort(run);
    }
}

/* A split, in which each thread takes a share of the records. */
typedef struct {
    task whole;
    ebb_digit digit;
    int shares;
    size_t places[MOST_SPLITTING_THREADS][BUCKETS];
} splitting;

static task share_of(const splitting *all, int64_t share) {
    const int64_t count = (int64_t)all->whole.count;
    return part_of(all->whole, (size_t)ebb_share_start(count, (int)share, all->shares),
                   (size_t)ebb_share_start(count, (int)share + 1, all->shares));
}

static void tally_shares(void *context, int64_t first, int64_t end) {
    splitting *all = context;
    for (int64_t share = first; share < end; share++) {
        const task own = share_of(all, share);
        tally(&own, all->digit, all->places[share]);
    }
}

static void scatter_shares(void *context, int64_t first, int64_t end) {
    splitting *all = context;
    for (int64_t share = first; share < end; share++) {
        const task own = share_of(all, share);
        own.sorter->loops->scatter(all->whole.there, own.here, own.count, own.sorter->value_size,
                                   all->places[share], all->digit);
    }
}

/* Bucket b gets the positions from bounds[b] up to bounds[b + 1]. */
__attribute__((noinline)) static void split(task *work, ebb_digit digit, int threads,
                                            size_t bounds[]) {
    splitting all;
    all.whole = *work;
    all.digit = digit;
    all.shares = lesser(threads, MOST_SPLITTING_THREADS);
    ebb_share_pieces(all.shares, true, tally_shares, &all);
    bounds[0] = 0;
    for (size_t bucket = 0, start = 0; bucket < BUCKETS; bounds[++bucket] = start) {
        for (int share = 0; share < all.shares; share++) {
            start += all.places[share][bucket];
            all.places[share][bucket] = start - all.places[share][bucket];
        }
    }
    ebb_share_pieces(all.shares, true, scatter_shares, &all);
    change_places(work);
}

typedef struct {
    task whole;
    size_t bounds[BUCKETS + 1];
    size_t most_alone; /* A larger bucket would keep the other threads waiting. */
    atomic_size_t next;
} buckets;

/* Their sizes vary widely, so each thread takes the next one when it is free. */
static void sort_small_buckets(void *context, int64_t first, int64_t end) {
    (void)first, (void)end;
    buckets *all = context;
    for (size_t number; (number = all->next++) < BUCKETS;) {
        const task bucket = part_of(all->whole, all->bounds[number], all->bounds[number + 1]);
        if (bucket.count > 0 && bucket.count <= all->most_alone)
            sort(bucket);
    }
}

static size_t most_in_cache(const ebb_sorter *sorter) {
    return CACHED_BYTES / (sorter->key_size + sorter->value_size);
}

__attribute__((noinline)) static void split_and_sort(task work, uint64_t least, int bits) {
    const int threads = work.sorter->may_use_threads
                            ? lesser(ebb_count_threads(), (int)ebb_smaller(work.count, BUCKETS))
                            : 1;
    buckets all = {.most_alone = ebb_larger(work.count / (size_t)(2 * threads - 1),
                                            most_in_cache(work.sorter))};
    split(&work, (ebb_digit){least, bits - lesser(bits, SPLITTING_BITS), SPLITTING_BITS}, threads,
          all.bounds);
    ebb_sorter alone = *work.sorter;
    alone.may_use_threads = false;
    all.whole = work;
    all.whole.sorter = &alone;
    ebb_share_pieces(threads, true, sort_small_buckets, &all);
    for (size_t number = 0; number < BUCKETS; number++)
        if (all.bounds[number + 1] - all.bounds[number] > all.most_alone)
            sort(part_of(work, all.bounds[number], all.bounds[number + 1]));
}

static void sort(task work) {
    const ebb_sorter *sorter = work.sorter;
    if (work.count <= EBB_FEW_RECORDS) {
        sorter->loops->sort_few(work.there, work.here, work.count, sorter->value_size);
        change_places(&work);
        settle(work);
        return;
    }
    const ebb_key_survey seen = sorter->loops->survey(work.here.keys, work.count);
    const int bits = bits_in(seen.greatest - seen.least);
    if (seen.is_sorted) {
        settle(work);
    } else if (work.count > most_in_cache(sorter)) {
        split_and_sort(work, seen.least, bits);
    } else {
        const int low_bits = sort_by_top_digits(&work, seen.least, bits);
        if (low_bits > 0)
            sort_ties(work, seen.least, low_bits);
        settle(work);
    }
}

void ebb_radix_sort(const ebb_sorter *sorter, ebb_records records, ebb_records spare,
                    size_t count) {
    if (count > 1)
        sort((task){sorter, records, spare, count, false});
}
