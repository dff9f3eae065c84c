#ifndef EBB_OS_WINDOWS_THREAD_EXIT_H
#define EBB_OS_WINDOWS_THREAD_EXIT_H

/* Waits until the hooks of the threads that have ended have run, but for a few seconds at most.
 * The tests call it too. */
__attribute__((dllexport)) void ebb_internal_await_reapers(void);

/* Waits likewise. The hooks of threads that end later never run. */
void ebb_stop_reaping(void);

#endif
