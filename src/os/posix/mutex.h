/* Mutexes, and other ways to wait for a thread. They are inline, so they cost no extra call. */
#ifndef EBB_OS_POSIX_MUTEX_H
#define EBB_OS_POSIX_MUTEX_H

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <time.h>

/* Not recursive. A static one starts as EBB_MUTEX_INIT, and any other needs ebb_mutex_init. */
typedef pthread_mutex_t ebb_mutex;
#define EBB_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER

static inline void ebb_mutex_init(ebb_mutex *mutex) {
    pthread_mutex_init(mutex, NULL);
}

static inline void ebb_mutex_destroy(ebb_mutex *mutex) {
    pthread_mutex_destroy(mutex);
}

static inline void ebb_mutex_lock(ebb_mutex *mutex) {
    pthread_mutex_lock(mutex);
}

static inline void ebb_mutex_unlock(ebb_mutex *mutex) {
    pthread_mutex_unlock(mutex);
}

static inline bool ebb_mutex_try_lock(ebb_mutex *mutex) {
    return pthread_mutex_trylock(mutex) == 0;
}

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

typedef pthread_once_t ebb_once;
#define EBB_ONCE_INIT PTHREAD_ONCE_INIT

/* The first caller runs the function, and the others wait until it has returned. */
static inline void ebb_call_once(ebb_once *once, void (*function)(void)) {
    pthread_once(once, function);
}

/* Lets another thread have the processor. */
static inline void ebb_yield(void) {
    sched_yield();
}

#endif
