/* The library's global locks, and what happens when a thread exits or the process forks. */
#ifndef EBB_OS_THREAD_H
#define EBB_OS_THREAD_H

#include "os/mutex.h"
#include "os/thread_local.h"

/* All these locks are free in a forked child. Take them in this order. */
typedef enum {
    EBB_LOCK_DRIVERS, /* Held while a driver loads, which can take seconds. */
    EBB_LOCK_VISITS,  /* Held while idle memory is taken from others, on the CPU. */
    EBB_LOCK_LISTS    /* Held briefly. What it guards is whole in a forked child. */
} ebb_lock_id;

void ebb_lock(ebb_lock_id lock);
void ebb_unlock(ebb_lock_id lock);

/* How many forks lie between the first process and this one. */
unsigned ebb_fork_depth(void);

/* Adds fork handlers, which may take locks that come before these. Any may be NULL. */
void ebb_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

/* False only if the program is sure to have no second thread. The library's own does not count. */
bool ebb_may_have_threads(void);

/* Whether the program has at least that many threads now, or the system does not say. */
bool ebb_program_has_threads(unsigned least);

/* The library's own thread calls this as it starts, and as it ends. */
void ebb_note_library_thread(bool is_running);

/* Sleeps for a moment, as while another thread has a lock. It is no cancellation point. */
void ebb_nap(void);

/* For a thread's hook: calls a function that needs other libraries' data for the thread, and waits
 * for it. Where that data may be gone already, a new thread makes the call, if one can start. */
void ebb_call_beyond_thread_exit(void *(*function)(void *), void *argument);

typedef struct ebb_thread_hook {
    void (*run)(struct ebb_thread_hook *);
    struct ebb_thread_hook *next;
} ebb_thread_hook;

/* Hooks run when this thread exits, newest first, but not when the process does. False if the host
 * is out of memory.
 *
 * macOS has set every thread-local variable back to its first value by then, and Windows runs the
 * hooks on another thread, just after this one has ended. So a hook must find all that it needs
 * from itself. */
bool ebb_at_thread_exit(ebb_thread_hook *hook, void (*run)(ebb_thread_hook *));

/* As atexit, but on Windows it runs after the program's later handlers too. It runs while the other
 * threads still do, even if this code is in a shared library, which must call ebb_stay_loaded. The
 * caller may hold any lock. False if the host is out of memory. */
bool ebb_at_process_exit(void (*function)(void));

/* Whether the process is exiting, and the system has ended its other threads already. Windows does
 * that before it runs the destructors of DLLs. */
bool ebb_has_exit_ended_threads(void);

/* The newest of this thread's hooks that runs that function, or NULL. */
ebb_thread_hook *ebb_find_thread_hook(void (*run)(ebb_thread_hook *));

/* Tells this thread from all others, unlike the system's id, which a later thread may get again. */
void *ebb_thread_token(void);

#endif
