/* Reports on pools: on request, and at exit. */
#ifndef EBB_POOL_REPORT_H
#define EBB_POOL_REPORT_H

#include "pool/pool.h"

/* Indexed by ebb_mode, and ending in NULL. */
extern const char *const ebb_mode_names[];

typedef struct {
    ebb_place place;
    ebb_mode mode;
    uint64_t ended_pools; /* How many it stands for, or 0 for a pool that lives. */
    uint64_t stats[EBB_STAT_WAITS + 1];
    ebb_tracker *tracker;
} ebb_summary;

ebb_summary ebb_summarise(const ebb_pool *pool);
void ebb_print_summary(const ebb_summary *summary, ebb_format format, FILE *file);

/* Reads EBB_REPORT, and arranges for the report at exit if that is set. */
ebb_status ebb_report_arrange(void);

/* Takes the summary of a pool that is ending, and its tracker. Hold EBB_LOCK_LISTS. */
void ebb_report_keep(const ebb_summary *summary);

#endif
