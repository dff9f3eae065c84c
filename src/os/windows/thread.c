#include "os/thread.h"

#include "os/loader.h"
#include "os/windows/exiting.h"

#include <corecrt_startup.h>
#include <stdlib.h>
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

/* Hooks run before any DLL hears that the thread is exiting. */
void ebb_call_beyond_thread_exit(void *(*function)(void *), void *argument) {
    function(argument);
}

typedef struct {
    SLIST_ENTRY link;
    void (*function)(void);
} exit_handler;

static SLIST_HEADER exit_handlers;

/* If the process ends without msvcrt's exit, as by Ctrl-C, msvcrt.dll runs its list as it is
 * detached. Other threads have then died with their locks, and the drivers are gone. */
static void run_newest_handler(void) {
    if (RtlDllShutdownInProgress())
        return;
    exit_handler *handler = (exit_handler *)InterlockedPopEntrySList(&exit_handlers);
    if (handler)
        handler->function();
    free(handler);
}

/* In a DLL, atexit has a list of its own. That runs only after Windows has ended all other threads,
 * whatever locks they held. These calls have the process's list. */
static bool add_to_exit_list(void (*function)(void)) {
#ifdef _UCRT
    return _crt_atexit(function) == 0;
#else
    return _onexit((_onexit_t)function) != NULL; /* It ignores the function's result. */
#endif
}

bool ebb_at_process_exit(void (*function)(void)) {
    ebb_stay_loaded();
    exit_handler *handler = malloc(sizeof *handler);
    if (!handler || !add_to_exit_list(run_newest_handler)) {
        free(handler);
        return false;
    }
    handler->function = function;
    InterlockedPushEntrySList(&exit_handlers, &handler->link);
    return true;
}

bool ebb_has_exit_ended_threads(void) {
    return RtlDllShutdownInProgress();
}
