/* Reports on pools and caches: on request, and at exit. */
#ifndef EBB_ALLOCATOR_REPORT_H
#define EBB_ALLOCATOR_REPORT_H

#include "allocator/policy.h"
#include "allocator/tracker.h"

typedef struct {
    const char *kind; /* "pool" or "cache". */
    ebb_place place;
    ebb_mode mode;
    uint64_t ended; /* How many ended allocators this summary merges. 0 for a live allocator. */
    uint64_t stats[EBB_STAT_WAITS + 1];
    bool knows_resident_bytes;
    uint64_t resident_bytes; /* Of those held. */
    ebb_tracker *tracker;    /* NULL if nothing was tracked. */
} ebb_summary;

/* A report is drafted in memory and printed in one write, so that those of processes that share
 * stderr do not mix. A report that outgrows the room gets pages of its own. It never calls malloc,
 * since a signal handler may have interrupted malloc and then called exit. */
typedef struct {
    char *text;
    size_t mapped_size; /* 0 if the text is in the room. */
    char room[2048];
} ebb_draft;

ebb_status ebb_draft_report(const ebb_summary *summary, ebb_format format, ebb_draft *draft);

/* Also frees what the draft holds. */
ebb_status ebb_print_draft(ebb_draft *draft, FILE *file);

/* Drafts a report and prints it. */
ebb_status ebb_print_summary(const ebb_summary *summary, ebb_format format, FILE *file);

/* Prints to stderr the summary of every live pool, or of every live cache. */
typedef void ebb_report_source(ebb_format format);

/* Reads EBB_REPORT, and if that is set, arranges for the source to be called at exit. */
ebb_status ebb_report_arrange(ebb_report_source *source);

/* Keeps the summary of an allocator that is ending for the report at exit, and takes over its
 * tracker. Hold EBB_LOCK_LISTS. */
void ebb_report_keep(const ebb_summary *summary);

#endif
