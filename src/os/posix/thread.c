#include "os/thread.h"

#include "os/loader.h"
#include "os/tasks.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t locks[] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                                  PTHREAD_MUTEX_INITIALIZER};
static unsigned fork_depth;
static atomic_bool has_library_thread;
static atomic_bool had_library_thread;

static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_key;
static bool has_key;
static EBB_THREAD_LOCAL(ebb_thread_hook *) hooks;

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

bool ebb_call_on_new_thread(void *(*function)(void *), void *argument) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, argument) != 0)
        return false;
    pthread_join(thread, NULL);
    return true;
}

static void run_hooks(void *newest) {
    for (EBB_OWN(hooks) = newest; EBB_OWN(hooks);) {
        ebb_thread_hook *hook = EBB_OWN(hooks);
        EBB_OWN(hooks) = hook->next;
        hook->run(hook);
    }
    pthread_setspecific(exit_key, NULL); /* Those that were added meanwhile have run too. */
}

static void create_key(void) {
    has_key = pthread_key_create(&exit_key, run_hooks) == 0;
}

bool ebb_at_thread_exit(ebb_thread_hook *hook, void (*run)(ebb_thread_hook *)) {
    ebb_stay_loaded();
    pthread_once(&key_once, create_key);
    if (!has_key || pthread_setspecific(exit_key, hook) != 0)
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
