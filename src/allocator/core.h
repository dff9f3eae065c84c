/* An *allocator* is a pool or a cache. Each has a core, which holds everything but the algorithm
 * that places arrays in blocks: settings, the budget, tracking, and the state of mode check.
 *
 * An allocator holds its own lock around every call into this folder. */
#ifndef EBB_ALLOCATOR_CORE_H
#define EBB_ALLOCATOR_CORE_H

#include "allocator/report.h"
#include "check/quarantine.h"
#include "os/pages.h"

typedef struct ebb_core ebb_core;
typedef struct ebb_holder ebb_holder;

/* What differs between pools and caches. */
typedef struct {
    const char *name;            /* "pool" or "cache". */
    const char *shortage_advice; /* What the user can do when the device is out of memory. */
    /* For a new limit that is too low: "<obstacle> 2 MiB held, which is more than 1 MiB. <advice>"
     */
    const char *limit_obstacle;
    const char *limit_advice;
    /* On the CPU, arrays of any thread's stream lie in the blocks of the allocator's own stream. */
    bool serves_all_host_streams;

    size_t (*used_bytes)(ebb_core *core);
    /* Releases all the idle memory in the allocator's blocks. */
    ebb_status (*release_idle)(ebb_core *core);
    /* On a device with pages: visits each run of committed pages in the allocator's blocks. */
    void (*visit_pages)(ebb_core *core, ebb_pages_visitor *visit, void *context);
    /* The same for the runs of bytes that no array uses. It may leave out any that is too small
     * for a loan. */
    void (*visit_idle_pages)(ebb_core *core, ebb_pages_visitor *visit, void *context);
} ebb_core_kind;

/* What an allocator has on one stream. A pool has one of these, and a cache one in each arena. */
typedef struct ebb_per_stream {
    struct ebb_per_stream *next;
    /* Names the stream and the kind of memory. New blocks start as copies of it, and arrays of no
     * elements point at it. */
    ebb_block empty_block;
    ebb_quarantine *quarantine; /* NULL until an array is guarded. */
} ebb_per_stream;

/* used bytes <= held_bytes <= limit. Stand-ins and workspaces are not counted. */
typedef struct {
    size_t limit;
    atomic_size_t held_bytes; /* The sum of its blocks' sizes. It may be read without the lock. */
    uint64_t allocations;     /* How often a block was made or grew. */
} ebb_budget;

/* When the next survey is due. See survey.h. */
typedef struct {
    uint64_t changes_seen; /* The budget's allocations plus the loans made, at the last poll. */
    unsigned quiet_polls;  /* Since that count last changed. */
    double last_end;       /* Of a survey. */
    double seconds_apart;
    double least_seconds_apart; /* What seconds_apart goes back to after a growth. */
} ebb_survey_schedule;

/* See litter.h. */
typedef struct {
    double last_look;
    int64_t not_before; /* The next count, by ebb_os_nanoseconds. */
    uint64_t faults;    /* The process's, at the last count. */
    size_t most_bytes;  /* That a count has found since litter last went back. */
    unsigned rises;     /* Of most_bytes. */
    unsigned pause;     /* Between counts, in multiples of the last one's length. */
} ebb_litter;

struct ebb_core {
    const ebb_core_kind *kind;
    ebb_per_stream *home; /* On the allocator's own stream. It heads the list. */
    ebb_policy policy;
    ebb_budget budget;
    ebb_holder *grower; /* The cache's holder, or that of the pool's stack which is growing. */
    ebb_survey_schedule surveys;
    ebb_litter litter;
    bool is_frozen;       /* Only a pool can be. */
    ebb_tracker *tracker; /* NULL until an array is tracked. */
};

/* Fills in all but `home`, with the settings from the environment. `report_all` is called at exit,
 * if EBB_REPORT asks for that. */
ebb_status ebb_core_start(ebb_core *core, const ebb_core_kind *kind, const ebb_stream *stream,
                          ebb_memory memory, ebb_report_source *report_all);

static inline ebb_stream *ebb_core_stream(const ebb_core *core) {
    return core->home->empty_block.stream;
}

static inline size_t ebb_core_used_bytes(ebb_core *core) {
    return core->kind->used_bytes(core);
}

/* Whether the arrays lie in the pages that visit_pages finds, and not in memory from malloc. */
static inline bool ebb_core_has_arrays_in_pages(const ebb_core *core) {
    return ebb_device_has_pages(ebb_core_stream(core)->device) &&
           core->policy.mode != EBB_MODE_OFF && !ebb_uses_stand_ins(&core->policy);
}

ebb_summary ebb_core_summary(ebb_core *core, size_t peak);

/* For an allocator that has its arrays in pages. They take a while to count. */
size_t ebb_core_resident_bytes(ebb_core *core);

/* Prints a live allocator's summary, with its resident bytes. */
ebb_status ebb_core_report(ebb_core *core, ebb_summary summary, ebb_format format, FILE *file);

/* The summary, with the resident bytes that such a report would show. */
ebb_summary ebb_core_measure(ebb_core *core, ebb_summary summary);

#endif
