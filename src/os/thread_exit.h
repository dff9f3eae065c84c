/* What the thread hooks of os/thread.h need from each system. */
#ifndef EBB_OS_THREAD_EXIT_H
#define EBB_OS_THREAD_EXIT_H

#include <stdbool.h>

/* Has the function called when this thread exits, or on another just after, with the last value
 * that the thread gave here. Every call names the same function. A value that is given during that
 * function leads to no further call. False if the host is out of memory. */
bool ebb_set_exit_value(void *value, void (*function)(void *));

#endif
