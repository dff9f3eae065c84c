/* Reports on pools and caches: on request, and at exit. */
#ifndef EBB_ALLOCATOR_REPORT_H
#define EBB_ALLOCATOR_REPORT_H

#include "allocator/policy.h"
#include "allocator/tracker.h"

typedef struct {
    const char *kind; /* "pool" or "cache". */
    ebb_place place;
    ebb_mode mode;
    uint64_t ended; /* How many it stands for, or 0 for one that lives. */
    uint64_t stats[EBB_STAT_WAITS + 1];
    ebb_tracker *tracker;
} ebb_summary;

ebb_status ebb_print_summary(const ebb_summary *summary, ebb_format format, FILE *file);

/* Prints the summaries of all that live of one kind to stderr. */
typedef void ebb_report_source(ebb_format format);

/* Reads EBB_REPORT, and if that is set, arranges for the source to be called at exit. */
ebb_status ebb_report_arrange(ebb_report_source *source);

/* Takes the summary of one that is ending, and its tracker. Hold EBB_LOCK_LISTS. */
void ebb_report_keep(const ebb_summary *summary);

#endif
