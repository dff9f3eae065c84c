/* Runs a program again and again, and fails a later one of the library's calls to the C library or
 * to a driver each time. */
#ifndef TRIALS_H
#define TRIALS_H

#include "support/test.h"

/* Counts a call that failed, which must have said why. */
bool noted(bool succeeded);

/* One failure at most is injected, so whatever fails must work when it is tried again. */
#define INSIST(succeeds) CHECK(noted(succeeds) || (succeeds))
#define INSIST_OK(call) INSIST((call) == EBB_OK)
#define INSIST_ALIVE(array, call) INSIST(ebb_is_alive((array) = (call)))

/* The program calls this before it checks its results and cleans up. No call fails after it. */
void end_of_trial(void);

/* Each trial has a thread of its own, and must leak nothing. */
void fail_each_call_in_each_mode(void (*program)(ebb_mode));

/* From then on, new pools, streams and caches reuse the structs of ended ones. */
void fill_queues_of_spares(void);

#endif
