/* The callback of fiber-local storage is used, since it runs before the loader's lock is taken.
 * Under that lock, a hook could not call a driver. */
#include "os/thread_exit.h"

#include "os/mutex.h"
#include "os/thread_local.h"
#include "os/windows/exiting.h"

typedef struct {
    void *value; /* NULL unless one of the thread's fibers has this struct in its slot. */
    void (*function)(void *);
} exit_call;

static DWORD slot;
static EBB_THREAD_LOCAL(exit_call) pending;

/* Windows also calls this as the process exits, and for a fiber that another one deletes. The
 * thread's hooks are then left for a later call to arm, since its scopes may still be open. */
static void NTAPI end_fiber(void *its_call) {
    exit_call *call = &EBB_OWN(pending);
    if (its_call != call || RtlDllShutdownInProgress())
        return;
    if (!IsThreadAFiber() || FlsGetValue(slot) == call)
        call->function(call->value);
    call->value = NULL;
}

static void allocate_slot(void) {
    slot = FlsAlloc(end_fiber);
}

bool ebb_set_exit_value(void *value, void (*function)(void *)) {
    static ebb_once once = EBB_ONCE_INIT;
    ebb_call_once(&once, allocate_slot);
    exit_call *call = &EBB_OWN(pending);
    if (!call->value && !FlsSetValue(slot, call))
        return false;
    *call = (exit_call){value, function};
    return true;
}
