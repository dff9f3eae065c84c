/* Keeping signal handlers out of a step. */
#ifndef EBB_OS_POSIX_SIGNALS_H
#define EBB_OS_POSIX_SIGNALS_H

#include <pthread.h>
#include <signal.h>

typedef sigset_t ebb_signal_mask;

/* Blocks all of this thread's signals, and gives the mask to go back to. */
static inline ebb_signal_mask ebb_block_signals(void) {
    sigset_t all;
    sigset_t callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    return callers;
}

static inline void ebb_restore_signals(const ebb_signal_mask *mask) {
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}

#endif
