/* Reductions on the CPU whose arrays lie closest along the range's first index.
 *
 * A lister writes some terms to a buffer, with that index innermost. The buffer's second half is
 * then combined into its first, again and again. Buffers are merged as a binary tree. */
#ifndef EBB_LAUNCH_REDUCE_REVERSED_H
#define EBB_LAUNCH_REDUCE_REVERSED_H

#include "launch/job.h"

/* Gives what ebb_spread does, or 0 if it started no team. */
int64_t ebb_reduce_reversed(const ebb_job *job, ebb_internal_lister *lister, ebb_threads threads);

#endif
