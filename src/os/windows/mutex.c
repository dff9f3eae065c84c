#include "os/mutex.h"

#include <windows.h>

void ebb_mutex_init(ebb_mutex *mutex) {
    InitializeSRWLock((SRWLOCK *)mutex);
}

void ebb_mutex_destroy(ebb_mutex *mutex) {
    (void)mutex;
}

void ebb_mutex_lock(ebb_mutex *mutex) {
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void ebb_mutex_unlock(ebb_mutex *mutex) {
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

bool ebb_mutex_try_lock(ebb_mutex *mutex) {
    return TryAcquireSRWLockExclusive((SRWLOCK *)mutex);
}

/* No signal handler can interrupt the holder, so it is sure to go on. */
bool ebb_mutex_wait_briefly(ebb_mutex *mutex) {
    ebb_mutex_lock(mutex);
    return true;
}

void ebb_call_once(ebb_once *once, void (*function)(void)) {
    BOOL is_first = FALSE;
    InitOnceBeginInitialize((INIT_ONCE *)once, 0, &is_first, NULL);
    if (!is_first)
        return;
    function();
    InitOnceComplete((INIT_ONCE *)once, 0, NULL);
}

void ebb_yield(void) {
    SwitchToThread();
}
