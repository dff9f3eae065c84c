/* EBB_REPORT. Pools that ended earlier are merged by place, so that the report stays short and its
 * memory bounded however many threads have come and gone. */
#include "base/error.h"
#include "base/settings.h"
#include "pool/report.h"
#include "pool/tracker.h"

#include <stdlib.h>

typedef struct ended {
    struct ended *next;
    ebb_summary summary;
} ended;

/* All under EBB_LOCK_LISTS. */
static bool arranged;
static unsigned fork_depth;
static ebb_format format;
static ended *ended_pools;

static void print_pool(const ebb_pool *pool) {
    ebb_summary summary = ebb_summarise(pool);
    ebb_print_summary(&summary, format, stderr);
}

static void print_all(void) {
    ebb_lock(EBB_LOCK_LISTS);
    /* A forked child would repeat its parent's figures, from pools caught in mid-change. */
    if (fork_depth == ebb_fork_depth()) {
        ebb_each_pool(print_pool);
        for (const ended *group = ended_pools; group; group = group->next)
            ebb_print_summary(&group->summary, format, stderr);
    }
    ebb_unlock(EBB_LOCK_LISTS);
}

ebb_status ebb_report_arrange(void) {
    enum {
        FIRST_TEXT = 4,
        JSON = 9
    };
    static const char *const choices[] = {"0",   "no", "off",  "false", [FIRST_TEXT] = "1",
                                          "yes", "on", "true", "text",  [JSON] = "json",
                                          NULL};
    int choice = 0;
    EBB_TRY(ebb_setting_choice("EBB_REPORT", choices, &choice));
    if (choice < FIRST_TEXT)
        return EBB_OK;
    ebb_lock(EBB_LOCK_LISTS);
    if (!arranged) {
        arranged = atexit(print_all) == 0;
        fork_depth = ebb_fork_depth();
        format = choice == JSON ? EBB_FORMAT_JSON : EBB_FORMAT_TEXT;
    }
    ebb_unlock(EBB_LOCK_LISTS);
    return EBB_OK;
}

static ebb_summary *group_of(ebb_place place) {
    ended **slot = &ended_pools;
    for (; *slot; slot = &(*slot)->next)
        if ((*slot)->summary.place.device == place.device &&
            (*slot)->summary.place.memory == place.memory)
            return &(*slot)->summary;
    *slot = calloc(1, sizeof **slot);
    return *slot ? &(*slot)->summary : NULL;
}

/* The counts add up. The rest is that of the pool with the highest peak. */
void ebb_report_keep(const ebb_summary *summary) {
    ebb_summary *group = arranged ? group_of(summary->place) : NULL;
    ebb_summary other = *summary;
    if (group) {
        if (summary->stats[EBB_STAT_PEAK] >= group->stats[EBB_STAT_PEAK]) {
            other = *group;
            *group = *summary;
        }
        group->ended_pools += other.ended_pools + 1;
        group->stats[EBB_STAT_ALLOCATIONS] += other.stats[EBB_STAT_ALLOCATIONS];
        group->stats[EBB_STAT_WAITS] += other.stats[EBB_STAT_WAITS];
    }
    ebb_tracker_destroy(other.tracker);
}
