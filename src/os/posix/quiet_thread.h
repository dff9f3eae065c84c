#ifndef EBB_OS_POSIX_QUIET_THREAD_H
#define EBB_OS_POSIX_QUIET_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* Starts a thread such as the timer's: with all signals blocked, and a small stack. */
bool ebb_start_quiet_thread(pthread_t *made, void *(*function)(void *), void *argument);

#endif
