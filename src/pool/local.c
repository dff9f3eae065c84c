/* Each thread's pools. */
#include "base/error.h"
#include "pool/frames.h"
#include "pool/idle.h"
#include "pool/ledger.h"
#include "pool/pool.h"

#include <string.h>

static ebb_internal_frame no_frames[2];
static ebb_pool no_pool = {.stack.top = no_frames};

EBB_THREAD_LOCAL ebb_pool *ebb_internal_cpu_pool = &no_pool;
static EBB_THREAD_LOCAL ebb_pool *local_pools;

ptrdiff_t ebb_internal_cpu_pool_offset;

#if defined(EBB_INITIAL_EXEC) && defined(EBB_INTERNAL_THREAD_POINTER)
__attribute__((constructor)) static void publish_offset(void) {
    ebb_internal_cpu_pool_offset =
        (ptrdiff_t)((uintptr_t)&ebb_internal_cpu_pool - (uintptr_t)EBB_INTERNAL_THREAD_POINTER);
}
#endif

static void *end_pool(void *pool) {
    ebb_pool_end(pool);
    return NULL;
}

static void report_open_scope(const ebb_shared *shared) {
    EBB_FOR_STACKS (stack, shared) {
        if (shared->policy.mode != EBB_MODE_CHECK || !ebb_frames_any_open(stack))
            continue;
        ebb_set_error(EBB_ERROR_STATE,
                      "a thread is exiting, and the scope opened at %s is still open. Close it "
                      "first: in C, pthread_exit skips even the rewind of EBB_SCOPE",
                      ebb_ledger_scope_site(stack).chars);
        ebb_raise();
    }
}

static void end_local(ebb_thread_hook *hook) {
    ebb_shared *shared = (ebb_shared *)hook;
    ebb_pool *pool = shared->stacks[0];
    report_open_scope(shared);
    local_pools = shared->next_local; /* Hooks run newest first, so it is the head. */
    if (ebb_internal_cpu_pool == pool)
        ebb_internal_cpu_pool = &no_pool;
    ebb_device_call_at_thread_exit(ebb_pool_stream_of(pool)->device, end_pool, pool);
}

static void trim_local_pools(const ebb_device *device) {
    for (ebb_pool *pool = local_pools; pool; pool = pool->shared->next_local)
        if (ebb_pool_stream_of(pool)->device == device)
            ebb_idle_trim(pool->shared);
}

static ebb_pool *create_local(ebb_place place) {
    static ebb_reclaimer reclaimer = {.reclaim = trim_local_pools};
    ebb_stream *stream;
    if (ebb_stream_of_thread(place.device, &stream) != EBB_OK)
        return NULL;
    ebb_pool *pool = ebb_pool_create_on(stream, place.memory);
    if (!pool)
        return NULL;
    if (!ebb_at_thread_exit(&pool->shared->hook, end_local)) {
        ebb_pool_end(pool);
        (void)ebb_fail_host_memory();
        return NULL;
    }
    ebb_add_reclaimer(&reclaimer);
    pool->shared->is_local = true;
    pool->shared->owner = pthread_self();
    pool->shared->next_local = local_pools;
    local_pools = pool;
    if (ebb_stream_is_host(stream))
        ebb_internal_cpu_pool = pool;
    return pool;
}

static ebb_pool *find_by_place(ebb_place place) {
    for (ebb_pool *pool = local_pools; pool; pool = pool->shared->next_local)
        if (ebb_pool_stream_of(pool)->device == place.device &&
            pool->shared->nothing.memory == place.memory)
            return pool;
    return create_local(place);
}

/* Hot loops name their device on every pass, and should not pay for parsing it. */
static ebb_pool *find_by_spelling(const char *name) {
    for (ebb_pool *pool = local_pools; pool; pool = pool->shared->next_local)
        if (strcmp(pool->shared->spelling, name) == 0)
            return ebb_device_is_reachable(ebb_pool_stream_of(pool)->device) ? pool : NULL;
    return NULL;
}

ebb_pool *ebb_local_pool(const char *device) {
    const char *name = device && *device ? device : "cpu";
    ebb_pool *pool = find_by_spelling(name);
    if (pool)
        return pool;
    ebb_place place;
    if (ebb_find_place(name, &place) != EBB_OK)
        return NULL;
    pool = find_by_place(place);
    size_t size = strlen(name) + 1;
    if (pool && size <= sizeof pool->shared->spelling)
        memcpy(pool->shared->spelling, name, size);
    return pool;
}
