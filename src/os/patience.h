/* Waiting for a lock whose holder may never go on, since a signal handler has interrupted it and
 * has not returned. A lock is *stuck* from when a thread gives up on it until it is used again. */
#ifndef EBB_OS_PATIENCE_H
#define EBB_OS_PATIENCE_H

#include "os/mutex.h"
#include "os/tasks.h"

#include <stdatomic.h>
#include <time.h>

/* Longer than a holder mostly loses its processor for. To give up early costs only speed. */
#define EBB_PATIENCE_NANOSECONDS 50000000

/* For a wait that starts now, by CLOCK_REALTIME. */
static inline struct timespec ebb_end_of_patience(void) {
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_nsec += EBB_PATIENCE_NANOSECONDS;
    end.tv_sec += end.tv_nsec / 1000000000;
    end.tv_nsec %= 1000000000;
    return end;
}

static inline bool ebb_mutex_wait_briefly(ebb_mutex *mutex) {
#ifdef __APPLE__
    return pthread_mutex_lock(mutex) == 0; /* It has no timed lock, and no preloaded library. */
#else
    const struct timespec end = ebb_end_of_patience();
    return pthread_mutex_timedlock(mutex, &end) == 0;
#endif
}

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
