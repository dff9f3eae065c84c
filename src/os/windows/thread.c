#include "os/thread.h"

#include <windows.h>

static ebb_mutex locks[EBB_LOCK_LISTS + 1];

void ebb_lock(ebb_lock_id lock) {
    ebb_mutex_lock(&locks[lock]);
}

void ebb_unlock(ebb_lock_id lock) {
    ebb_mutex_unlock(&locks[lock]);
}

/* Windows has no fork. */
unsigned ebb_fork_depth(void) {
    return 0;
}

void ebb_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    (void)before, (void)in_parent, (void)in_child;
}

bool ebb_may_have_threads(void) {
    return true;
}

bool ebb_program_has_threads(unsigned least) {
    (void)least;
    return true;
}

void ebb_note_library_thread(bool is_running) {
    (void)is_running;
}

/* The shortest sleep is a tick of the clock, which is most often 16 ms. */
void ebb_nap(void) {
    if (!SwitchToThread())
        Sleep(1);
}

/* Hooks run on a new thread already. */
void ebb_call_beyond_thread_exit(void *(*function)(void *), void *argument) {
    function(argument);
}
