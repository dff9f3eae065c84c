/* Finding the tally of the chain of calls that led to an allocation. */
#ifndef EBB_PRELOAD_STACKS_H
#define EBB_PRELOAD_STACKS_H

#include "tallies.h"

/* Gives its index in the tallies' stacks. It may take the loader's lock, so hold no other. */
uint32_t current_stack(tallies *shared);

#endif
