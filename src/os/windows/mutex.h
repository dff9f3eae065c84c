/* These are not inline, which keeps the macros of <windows.h> out of the other layers. */
#ifndef EBB_OS_WINDOWS_MUTEX_H
#define EBB_OS_WINDOWS_MUTEX_H

#include <stdbool.h>

typedef struct {
    void *state; /* An SRWLOCK. */
} ebb_mutex;
#define EBB_MUTEX_INIT \
    { 0 }

void ebb_mutex_init(ebb_mutex *mutex);
void ebb_mutex_destroy(ebb_mutex *mutex);
void ebb_mutex_lock(ebb_mutex *mutex);
void ebb_mutex_unlock(ebb_mutex *mutex);
bool ebb_mutex_try_lock(ebb_mutex *mutex);
bool ebb_mutex_wait_briefly(ebb_mutex *mutex);

typedef struct {
    void *state; /* An INIT_ONCE. */
} ebb_once;
#define EBB_ONCE_INIT \
    { 0 }

void ebb_call_once(ebb_once *once, void (*function)(void));
void ebb_yield(void);

#endif
