#include "os/thread.h"

#include "os/tasks.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t locks[] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                                  PTHREAD_MUTEX_INITIALIZER};
static unsigned fork_depth;
static atomic_bool has_library_thread;
static atomic_bool had_library_thread;

void ebb_lock(ebb_lock_id lock) {
    pthread_mutex_lock(&locks[lock]);
}

void ebb_unlock(ebb_lock_id lock) {
    pthread_mutex_unlock(&locks[lock]);
}

unsigned ebb_fork_depth(void) {
    return fork_depth;
}

/* The drivers' lock is not taken, because a driver may itself fork while it loads. */
static void before_fork(void) {
    ebb_lock(EBB_LOCK_VISITS);
    ebb_lock(EBB_LOCK_LISTS);
}

static void after_fork_in_parent(void) {
    ebb_unlock(EBB_LOCK_LISTS);
    ebb_unlock(EBB_LOCK_VISITS);
}

static void after_fork_in_child(void) {
    fork_depth++;
    pthread_mutex_init(&locks[EBB_LOCK_DRIVERS], NULL);
    has_library_thread = false;
    after_fork_in_parent();
}

/* The first call is some constructor's, so no two threads race for it. */
__attribute__((constructor)) static void handle_forks(void) {
    static bool has_registered;
    if (has_registered)
        return;
    has_registered = true;
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/* The handlers that were registered last are the first to run before a fork. */
void ebb_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    handle_forks();
    pthread_atfork(before, in_parent, in_child);
}

/* Once the library has started a thread, the C library's answer is always yes. */
bool ebb_may_have_threads(void) {
    return EBB_HAS_HAD_THREADS && (!had_library_thread || ebb_program_has_threads(2));
}

/* A main thread that has exited is still counted, but loses its executable. */
bool ebb_program_has_threads(unsigned least) {
    const size_t count = ebb_os_thread_count();
    char unused;
    if (count == 0)
        return true;
    const bool main_has_exited = readlink("/proc/self/exe", &unused, 1) < 0 && errno == ENOENT;
    return count >= least + has_library_thread + main_has_exited;
}

void ebb_note_library_thread(bool is_running) {
    had_library_thread = true;
    has_library_thread = is_running;
}

void ebb_nap(void) {
    int callers_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &callers_state);
    nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
    pthread_setcancelstate(callers_state, NULL);
}

void ebb_call_beyond_thread_exit(void *(*function)(void *), void *argument) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, argument) == 0)
        pthread_join(thread, NULL);
    else
        function(argument);
}

bool ebb_at_process_exit(void (*function)(void)) {
    return atexit(function) == 0;
}

bool ebb_has_exit_ended_threads(void) {
    return false;
}
