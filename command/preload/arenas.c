#include "preload/arenas.h"

#include "os/patience.h"
#include "os/posix/quiet_thread.h"
#include "os/signals.h"
#include "os/thread.h"
#include "os/timer.h"
#include "preload/family.h"

typedef struct {
    void (*make)(void);
    _Atomic pid_t busy_process; /* 0 between calls. A forked child finds another process's id. */
} arena_call;

static void *run_call(void *argument) {
    arena_call *call = argument;
    call->make();
    call->busy_process = 0;
    return NULL;
}

static void await_briefly(pthread_t thread) {
    const struct timespec end = ebb_end_of_patience();
    int callers_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &callers_state);
    if (pthread_timedjoin_np(thread, NULL, &end) != 0)
        pthread_detach(thread);
    pthread_setcancelstate(callers_state, NULL);
}

static void make_call(arena_call *call) {
    if (!EBB_HAS_HAD_THREADS || !ebb_program_has_threads(2)) {
        /* A handler that allocates would wait for the arena that this call holds. */
        const sigset_t callers = ebb_block_signals();
        call->make();
        ebb_restore_signals(&callers);
        return;
    }
    const pid_t process = getpid();
    if (atomic_exchange(&call->busy_process, process) == process)
        return;
    pthread_t thread;
    if (ebb_start_quiet_thread(&thread, run_call, call))
        await_briefly(thread);
    else
        call->busy_process = 0;
}

static void trim(void) {
    next.malloc_trim(0);
}

void trim_every_arena(void) {
    static arena_call call = {.make = trim};
    make_call(&call);
}

static atomic_size_t trim_threshold;

static void set_threshold(void) {
    next.mallopt(M_TRIM_THRESHOLD, (int)trim_threshold);
}

void set_glibcs_trim_threshold(size_t bytes) {
    static arena_call call = {.make = set_threshold};
    trim_threshold = bytes;
    make_call(&call);
}
