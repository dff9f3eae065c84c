/* Sharing an operation's work among the threads that the library borrows. */
#ifndef EBB_OPS_SHARES_H
#define EBB_OPS_SHARES_H

#include "launch/threads.h"

typedef void ebb_share_runner(void *context, int64_t first, int64_t end);

/* Runs the pieces from 0 up to `count`, of which each thread gets a range that is not empty. */
void ebb_share_pieces(int64_t count, bool is_worth_threads, ebb_share_runner *run, void *context);

#endif
