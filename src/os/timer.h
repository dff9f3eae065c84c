/* The one thread that the library keeps: it calls a function now and then, for as long as it is
 * needed. It blocks all signals, never keeps the process alive, and is absent from a forked child
 * until it is started there. */
#ifndef EBB_OS_TIMER_H
#define EBB_OS_TIMER_H

#include <stdbool.h>

typedef struct {
    /* Does the work, and gives the seconds until the next call. */
    double (*tick)(void);
    /* The thread ends when this is false. Whoever makes it true must then call ebb_timer_start. */
    bool (*is_needed)(void);
    /* Runs in the child of each fork after the first start. It may call free. */
    void (*in_child)(void);
} ebb_timer_job;

/* Starts the thread unless it runs, or the process cannot have it. Hold no lock. */
void ebb_timer_start(const ebb_timer_job *job);

/* From now on, the thread runs only while the program has two or more of its own. Some calls, such
 * as unshare, fail in a process that has several. */
void ebb_timer_spare_lone_thread(void);

/* For a process in which the thread has not started: it never will. */
void ebb_timer_forgo(void);

/* If the thread would end at its next tick, it is gone when this returns. */
void ebb_timer_end_if_unwanted(void);

/* For when the process exits: ends the thread for good, and waits for that. */
void ebb_timer_stop(void);

#endif
