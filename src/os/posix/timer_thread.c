#include "os/timer_thread.h"

#include "os/loader.h"
#include "os/posix/quiet_thread.h"
#include "os/signals.h"
#include "os/sizes.h"

#include <time.h>

/* The default of 8 MiB would count against `ulimit -v`. */
#define STACK_BYTES (512 * EBB_KIB)

static pthread_cond_t waking;
static bool has_condition;
static pthread_t thread;
static void *(*body)(void *);
static size_t thread_local_bytes;

/* Asking later could wait for the loader's lock, inside malloc. */
void ebb_timer_thread_prepare(void) {
    thread_local_bytes = ebb_thread_local_bytes();
}

bool ebb_start_quiet_thread(pthread_t *made, void *(*function)(void *), void *argument) {
    const ebb_signal_mask callers = ebb_block_signals();
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES + thread_local_bytes);
    const int error = pthread_create(made, &attributes, function, argument);
    pthread_attr_destroy(&attributes);
    ebb_restore_signals(&callers);
    return error == 0;
}

static void make_condition(void) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
#ifndef __APPLE__
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
#endif
    has_condition = pthread_cond_init(&waking, &attributes) == 0;
    pthread_condattr_destroy(&attributes);
}

static void *name_and_run(void *argument) {
#ifdef __APPLE__
    pthread_setname_np("ebbpool-idle");
#else
    pthread_setname_np(pthread_self(), "ebbpool-idle");
#endif
    return body(argument);
}

bool ebb_timer_thread_start(void *(*run)(void *), void *argument) {
    if (!has_condition)
        make_condition();
    body = run;
    return has_condition && ebb_start_quiet_thread(&thread, name_and_run, argument);
}

void ebb_timer_thread_sleep(ebb_mutex *lock, double seconds) {
    struct timespec time = {0};
#ifndef __APPLE__
    clock_gettime(CLOCK_MONOTONIC, &time);
#endif
    time.tv_nsec += (long)(1e9 * seconds);
    time.tv_sec += time.tv_nsec / 1000000000;
    time.tv_nsec %= 1000000000;
#ifdef __APPLE__
    pthread_cond_timedwait_relative_np(&waking, lock, &time);
#else
    pthread_cond_timedwait(&waking, lock, &time);
#endif
}

void ebb_timer_thread_wake(void) {
    pthread_cond_signal(&waking);
}

void ebb_timer_thread_detach(void) {
    pthread_detach(pthread_self());
}

void ebb_timer_thread_join(void) {
    pthread_join(thread, NULL);
}

void ebb_timer_thread_forget(void) {
    has_condition = false;
}

bool ebb_timer_thread_was_killed(void) {
    return false;
}
