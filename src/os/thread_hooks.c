/* The part of os/thread.h that is the same on every system: hooks and tokens. */
#include "os/loader.h"
#include "os/thread.h"
#include "os/thread_exit.h"

#include <stdatomic.h>
#include <stdint.h>

static EBB_THREAD_LOCAL(ebb_thread_hook *) hooks;

/* Those that are added meanwhile run too. */
static void run_hooks(void *newest) {
    for (EBB_OWN(hooks) = newest; EBB_OWN(hooks);) {
        ebb_thread_hook *hook = EBB_OWN(hooks);
        EBB_OWN(hooks) = hook->next;
        hook->run(hook);
    }
}

bool ebb_at_thread_exit(ebb_thread_hook *hook, void (*run)(ebb_thread_hook *)) {
    ebb_stay_loaded();
    if (!ebb_set_exit_value(hook, run_hooks))
        return false;
    *hook = (ebb_thread_hook){.run = run, .next = EBB_OWN(hooks)};
    EBB_OWN(hooks) = hook;
    return true;
}

ebb_thread_hook *ebb_find_thread_hook(void (*run)(ebb_thread_hook *)) {
    ebb_thread_hook *hook = EBB_OWN(hooks);
    while (hook && hook->run != run)
        hook = hook->next;
    return hook;
}

void *ebb_thread_token(void) {
    static atomic_uintptr_t last_token;
    static EBB_THREAD_LOCAL(uintptr_t) token;
    if (EBB_OWN(token) == 0)
        EBB_OWN(token) = ++last_token;
    return (void *)EBB_OWN(token);
}
