/* Tallies of arrays by element type and by call site. */
#ifndef EBB_ALLOCATOR_TRACKER_H
#define EBB_ALLOCATOR_TRACKER_H

#include "os/mutex.h"

#include <ebbpool/dtype.h>

#define EBB_TALLY_BUCKETS 127

typedef struct {
    uint64_t arrays;
    uint64_t elements;
    uint64_t bytes;
} ebb_amount;

typedef struct ebb_tally {
    struct ebb_tally *next;
    struct ebb_tally *next_in_bucket;
    ebb_amount live;
    /* For a type: the most arrays, elements and bytes that lived at once. For a site: what it had
     * live when the tracker's live bytes last reached a new peak. */
    ebb_amount peak;
    bool was_warned_of; /* By mode check. */
    ebb_dtype dtype;    /* 0 for a site. */
    char site[]; /* A copy, since the code that named it may be unloaded before the report. */
} ebb_tally;

typedef struct {
    ebb_mutex lock;   /* The report at exit reads the pools of threads that still run. */
    ebb_tally *types; /* In order of first use. */
    ebb_tally *sites;
    ebb_tally *buckets[EBB_TALLY_BUCKETS];
    uint64_t live_bytes;
    uint64_t peak_bytes;
    bool at_peak; /* live_bytes is at a new peak, and the sites' `peak` is yet to be saved. */
} ebb_tracker;

/* One array's part in the tallies. */
typedef struct {
    ebb_tally *type;
    ebb_tally *site;
    uint64_t elements;
    uint64_t bytes;
} ebb_tracked;

/* Finds the tallies of a type and of a call site, which may be NULL. Makes the tallies if they are
 * new, and the tracker if `*slot` is NULL. */
ebb_status ebb_tracker_find(ebb_tracker **slot, ebb_dtype dtype, const char *site,
                            ebb_tracked *tracked);
void ebb_tracker_add(ebb_tracker *tracker, const ebb_tracked *tracked);
void ebb_tracker_remove(ebb_tracker *tracker, const ebb_tracked *tracked);

/* Sorts the sites by their bytes at the peak, largest first. Hold the tracker's lock. */
void ebb_tracker_rank_sites(ebb_tracker *tracker);

void ebb_tracker_destroy(ebb_tracker *tracker);

#endif
