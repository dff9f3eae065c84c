/* The arrays that need work when they die: all of them, in every mode but fast, and under a
 * sanitizer. */
#ifndef EBB_POOL_LEDGER_H
#define EBB_POOL_LEDGER_H

#include "pool/pool.h"

/* Gives an entry that is not yet in the ledger, with all that adding it will need. */
ebb_status ebb_ledger_draft(ebb_pool *pool, ebb_mode mode, ebb_dtype dtype, const char *site,
                            ebb_entry **entry);

/* Gives the entry a block of its own, for mode off. */
ebb_status ebb_ledger_allocate(ebb_pool *pool, ebb_entry *entry, size_t size, ebb_block **block);

/* Moves the entry's array to memory that can be watched, if there is any. True if that is poisoned.
 */
bool ebb_ledger_watch(ebb_pool *pool, ebb_entry *entry, ebb_array *array, size_t bytes,
                      const char *site);

/* For mode check: sends the new scope's rewind to the library, and keeps its site if it can. */
void ebb_ledger_note_scope(ebb_pool *pool, const char *site);

/* Of the innermost scope. */
ebb_site ebb_ledger_scope_site(const ebb_pool *pool);

/* Of the scope whose array is at that address on the device, or NULL. */
const ebb_internal_lifetime *ebb_ledger_owner(const ebb_pool *pool, const void *pointer);

void ebb_ledger_print(const ebb_pool *pool, FILE *file);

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
