/* Sharing work among the threads of a team. */
#ifndef EBB_LAUNCH_TEAM_H
#define EBB_LAUNCH_TEAM_H

#include "launch/float_mode.h"
#include "launch/job.h"

#include <ebbpool/team.h>

#include <stdatomic.h>

/* What each thread of a team runs. It is the first member of a struct that holds the rest. */
typedef struct ebb_internal_team_work {
    void (*run)(const struct ebb_internal_team_work *work, int thread, int threads);
    ebb_float_mode callers_mode; /* This and the rest are ebb_spread's. */
    int callers_exceptions;
    int64_t nanoseconds;
    atomic_int new_exceptions; /* Those that only the other threads have raised. */
} ebb_team_work;

/* Runs the work on the team that `threads.spread` starts. Each thread has the caller's
 * rounding mode, flushing of subnormals and traps, and the caller gets their exceptions, so their
 * number changes no result and no flag. In the child of a process with threads, the caller works
 * without OpenMP. Gives the nanoseconds that one thread would have taken, judging by the caller's
 * share. */
int64_t ebb_spread(ebb_threads threads, ebb_team_work *work);

/* That of ebb_set_team, or NULL. */
const ebb_team *ebb_lent_team(void);

/* A `spread` that runs on that team, or without one on the calling thread. */
void ebb_spread_without_openmp(ebb_team_work *work);

/* Where a thread's share of `length` things starts. The next thread's start is its end. */
static inline int64_t ebb_share_start(int64_t length, int thread, int threads) {
    int64_t longer_shares = length % threads;
    return length / threads * thread + (thread < longer_shares ? thread : longer_shares);
}

/* The same for the elements of a row. Shares of a long one start at multiples of a grain. Threads
 * then share no cache line, and their number does not decide which elements a vectorised loop
 * leaves to its scalar end. */
static inline int64_t ebb_share_start_in_row(int64_t length, int thread, int threads) {
    const int64_t grain = 64, start = ebb_share_start(length, thread, threads);
    return length >= 8 * grain * threads && start < length ? start / grain * grain : start;
}

#endif
