/* The arrays that need work when they die: all of them, in every mode but fast. */
#ifndef EBB_POOL_LEDGER_H
#define EBB_POOL_LEDGER_H

#include "pool/pool.h"

/* Gives an entry that is not yet in the ledger, with all that adding it will need. */
ebb_status ebb_ledger_draft(ebb_pool *pool, ebb_dtype dtype, const char *site, ebb_entry **entry);

/* Gives the entry a block of its own, for mode off. */
ebb_status ebb_ledger_allocate(ebb_pool *pool, ebb_entry *entry, size_t size, ebb_block **block);

/* Adds the entry to the innermost scope, or gives it up. */
void ebb_ledger_add(ebb_pool *pool, ebb_entry *entry, const ebb_array *array, size_t bytes);
void ebb_ledger_discard(ebb_pool *pool, ebb_entry *entry);

/* Settles the entries of the innermost scope, which is about to close. */
void ebb_ledger_close_scope(ebb_pool *pool);

/* Releases the blocks of settled entries. Those that cannot go yet stay for the next call. */
ebb_status ebb_ledger_release_dead(ebb_pool *pool);

/* For a pool that is ending, with no scope open. */
void ebb_ledger_destroy(ebb_pool *pool);

#endif
