/* What users can do to a cache, and ask of it. */
#include "allocator/damage.h"
#include "allocator/survey.h"
#include "allocator/trim.h"
#include "base/error.h"
#include "cache/idle.h"
#include "cache/lock.h"
#include "cache/thread_cache.h"

#include <stdlib.h>

/* Makes a call under the cache's lock, and returns its status. */
#define RETURN_UNDER_LOCK(cache, verb, call)            \
    do {                                                \
        ebb_status status = ebb_cache_lock(cache);      \
        if (status == EBB_OK) {                         \
            status = (call);                            \
            ebb_cache_unlock(cache);                    \
        }                                               \
        return ebb_cache_conclude(status, verb, cache); \
    } while (0)

static ebb_status trim(ebb_cache *cache) {
    EBB_TRY(ebb_core_trim(&cache->core));
    return ebb_core_report_damage(&cache->core);
}

ebb_status ebb_cache_trim(ebb_cache *cache) {
    RETURN_UNDER_LOCK(cache, "trim", trim(cache));
}

ebb_status ebb_cache_set_limit(ebb_cache *cache, size_t bytes) {
    RETURN_UNDER_LOCK(cache, "limit", ebb_core_set_limit(&cache->core, bytes));
}

static ebb_status set_idle_seconds(ebb_cache *cache, double seconds) {
    EBB_TRY(ebb_policy_set_idle_seconds(&cache->core.policy, seconds));
    ebb_thread_caches_expire(cache);
    ebb_holder_set_offer(&cache->holder, cache->holder.offered);
    return EBB_OK;
}

ebb_status ebb_cache_set_idle_seconds(ebb_cache *cache, double seconds) {
    RETURN_UNDER_LOCK(cache, "set the idle time of", set_idle_seconds(cache, seconds));
}

static ebb_status set_idle_bytes(ebb_cache *cache, size_t bytes) {
    cache->core.policy.idle_bytes = bytes;
    ebb_thread_caches_drain(cache);
    ebb_cache_apply_idle_cap(cache);
    return EBB_OK;
}

ebb_status ebb_cache_set_idle_bytes(ebb_cache *cache, size_t bytes) {
    RETURN_UNDER_LOCK(cache, "cap the idle memory of", set_idle_bytes(cache, bytes));
}

ebb_status ebb_cache_set_huge_pages(ebb_cache *cache, ebb_huge_pages choice) {
    RETURN_UNDER_LOCK(cache, "choose the pages of", ebb_core_set_huge_pages(&cache->core, choice));
}

static ebb_status set_mode(ebb_cache *cache, ebb_mode mode) {
    EBB_TRY(ebb_check_mode(mode));
    size_t used = ebb_cache_used_bytes(cache);
    if (used > 0)
        return ebb_fail(EBB_ERROR_STATE, "%s of it is in use. Set the mode before its first use",
                        ebb_bytes_text(used).chars);
    EBB_TRY(trim(cache));
    cache->core.policy.mode = mode;
    return EBB_OK;
}

ebb_status ebb_cache_set_mode(ebb_cache *cache, ebb_mode mode) {
    RETURN_UNDER_LOCK(cache, "set the mode of", set_mode(cache, mode));
}

static ebb_status draft_report(ebb_cache *cache, ebb_format format, ebb_draft *draft) {
    const ebb_summary summary = ebb_core_measure(&cache->core, ebb_cache_summary(cache));
    return ebb_draft_report(&summary, format, draft);
}

static ebb_status draft_under_lock(ebb_cache *cache, ebb_format format, ebb_draft *draft) {
    RETURN_UNDER_LOCK(cache, "report on", draft_report(cache, format, draft));
}

/* The report is drafted in memory, and written without the lock. A write to the user's file may
 * stall, or wait for a thread that is allocating from this cache. */
ebb_status ebb_cache_report(const ebb_cache *cache, ebb_format format, FILE *file) {
    if (!file)
        return ebb_cache_conclude(ebb_fail_null("the file"), "report on", cache);
    ebb_draft draft;
    EBB_TRY(draft_under_lock((ebb_cache *)cache, format, &draft));
    return ebb_cache_conclude(ebb_print_draft(&draft, file), "report on", cache);
}

typedef struct {
    ebb_summary summary;
    ebb_stream *stream;
} snapshot;

static ebb_status fill_in(ebb_cache *cache, snapshot *taken) {
    *taken = (snapshot){ebb_cache_summary(cache), ebb_core_stream(&cache->core)};
    return EBB_OK;
}

static ebb_status take_snapshot(ebb_cache *cache, snapshot *taken) {
    RETURN_UNDER_LOCK(cache, "ask about", fill_in(cache, taken));
}

/* A failure goes to the error handler. If that returns, the snapshot is all zeros. */
static snapshot ask(const ebb_cache *cache) {
    snapshot taken = {0};
    if (take_snapshot((ebb_cache *)cache, &taken) != EBB_OK)
        ebb_raise();
    return taken;
}

ebb_mode ebb_cache_mode(const ebb_cache *cache) {
    return ask(cache).summary.mode;
}

ebb_stream *ebb_cache_stream(const ebb_cache *cache) {
    return ask(cache).stream;
}

uint64_t ebb_cache_stat(const ebb_cache *cache, ebb_stat stat) {
    snapshot taken = ask(cache);
    if ((size_t)stat < EBB_COUNT_OF(taken.summary.stats))
        return taken.summary.stats[stat];
    return taken.stream ? ebb_stream_stat(taken.stream, stat) : 0;
}
