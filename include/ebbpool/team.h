/* Lending the library threads, in a program that does not use OpenMP. */
#ifndef EBBPOOL_TEAM_H
#define EBBPOOL_TEAM_H

#include <ebbpool/base.h>

/** One of the shares into which a piece of work is split. Shares never wait for each other. */
typedef void ebb_share(void *work, int share, int share_count);

/** Any thread may call these at any time, in a forked child too. */
typedef struct ebb_team {
    /** Picks a count, calls the function once for each share from 0 up to it, and returns when all
     *  have. The calling thread runs share 0, and may run any others. */
    void (*run)(void *context, ebb_share *function, void *work);
    /** The count that `run` would pick, at most. */
    int (*size)(void *context);
    void *context;
} ebb_team;

/** From now on, large operations and expressions on the CPU run on that team, and not on the
 *  program's OpenMP threads. The struct must outlast its use. NULL goes back to OpenMP. */
EBB_INTERNAL_API void ebb_set_team(const ebb_team *team);

#endif
