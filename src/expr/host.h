/* What maps and folds on the CPU share. */
#ifndef EBB_EXPR_HOST_H
#define EBB_EXPR_HOST_H

#include "expr/run.h"
#include "expr/tiles.h"
#include "launch/team.h"
#include "launch/threads.h"

#include <string.h>

static inline bool ebb_is_worth_threads(const ebb_plan *plan, size_t points) {
    return points > plan->most_points_for_one_thread;
}

static inline void ebb_spread_over_team(ebb_team_work *work) {
    ebb_spread((ebb_threads){.spread = ebb_spread_over_threads}, work);
}

/* Declares places for one thread, with the run's uniform values. */
#define EBB_OWN_PLACES(name, run)                  \
    ebb_step_place name[(run)->plan->place_count]; \
    memcpy(name, (run)->places,                    \
           (size_t)(run)->plan->slots_end[EBB_OF_SCALARS] * sizeof(ebb_step_place))

#endif
