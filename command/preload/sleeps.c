/* The calls by which a program sleeps. A lone thread has no timer, so the cache gives back
 * beforehand what the timer would take meanwhile. That may take long, and the program counts it as
 * part of the sleep. So a signal that comes then is held back, and ends the sleep. */
#include "cache/balance.h"
#include "os/signals.h"
#include "os/system.h"
#include "preload/family.h"
#include "preload/run.h"

#include <errno.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

/* Of the sleeps under this length, one in each tick of ebb_os_seconds is noted. A note takes as
 * much processor time as the sleep itself. */
#define BRIEF_SECONDS 0.01

typedef struct {
    const struct timespec *time; /* NULL for a sleep until a signal. */
    bool is_deadline;
    clockid_t clock; /* Of a deadline. */
} sleep_request;

static double seconds_in(const struct timespec *time) {
    return (double)time->tv_sec + 1e-9 * (double)time->tv_nsec;
}

static double length_of(sleep_request asked) {
    struct timespec now = {0};
    if (asked.is_deadline)
        clock_gettime(asked.clock, &now);
    return asked.time ? seconds_in(asked.time) - seconds_in(&now) : EBB_NEVER;
}

static bool is_worth_noting(double seconds) {
    static _Atomic double last_note;
    const double now = ebb_os_seconds();
    if (seconds < BRIEF_SECONDS && now == last_note)
        return false;
    last_note = now;
    return true;
}

/* Gives whether memory went back. */
static bool note_sleep(double seconds) {
    cache_entry entry;
    if (!enter_cache(&entry))
        return false;
    const size_t held = ebb_cache_held_without_lock(entry.cache);
    ebb_cache_note_sleep(entry.cache, seconds);
    const bool has_released = ebb_cache_held_without_lock(entry.cache) < held;
    leave_cache(entry);
    return has_released;
}

/* Lets pending signals in under that mask, and gives whether a handler ran. */
static bool runs_a_handler(const sigset_t *mask) {
    return ppoll(NULL, 0, &(struct timespec){0}, mask) < 0 && errno == EINTR;
}

/* False if a signal has ended the sleep already. It leaves errno alone. */
static bool begin_sleep(sleep_request asked) {
    knows_next();
    if (!cache_holds_much())
        return true;
    const int old_errno = errno;
    const double seconds = length_of(asked);
    bool is_interrupted = false;
    if (is_worth_noting(seconds)) {
        const sigset_t callers = ebb_block_signals();
        is_interrupted = note_sleep(seconds) && runs_a_handler(&callers);
        ebb_restore_signals(&callers);
    }
    errno = old_errno;
    return !is_interrupted;
}

static int fail_as_interrupted(void) {
    errno = EINTR;
    return -1;
}

EXPORTED unsigned sleep(unsigned seconds) {
    if (begin_sleep((sleep_request){.time = &(struct timespec){.tv_sec = seconds}}))
        return next.sleep(seconds);
    errno = EINTR;
    return seconds;
}

EXPORTED int usleep(useconds_t useconds) {
    const struct timespec length = {useconds / 1000000, useconds % 1000000 * 1000L};
    return begin_sleep((sleep_request){.time = &length}) ? next.usleep(useconds)
                                                         : fail_as_interrupted();
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names vary. */
EXPORTED int nanosleep(const struct timespec *length, struct timespec *left) {
    if (begin_sleep((sleep_request){.time = length}))
        return next.nanosleep(length, left);
    if (length && left)
        *left = *length;
    return fail_as_interrupted();
}

EXPORTED int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                             struct timespec *left) {
    const bool is_deadline = flags & TIMER_ABSTIME;
    if (begin_sleep((sleep_request){time, is_deadline, clock}))
        return next.clock_nanosleep(clock, flags, time, left);
    if (time && left && !is_deadline)
        *left = *time;
    return EINTR;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

EXPORTED int pause(void) {
    return begin_sleep((sleep_request){0}) ? next.pause() : fail_as_interrupted();
}
