/* glibc's statistics, with the cache's memory counted as glibc would count it: a large allocation
 * as a mapping of its own, and the rest as part of the heap. */
#include "cache/census.h"
#include "preload/family.h"
#include "preload/run.h"

#include <malloc.h>

/* Gives the cache's peak, or 0 if there is nothing to add. */
static size_t add_cache(wide_mallinfo *totals) {
    cache_entry entry;
    if (!enter_cache(&entry))
        return 0;
    const ebb_census census = ebb_cache_census(entry.cache);
    leave_cache(entry);
    totals->hblks += census.large.count;
    totals->hblkhd += census.large.bytes;
    totals->arena += census.small_bytes + census.idle.bytes;
    totals->uordblks += census.small_bytes;
    totals->ordblks += census.idle.count;
    totals->fordblks += census.idle.bytes;
    return census.peak;
}

#define EACH_FIELD(as, from)                                                                \
    {                                                                                       \
        as(from).arena, as(from).ordblks, as(from).smblks, as(from).hblks, as(from).hblkhd, \
            as(from).usmblks, as(from).fsmblks, as(from).uordblks, as(from).fordblks,       \
            as(from).keepcost                                                               \
    }

static wide_mallinfo totals_of_next(void) {
    knows_next();
    if (next.mallinfo2)
        return next.mallinfo2();
    const struct mallinfo narrow = next.mallinfo();
    return (wide_mallinfo)EACH_FIELD((unsigned), narrow);
}

/* Under another name, since glibc declares it only from 2.33 on, and a later one may load this. */
EXPORTED wide_mallinfo all_totals(void) __asm__("mallinfo2");
wide_mallinfo all_totals(void) {
    wide_mallinfo totals = totals_of_next();
    add_cache(&totals);
    return totals;
}

EXPORTED struct mallinfo mallinfo(void) {
    wide_mallinfo totals = totals_of_next();
    add_cache(&totals);
    return (struct mallinfo)EACH_FIELD((int), totals);
}

/* glibc's format, with all heaps as one. Nobody knows the most mappings that there ever were. */
EXPORTED void malloc_stats(void) {
    wide_mallinfo totals = totals_of_next();
    const size_t peak = add_cache(&totals);
    if (peak == 0) {
        next.malloc_stats();
        return;
    }
    fprintf(stderr,
            "Arena 0:\n"
            "system bytes     = %10zu\n"
            "in use bytes     = %10zu\n"
            "Total (incl. mmap):\n"
            "system bytes     = %10zu\n"
            "in use bytes     = %10zu\n"
            "max mmap regions = %10zu\n"
            "max mmap bytes   = %10zu\n",
            totals.arena, totals.uordblks, totals.arena + totals.hblkhd,
            totals.uordblks + totals.hblkhd, totals.hblks, ebb_larger(peak, totals.hblkhd));
}
