/* The calls by which a program sleeps. A lone thread has no timer, so the cache gives back
 * beforehand what the timer would take meanwhile. */
#include "cache/balance.h"
#include "preload/family.h"
#include "preload/run.h"

#include <time.h>
#include <unistd.h>

static void note_sleep(double seconds) {
    knows_next();
    cache_entry entry;
    if (!enter_cache(&entry))
        return;
    ebb_cache_note_sleep(entry.cache, seconds);
    leave_cache(entry);
}

static double seconds_in(const struct timespec *time) {
    return time ? (double)time->tv_sec + 1e-9 * (double)time->tv_nsec : 0;
}

EXPORTED unsigned sleep(unsigned seconds) {
    note_sleep(seconds);
    return next.sleep(seconds);
}

EXPORTED int usleep(useconds_t useconds) {
    note_sleep(1e-6 * useconds);
    return next.usleep(useconds);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names vary. */
EXPORTED int nanosleep(const struct timespec *length, struct timespec *left) {
    note_sleep(seconds_in(length));
    return next.nanosleep(length, left);
}

EXPORTED int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                             struct timespec *left) {
    struct timespec now = {0};
    if (flags & TIMER_ABSTIME)
        clock_gettime(clock, &now);
    note_sleep(seconds_in(time) - seconds_in(&now));
    return next.clock_nanosleep(clock, flags, time, left);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

EXPORTED int pause(void) {
    note_sleep(EBB_NEVER);
    return next.pause();
}
