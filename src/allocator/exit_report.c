/* EBB_REPORT. Pools and caches that ended earlier are merged by place, so that the report stays
 * short and its memory bounded however many threads have come and gone. */
#include "allocator/report.h"
#include "base/error.h"
#include "base/settings.h"
#include "os/sizes.h"
#include "os/thread.h"
#include "os/timer.h"

#include <stdlib.h>
#include <string.h>

typedef struct ended {
    struct ended *next;
    ebb_summary summary;
} ended;

/* All under EBB_LOCK_LISTS. */
static bool arranged;
static unsigned fork_depth;
static ebb_format format;
static ended *groups;
static _Atomic(ebb_report_source *) sources[2]; /* The pools' and the caches'. */

static void print_all(void) {
    /* A forked child would repeat its parent's figures, from pools caught in mid-change. */
    if (fork_depth != ebb_fork_depth())
        return;
    ebb_timer_stop(); /* It would change the figures while they are read. */
    for (size_t i = 0; i < EBB_COUNT_OF(sources) && sources[i]; i++)
        sources[i](format);
    ebb_lock(EBB_LOCK_LISTS);
    for (const ended *group = groups; group; group = group->next)
        ebb_print_summary(&group->summary, format, stderr);
    ebb_unlock(EBB_LOCK_LISTS);
}

ebb_status ebb_report_arrange(ebb_report_source *source) {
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
    sources[sources[0] && sources[0] != source] = source;
    if (!arranged) {
        arranged = ebb_at_process_exit(print_all);
        fork_depth = ebb_fork_depth();
        format = choice == JSON ? EBB_FORMAT_JSON : EBB_FORMAT_TEXT;
    }
    ebb_unlock(EBB_LOCK_LISTS);
    return EBB_OK;
}

static bool are_alike(const ebb_summary *a, const ebb_summary *b) {
    return a->place.device == b->place.device && a->place.memory == b->place.memory &&
           strcmp(a->kind, b->kind) == 0;
}

static ebb_summary *group_of(const ebb_summary *summary) {
    ended **slot = &groups;
    for (; *slot; slot = &(*slot)->next)
        if (are_alike(&(*slot)->summary, summary))
            return &(*slot)->summary;
    *slot = calloc(1, sizeof **slot);
    return *slot ? &(*slot)->summary : NULL;
}

/* In a group, allocations and waits add up. The other statistics, and the tracker, are those of
 * the allocator with the highest peak. */
void ebb_report_keep(const ebb_summary *summary) {
    ebb_summary *group = arranged ? group_of(summary) : NULL;
    ebb_summary other = *summary;
    if (group) {
        if (summary->stats[EBB_STAT_PEAK] >= group->stats[EBB_STAT_PEAK]) {
            other = *group;
            *group = *summary;
        }
        group->ended += other.ended + 1;
        group->stats[EBB_STAT_ALLOCATIONS] += other.stats[EBB_STAT_ALLOCATIONS];
        group->stats[EBB_STAT_WAITS] += other.stats[EBB_STAT_WAITS];
    }
    ebb_tracker_destroy(other.tracker);
}
