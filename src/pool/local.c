/* Each thread's own pools: one for each device and kind of memory that the thread asks for. */
#include "allocator/trim.h"
#include "base/error.h"
#include "pool/entries.h"
#include "pool/frames.h"
#include "pool/handle.h"
#include "pool/lock.h"

#include <string.h>

/* Stands for the CPU pool of a thread that has none yet. Its frames have no batch, so the inline
 * path calls the library with no test for NULL. */
static ebb_internal_frame no_frames[2];
static ebb_pool no_pool = {.inlined.top = no_frames};

static EBB_THREAD_LOCAL(ebb_pool *) local_pools;

ptrdiff_t ebb_internal_cpu_pool_offset;

#ifdef EBB_INTERNAL_HAS_THREAD_BLOCKS
static EBB_THREAD_LOCAL(ebb_pool *) cpu_pool = {&no_pool};
uint32_t ebb_internal_thread_block;

/* Early, so that the constructors of C++ globals can open scopes. */
__attribute__((constructor(101))) static void publish_place(void) {
    ebb_internal_thread_block = ebb_thread_block;
    ebb_internal_cpu_pool_offset = ebb_offset_in_thread_block(&cpu_pool);
}
#else
_Thread_local ebb_pool *ebb_internal_cpu_pool = &no_pool;
#endif

#if defined(EBB_INITIAL_EXEC) && defined(EBB_INTERNAL_THREAD_POINTER)
__attribute__((constructor)) static void publish_offset(void) {
    ebb_internal_cpu_pool_offset =
        (ptrdiff_t)((uintptr_t)&ebb_internal_cpu_pool - (uintptr_t)EBB_INTERNAL_THREAD_POINTER);
}
#endif

static void *end_pool(void *state) {
    ebb_pool_end(state);
    return NULL;
}

static void report_open_scope(const ebb_pool_state *state) {
    EBB_FOR_STACKS (stack, state) {
        if (state->core.policy.mode != EBB_MODE_CHECK || !ebb_frames_any_open(stack))
            continue;
        ebb_set_error(
            EBB_ERROR_STATE,
            "a thread is exiting, and the scope opened at %s is still open. Close it "
            "first: without -fexceptions, pthread_exit skips even the rewind of EBB_SCOPE",
            ebb_entries_scope_site(stack).chars);
        ebb_raise();
    }
}

static void end_local(ebb_thread_hook *hook) {
    ebb_pool_state *state = (ebb_pool_state *)((char *)hook - offsetof(ebb_pool_state, exit_hook));
    ebb_pool *pool = state->stacks[0];
    report_open_scope(state);
    EBB_OWN(local_pools) =
        state->next_local; /* Hooks run newest first, so this pool is the head. */
    if (ebb_internal_cpu_pool == pool)
        ebb_internal_cpu_pool = &no_pool;
    ebb_device_call_at_thread_exit(ebb_stack_stream(pool)->device, end_pool, state);
}

/* The pool that was refused may be one of them, in the midst of its call. */
static void trim_local_pools(const ebb_device *device) {
    for (ebb_pool *pool = EBB_OWN(local_pools); pool; pool = pool->state->next_local) {
        if (ebb_stack_stream(pool)->device != device)
            continue;
        const bool is_in_call = ebb_pool_is_locked_here(pool->state);
        if (!is_in_call)
            ebb_pool_begin_change(pool->state);
        ebb_core_trim(ebb_stack_core(pool));
        if (!is_in_call)
            ebb_pool_end_change(pool->state);
    }
}

static ebb_pool *create_local(ebb_place place) {
    static ebb_reclaimer reclaimer = {.reclaim = trim_local_pools};
    ebb_stream *stream;
    if (ebb_stream_of_thread(place.device, &stream) != EBB_OK)
        return NULL;
    ebb_pool *pool = ebb_pool_create_on(stream, place.memory);
    if (!pool)
        return NULL;
    if (!ebb_at_thread_exit(&pool->state->exit_hook, end_local)) {
        ebb_pool_end(pool->state);
        (void)ebb_fail_host_memory();
        return NULL;
    }
    ebb_add_reclaimer(&reclaimer);
    pool->state->is_local = true;
    ebb_pool_adopt(pool->state);
    pool->state->next_local = EBB_OWN(local_pools);
    EBB_OWN(local_pools) = pool;
    if (ebb_stream_is_host(stream))
        ebb_internal_cpu_pool = pool;
    return pool;
}

static ebb_pool *find_by_place(ebb_place place) {
    for (ebb_pool *pool = EBB_OWN(local_pools); pool; pool = pool->state->next_local)
        if (ebb_stack_stream(pool)->device == place.device &&
            ebb_stack_empty_block(pool)->memory == place.memory)
            return pool;
    return create_local(place);
}

/* Hot loops name their device on every pass, and should not pay for parsing it. */
static ebb_pool *find_by_spelling(const char *name) {
    for (ebb_pool *pool = EBB_OWN(local_pools); pool; pool = pool->state->next_local)
        if (strcmp(pool->state->spelling, name) == 0)
            return ebb_device_is_reachable(ebb_stack_stream(pool)->device) ? pool : NULL;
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
    if (pool && size <= sizeof pool->state->spelling)
        memcpy(pool->state->spelling, name, size);
    return pool;
}

ebb_scope ebb_internal_open_cpu_slowly(bool pooled, const char *site) {
    ebb_pool *pool = ebb_internal_cpu_pool->state ? ebb_internal_cpu_pool : ebb_local_pool("cpu");
    return ebb_internal_open_slowly(pool, pooled, site);
}
