/* How a resize ends one array, while its scope goes on.
 *
 * A scope's arrays share its frame's lifetime. A resize leaves a *vacancy* in that lifetime, by
 * which the old array and its views are known to be dead. Later arrays may lie in that very place,
 * so from then on each of the scope's arrays gets a *lease*: a lifetime of its own. */
#ifndef EBB_POOL_LEASES_H
#define EBB_POOL_LEASES_H

#include "pool/pool.h"

static inline bool ebb_innermost_needs_leases(const ebb_stack *stack) {
    return stack->inlined.top->lifetime.generation & EBB_INTERNAL_HAS_VACANCIES;
}

/* Makes sure of a spare lease, so that one of the next two calls cannot fail. */
ebb_status ebb_leases_reserve(ebb_stack *stack);

/* For a new array of the innermost scope. */
void ebb_leases_grant(ebb_stack *stack, ebb_array *array);

/* Ends an array of the innermost scope, and gives a lease to the one that replaces it. */
void ebb_leases_replace(ebb_stack *stack, const ebb_array *old, ebb_array *resized);

/* Ends the leases of the innermost scope, which is about to close. */
void ebb_leases_close_scope(ebb_stack *stack);

/* For a stack that is ending: leaves its spare leases to others. Hold EBB_LOCK_LISTS. */
void ebb_leases_retire(ebb_stack *stack);

/* For a live array: the lifetime of its scope if it has a lease, and else its own. */
const ebb_internal_lifetime *ebb_lifetime_of_scope(const ebb_array *array);

#endif
