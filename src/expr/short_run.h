/* Most small calls on the CPU have views that are all one short run of the same dims, or scalars.
 * The full checks and an iterator would take several times as long as their work. */
#ifndef EBB_EXPR_SHORT_RUN_H
#define EBB_EXPR_SHORT_RUN_H

#include "expr/plan.h"
#include "expr/source.h"

/* Sets the plan's fields for short runs, as the last step of making it. */
ebb_status ebb_plan_short_runs(ebb_plan *plan, ebb_call_form form);

/* Does the whole call, with a new array from the source if there is one. False, with nothing done,
 * for any other call, and for whatever the full checks might refuse. The operands need not live. */
bool ebb_run_short(ebb_plan *plan, ebb_request *request, ebb_result_source *from);

#endif
