/* Windows gives a DLL no last word in a thread. C++ destroys thread_local objects in the callbacks
 * of whichever module has its run time, and the program's own come after every DLL's. All of them
 * hold the loader's lock, under which a hook could not call a driver.
 *
 * So the hooks of a thread run once it has ended, on a brief thread that is called a *reaper*. */
#include "os/thread_exit.h"

#include "os/system.h"
#include "os/thread.h"
#include "os/windows/thread_exit.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <windows.h>

/* A reaper cannot start while the thread that awaits it has the loader's lock. */
#define LONGEST_WAIT_SECONDS 5

typedef struct {
    SLIST_ENTRY link;
    HANDLE thread;
    void *value;
    void (*function)(void *);
} exit_call;

static SLIST_HEADER calls_to_make;
static atomic_int reapers;
static atomic_bool is_stopped;

static EBB_THREAD_LOCAL(exit_call *) own_call;
static EBB_THREAD_LOCAL(bool) is_ending;
static EBB_THREAD_LOCAL(bool) is_reaper;

static exit_call *create_call(void) {
    exit_call *call = malloc(sizeof *call);
    HANDLE process = GetCurrentProcess();
    if (call &&
        DuplicateHandle(process, GetCurrentThread(), process, &call->thread, SYNCHRONIZE, FALSE, 0))
        return call;
    free(call);
    return NULL;
}

static void destroy_call(exit_call *call) {
    CloseHandle(call->thread);
    free(call);
}

/* The hooks that a call adds to the reaper have run by the time that it returns. */
static void make_call(const exit_call *call) {
    call->function(call->value);
    if (EBB_OWN(own_call))
        destroy_call(EBB_OWN(own_call));
    EBB_OWN(own_call) = NULL;
}

static DWORD WINAPI reap(void *unused) {
    (void)unused;
    EBB_OWN(is_reaper) = true;
    if (EBB_OWN(own_call)) /* Some DllMain has used the library on this thread. */
        make_call(EBB_OWN(own_call));
    for (exit_call *call; (call = (exit_call *)InterlockedPopEntrySList(&calls_to_make));) {
        WaitForSingleObject(call->thread, INFINITE);
        make_call(call);
        destroy_call(call);
    }
    reapers--;
    return 0;
}

/* If no reaper starts, the next one makes the call. A reaper starts none, or a DllMain that uses
 * the library in every thread would lead to reapers without end. */
static void hand_over(exit_call *call) {
    InterlockedPushEntrySList(&calls_to_make, &call->link);
    reapers++;
    HANDLE reaper =
        is_stopped || EBB_OWN(is_reaper) ? NULL : CreateThread(NULL, 0, reap, NULL, 0, NULL);
    if (reaper)
        CloseHandle(reaper);
    else
        reapers--;
}

static void NTAPI notice_thread(void *module, DWORD event, void *unused) {
    (void)module, (void)unused;
    if (event != DLL_THREAD_DETACH)
        return;
    EBB_OWN(is_ending) = true;
    if (EBB_OWN(own_call))
        hand_over(EBB_OWN(own_call));
}

/* The linker gathers these sections into the module's list of callbacks. */
__attribute__((section(".CRT$XLY"), used)) static const PIMAGE_TLS_CALLBACK callback =
    notice_thread;

bool ebb_set_exit_value(void *value, void (*function)(void *)) {
    const bool is_first = !EBB_OWN(own_call);
    exit_call *call = is_first ? create_call() : EBB_OWN(own_call);
    if (!call)
        return false;
    call->value = value;
    call->function = function;
    EBB_OWN(own_call) = call;
    if (is_first && EBB_OWN(is_ending))
        hand_over(call);
    return true;
}

void ebb_internal_await_reapers(void) {
    const double end = ebb_os_seconds() + LONGEST_WAIT_SECONDS;
    while (reapers > EBB_OWN(is_reaper) && ebb_os_seconds() < end)
        ebb_nap();
}

void ebb_stop_reaping(void) {
    is_stopped = true;
    ebb_internal_await_reapers();
}
