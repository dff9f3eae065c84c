/* Running jobs on the CPU, with the threads of the program's OpenMP if it has any. */
#ifndef EBB_KERNEL_TEAM_H
#define EBB_KERNEL_TEAM_H

#include "kernel/float_mode.h"
#include "kernel/job.h"

#include <stdatomic.h>

/* What each thread of a team runs. It is the first member of a struct that holds the rest. */
typedef struct ebb_internal_team_work {
    void (*run)(const struct ebb_internal_team_work *work, int thread, int threads);
    ebb_float_mode callers_mode; /* This and the rest are ebb_spread's. */
    int callers_exceptions;
    atomic_int new_exceptions; /* Those that only the other threads have raised. */
} ebb_team_work;

/* Runs the work on the team that the kernel's `spread` starts. Each thread has the caller's
 * rounding mode, flushing of subnormals and traps, and the caller gets their exceptions, so their
 * number changes no result and no flag. In the child of a process with threads, the caller works
 * alone. */
void ebb_spread(const ebb_internal_kernel *kernel, ebb_team_work *work);

/* Where a thread's share of `length` things starts. The next thread's start is its end. */
static inline int64_t ebb_share_start(int64_t length, int thread, int threads) {
    int64_t longer_shares = length % threads;
    return length / threads * thread + (thread < longer_shares ? thread : longer_shares);
}

/* For a kernel of points or of groups. */
void ebb_job_run_on_host(const ebb_job *job);

#endif
