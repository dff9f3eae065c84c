/* Checking and closing scopes. */
#ifndef EBB_POOL_SCOPE_H
#define EBB_POOL_SCOPE_H

#include "pool/pool.h"

ebb_status ebb_scope_check_open(ebb_scope scope);

/* Fails unless the scope is the innermost open one of a pool that this process may use. */
ebb_status ebb_scope_check(ebb_scope scope);

/* Fails if either stack has a scope open. */
ebb_status ebb_check_no_scope(const ebb_pool_state *state);

void ebb_close_all_scopes(ebb_stack *stack);

#endif
