/* What users can do to a cache, and ask of it. */
#include "base/error.h"
#include "cache/front.h"
#include "cache/supply.h"

#include <stdlib.h>

/* Evaluates a status under the cache's lock, and returns it. */
#define RETURN_INSIDE(cache, verb, call)                \
    do {                                                \
        ebb_status status = ebb_cache_enter(cache);     \
        if (status == EBB_OK) {                         \
            status = (call);                            \
            ebb_cache_leave(cache);                     \
        }                                               \
        return ebb_cache_conclude(status, verb, cache); \
    } while (0)

static ebb_status trim(ebb_cache *cache) {
    ebb_lanes_flush(cache);
    EBB_TRY(ebb_supply_trim(cache));
    return ebb_lanes_report(cache);
}

ebb_status ebb_cache_trim(ebb_cache *cache) {
    RETURN_INSIDE(cache, "trim", trim(cache));
}

static ebb_status set_limit(ebb_cache *cache, size_t bytes) {
    if (cache->held_bytes > bytes && ebb_fronts_used_bytes(cache) <= bytes)
        EBB_TRY(ebb_supply_trim(cache));
    if (cache->held_bytes > bytes)
        return ebb_fail(EBB_ERROR_LIMIT,
                        "live memory keeps %s held, which is more than %s. Set the limit when less "
                        "is in use",
                        ebb_bytes_text(cache->held_bytes).chars, ebb_bytes_text(bytes).chars);
    cache->limit = bytes;
    return EBB_OK;
}

ebb_status ebb_cache_set_limit(ebb_cache *cache, size_t bytes) {
    RETURN_INSIDE(cache, "limit", set_limit(cache, bytes));
}

static ebb_status set_idle_seconds(ebb_cache *cache, double seconds) {
    EBB_TRY(ebb_policy_set_idle_seconds(&cache->policy, seconds));
    ebb_fronts_hurry(cache);
    return EBB_OK;
}

ebb_status ebb_cache_set_idle_seconds(ebb_cache *cache, double seconds) {
    RETURN_INSIDE(cache, "set the idle time of", set_idle_seconds(cache, seconds));
}

static ebb_status set_mode(ebb_cache *cache, ebb_mode mode) {
    EBB_TRY(ebb_check_mode(mode));
    size_t used = ebb_fronts_used_bytes(cache);
    if (used > 0)
        return ebb_fail(EBB_ERROR_STATE, "%s of it is in use. Set the mode before its first use",
                        ebb_bytes_text(used).chars);
    EBB_TRY(trim(cache));
    cache->policy.mode = mode;
    return EBB_OK;
}

ebb_status ebb_cache_set_mode(ebb_cache *cache, ebb_mode mode) {
    RETURN_INSIDE(cache, "set the mode of", set_mode(cache, mode));
}

static ebb_status print(ebb_cache *cache, ebb_format format, FILE *file) {
    ebb_summary summary = ebb_cache_summary(cache);
    return ebb_print_summary(&summary, format, file);
}

static ebb_status print_inside(ebb_cache *cache, ebb_format format, FILE *file) {
    RETURN_INSIDE(cache, "report on", print(cache, format, file));
}

/* By way of memory, since a write to the user's file may block, or wait for a thread that
 * allocates. */
ebb_status ebb_cache_report(const ebb_cache *cache, ebb_format format, FILE *file) {
    char *text = NULL;
    size_t length;
    FILE *draft = file ? open_memstream(&text, &length) : NULL;
    if (!draft)
        return ebb_cache_conclude(file ? ebb_fail_host_memory() : ebb_fail_null("the file"),
                                  "report on", cache);
    ebb_status status = print_inside((ebb_cache *)cache, format, draft);
    fclose(draft);
    if (status == EBB_OK) {
        fputs(text, file);
        status = ebb_cache_conclude(ebb_check_written(file), "report on", cache);
    }
    free(text);
    return status;
}

typedef struct {
    ebb_summary summary;
    ebb_stream *stream;
} snapshot;

static ebb_status fill_in(ebb_cache *cache, snapshot *taken) {
    *taken = (snapshot){ebb_cache_summary(cache), cache->home->nothing.stream};
    return EBB_OK;
}

static ebb_status take_snapshot(ebb_cache *cache, snapshot *taken) {
    RETURN_INSIDE(cache, "ask about", fill_in(cache, taken));
}

/* All zeros after the error handler has returned. */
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
