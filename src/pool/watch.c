#include "pool/watch.h"

#include "base/error.h"

void ebb_watch_acquire(ebb_shared *shared, ebb_stand_in *stand_in, ebb_array *array, size_t bytes,
                       const char *site) {
    if (shared->policy.is_sanitized)
        ebb_stand_in_from_malloc(stand_in, array, bytes);
    else if (!shared->frozen)
        ebb_stand_in_guard(stand_in, &shared->quarantine, array, bytes, site);
}

/* A graph may still use what a frozen pool holds back, and a capture must not wait. */
static bool may_inspect(const ebb_shared *shared) {
    return shared->quarantine && !shared->frozen &&
           ebb_stream_check_live(shared->nothing.stream) == EBB_OK;
}

void ebb_watch_before_rewind(ebb_shared *shared) {
    if (may_inspect(shared))
        ebb_quarantine_inspect_recent(shared->quarantine);
}

void ebb_watch_after_rewind(ebb_shared *shared) {
    if (may_inspect(shared))
        ebb_quarantine_bound(shared->quarantine);
}

void ebb_watch_flush(ebb_shared *shared) {
    if (may_inspect(shared))
        ebb_quarantine_flush(shared->quarantine);
}

ebb_status ebb_watch_report(ebb_shared *shared) {
    return ebb_quarantine_report(shared->quarantine);
}

ebb_status ebb_watch_enter(ebb_shared *shared) {
    if (shared->policy.mode != EBB_MODE_CHECK)
        return EBB_OK;
    if (shared->is_local && !pthread_equal(shared->owner, pthread_self()))
        return ebb_fail(EBB_ERROR_STATE,
                        "the pool belongs to another thread. Open the scope inside the parallel "
                        "region, or use ebb_pool_create for a pool that moves between threads");
    if (atomic_exchange(&shared->is_busy, true))
        return ebb_fail(EBB_ERROR_STATE, "another thread is using the pool at this moment. Give "
                                         "each thread its own, with ebb_local_pool");
    return EBB_OK;
}

void ebb_watch_leave(ebb_shared *shared) {
    atomic_store_explicit(&shared->is_busy, false, memory_order_release);
}
