/* The *ledger* follows this process's live large allocations, and adds what it learns to the
 * tallies. It has a fixed size. A forked child starts with an empty one.
 *
 * An allocation *escapes* if no scope could have held it: it is reallocated, or freed by another
 * thread, or outlasts an older one. It outlasts one if that is freed, and it is still live at the
 * thread's next allocation. So the order within a run of frees does not matter. */
#ifndef EBB_PRELOAD_LEDGER_H
#define EBB_PRELOAD_LEDGER_H

#include "tallies.h"

#include <stddef.h>

/* False if there is no memory for it. */
bool ledger_open(tallies *shared);

/* `faults_in_call` are those that the allocator took as it cleared or copied the memory. */
void ledger_add(void *memory, size_t size, uint32_t stack, bool has_escaped,
                uint64_t faults_in_call);

/* Takes no lock. False means that the memory is not in the ledger. */
bool ledger_may_have(const void *memory);

/* Call it before the memory is freed. Memory that is not in the ledger is ignored. False, with
 * nothing done, if the ledger is stuck. */
bool ledger_remove(void *memory, bool has_escaped);

/* See os/patience.h. New allocations are then counted, but not followed. */
bool ledger_is_stuck(void);

/* Counts the page faults of what is still live. */
void ledger_close(void);

#endif
