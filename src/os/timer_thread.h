/* What os/timer.c needs from each system. It holds its lock to start, sleep, wake, detach or join.
 */
#ifndef EBB_OS_TIMER_THREAD_H
#define EBB_OS_TIMER_THREAD_H

#include "os/mutex.h"

/* Called once, as the library is loaded. */
void ebb_timer_thread_prepare(void);

/* The thread blocks all signals, and has a small stack. */
bool ebb_timer_thread_start(void *(*run)(void *), void *argument);

/* For that thread. It sleeps without the lock, and may wake early. */
void ebb_timer_thread_sleep(ebb_mutex *lock, double seconds);
void ebb_timer_thread_wake(void);

/* As it ends, either the thread detaches itself, or another joins it. */
void ebb_timer_thread_detach(void);
void ebb_timer_thread_join(void);

/* For a forked child. */
void ebb_timer_thread_forget(void);

/* Whether the system has ended the thread, wherever it was, since the process is exiting. */
bool ebb_timer_thread_was_killed(void);

#endif
