/* Waiting for a lock whose holder may never go on, since a signal handler has interrupted it and
 * has not returned. A lock is *stuck* from when a thread gives up on it until it is used again. */
#ifndef EBB_OS_PATIENCE_H
#define EBB_OS_PATIENCE_H

#include "os/mutex.h"
#include "os/tasks.h"

#include <stdatomic.h>

/* False if it gives up, which it does at once while the lock is stuck. */
static inline bool ebb_mutex_lock_unless_stuck(ebb_mutex *mutex, atomic_bool *is_stuck) {
    if (!EBB_HAS_HAD_THREADS) { /* Unlike a try, this then takes no atomic instruction. */
        ebb_mutex_lock(mutex);
        return true;
    }
    const bool is_taken =
        ebb_mutex_try_lock(mutex) || (!*is_stuck && ebb_mutex_wait_briefly(mutex));
    if (*is_stuck == is_taken)
        *is_stuck = !is_taken;
    return is_taken;
}

#endif
