/* The C library holds a lock while it runs its exit handlers, and takes it to add one. A handler
 * may need any of our locks, so a thread that holds one must not add to that list. The library
 * therefore keeps a list of its own, and puts one entry on the C library's before it takes a lock.
 */
#include "os/loader.h"
#include "os/thread.h"
#include "os/windows/exiting.h"
#include "os/windows/thread_exit.h"

#include <corecrt_startup.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    SLIST_ENTRY link;
    void (*function)(void);
} exit_handler;

static SLIST_HEADER handlers;
static EBB_THREAD_LOCAL(bool) has_run_handlers;

/* If the process ends without msvcrt's exit, as by Ctrl-C, msvcrt.dll runs its list as it is
 * detached. Other threads have then died with their locks, and the drivers are gone. */
static void run_handlers(void) {
    if (RtlDllShutdownInProgress())
        return;
    ebb_stop_reaping();
    for (exit_handler *newest; (newest = (exit_handler *)InterlockedPopEntrySList(&handlers));) {
        newest->function();
        free(newest);
    }
    EBB_OWN(has_run_handlers) = true;
}

/* In a DLL, atexit has a list of its own. That runs only after Windows has ended all other threads,
 * whatever locks they held. These calls have the process's list. */
static bool join_exit_list(void) {
#ifdef _UCRT
    return _crt_atexit(run_handlers) == 0;
#else
    return _onexit((_onexit_t)run_handlers) != NULL; /* It ignores the function's result. */
#endif
}

/* mingw-w64's printf calls atexit at its first fraction, which could be in a message under a lock.
 */
__attribute__((constructor)) static void print_first_fraction(void) {
    static const volatile double fraction = 0.1;
    char text[8];
    snprintf(text, sizeof text, "%g", fraction);
}

/* So FreeLibrary, which holds the loader's lock, has no thread to wait for and no hook to cancel.
 * Only code that stays may be on the exit list. Threads that race here each add a harmless entry.
 */
void ebb_stay_loaded(void) {
    static atomic_bool is_done;
    HMODULE module;
    if (!is_done &&
        GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                           (const void *)&handlers, &module) &&
        join_exit_list())
        is_done = true;
}

/* The thread that is exiting has the C library's lock already, and may take it again. */
bool ebb_at_process_exit(void (*function)(void)) {
    exit_handler *handler = malloc(sizeof *handler);
    if (!handler || (EBB_OWN(has_run_handlers) && !join_exit_list())) {
        free(handler);
        return false;
    }
    handler->function = function;
    InterlockedPushEntrySList(&handlers, &handler->link);
    return true;
}

bool ebb_has_exit_ended_threads(void) {
    return RtlDllShutdownInProgress();
}
