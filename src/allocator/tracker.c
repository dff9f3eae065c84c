#include "allocator/tracker.h"

#include "base/error.h"
#include "os/sizes.h"
#include "os/thread.h"

#include <stdlib.h>
#include <string.h>

static size_t bucket_of(ebb_dtype dtype, const char *site) {
    uint64_t hash = dtype;
    for (; *site; site++)
        hash = hash * 31 + (unsigned char)*site;
    return hash % EBB_TALLY_BUCKETS;
}

static ebb_tally *find_tally(ebb_tracker *tracker, ebb_tally **list, ebb_dtype dtype,
                             const char *site) {
    ebb_tally **bucket = &tracker->buckets[bucket_of(dtype, site)];
    for (ebb_tally *tally = *bucket; tally; tally = tally->next_in_bucket)
        if (tally->dtype == dtype && strcmp(tally->site, site) == 0)
            return tally;
    size_t site_size = strlen(site) + 1;
    ebb_tally *tally = calloc(1, sizeof *tally + site_size);
    if (!tally)
        return NULL;
    tally->dtype = dtype;
    memcpy(tally->site, site, site_size);
    tally->next_in_bucket = *bucket;
    *bucket = tally;
    while (*list)
        list = &(*list)->next;
    *list = tally;
    return tally;
}

static ebb_status create(ebb_tracker **slot) {
    ebb_tracker *tracker = calloc(1, sizeof *tracker);
    if (!tracker)
        return ebb_fail_host_memory();
    ebb_mutex_init(&tracker->lock);
    ebb_lock(EBB_LOCK_LISTS);
    *slot = tracker;
    ebb_unlock(EBB_LOCK_LISTS);
    return EBB_OK;
}

ebb_status ebb_tracker_find(ebb_tracker **slot, ebb_dtype dtype, const char *site,
                            ebb_tracked *tracked) {
    if (!*slot)
        EBB_TRY(create(slot));
    ebb_tracker *tracker = *slot;
    ebb_mutex_lock(&tracker->lock);
    *tracked = (ebb_tracked){0};
    tracked->type = find_tally(tracker, &tracker->types, dtype, "");
    tracked->site = find_tally(tracker, &tracker->sites, 0, site ? site : "unknown");
    ebb_mutex_unlock(&tracker->lock);
    return tracked->type && tracked->site ? EBB_OK : ebb_fail_host_memory();
}

/* The sign is 1, or -1 in the wrapping arithmetic of unsigned numbers. */
static void count(ebb_tracker *tracker, const ebb_tracked *tracked, uint64_t sign) {
    ebb_tally *tallies[] = {tracked->type, tracked->site};
    for (size_t i = 0; i < EBB_COUNT_OF(tallies); i++) {
        tallies[i]->live.arrays += sign;
        tallies[i]->live.elements += sign * tracked->elements;
        tallies[i]->live.bytes += sign * tracked->bytes;
    }
    tracker->live_bytes += sign * tracked->bytes;
}

void ebb_tracker_add(ebb_tracker *tracker, const ebb_tracked *tracked) {
    ebb_mutex_lock(&tracker->lock);
    count(tracker, tracked, 1);
    ebb_tally *type = tracked->type;
    type->peak.arrays = ebb_larger(type->peak.arrays, type->live.arrays);
    type->peak.elements = ebb_larger(type->peak.elements, type->live.elements);
    type->peak.bytes = ebb_larger(type->peak.bytes, type->live.bytes);
    if (tracker->live_bytes > tracker->peak_bytes) {
        tracker->peak_bytes = tracker->live_bytes;
        tracker->at_peak = true;
    }
    ebb_mutex_unlock(&tracker->lock);
}

/* Saves each site's share of the peak. That is done once, at the first release after a peak, and
 * not at every acquire that raises the peak. */
static void save_shares(ebb_tracker *tracker) {
    for (ebb_tally *site = tracker->sites; tracker->at_peak && site; site = site->next)
        site->peak = site->live;
    tracker->at_peak = false;
}

void ebb_tracker_remove(ebb_tracker *tracker, const ebb_tracked *tracked) {
    ebb_mutex_lock(&tracker->lock);
    save_shares(tracker);
    count(tracker, tracked, UINT64_MAX);
    ebb_mutex_unlock(&tracker->lock);
}

void ebb_tracker_rank_sites(ebb_tracker *tracker) {
    save_shares(tracker);
    ebb_tally *unsorted = tracker->sites;
    tracker->sites = NULL;
    while (unsorted) {
        ebb_tally *site = unsorted;
        unsorted = site->next;
        ebb_tally **place = &tracker->sites;
        while (*place && (*place)->peak.bytes >= site->peak.bytes)
            place = &(*place)->next;
        site->next = *place;
        *place = site;
    }
}

static void free_tallies(ebb_tally *tally) {
    while (tally) {
        ebb_tally *next = tally->next;
        free(tally);
        tally = next;
    }
}

void ebb_tracker_destroy(ebb_tracker *tracker) {
    if (!tracker)
        return;
    free_tallies(tracker->types);
    free_tallies(tracker->sites);
    ebb_mutex_destroy(&tracker->lock);
    free(tracker);
}
