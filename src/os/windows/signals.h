/* Windows interrupts no thread for a signal. The handler of Ctrl-C gets a new one. */
#ifndef EBB_OS_WINDOWS_SIGNALS_H
#define EBB_OS_WINDOWS_SIGNALS_H

typedef char ebb_signal_mask;

static inline ebb_signal_mask ebb_block_signals(void) {
    return 0;
}

static inline void ebb_restore_signals(const ebb_signal_mask *mask) {
    (void)mask;
}

#endif
