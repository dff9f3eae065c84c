/* The plans that have been made, of which the longest unused are dropped.
 *
 * A plan is known by the content of its text, since a program may write another text at the same
 * address. One table serves all threads, under a lock. Each thread also keeps the plans that it has
 * used last, and finds those with no lock. */
#ifndef EBB_EXPR_PLAN_CACHE_H
#define EBB_EXPR_PLAN_CACHE_H

#include "expr/plan.h"

/* For a request with no special case. NULL unless this thread has kept its plan, which then lasts
 * until the thread's next call of ebb_find_plan. The operands need not live. */
ebb_plan *ebb_recall_plan(const ebb_request *request);

/* The same, but looks among all plans, or makes one. The operands live. */
ebb_status ebb_find_plan(const ebb_request *request, ebb_plan **plan);

/* For any request. The plan lasts until it is released. */
ebb_status ebb_hold_plan(const ebb_request *request, ebb_plan **plan);
void ebb_release_plan(ebb_plan *plan);

/* For a plan whose kernel a graph has. */
void ebb_keep_plan_for_ever(ebb_plan *plan);

#endif
