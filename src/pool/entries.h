/* A stack's list of *entries*, newest first. There is one for each live array that has a record
 * (see allocator/record.h), and in mode check one for each open scope, to keep its call site. A
 * scope with entries has EBB_LIFETIME_SLOW_REWIND set, so that its rewind comes here. */
#ifndef EBB_POOL_ENTRIES_H
#define EBB_POOL_ENTRIES_H

#include "allocator/record.h"
#include "pool/pool.h"

struct ebb_entry {
    ebb_entry *next;
    ebb_record record;   /* For a scope, its array has no type, and only names the lifetime. */
    ebb_block own_block; /* In mode off, the array's memory. Else empty. */
    size_t start; /* The height of the array's bytes in the chain, whether or not it lies there. */
    size_t gathered; /* In mode check: the scope's arrays from this call site, up to this one. */

    ebb_site opened_at; /* Of a scope. */
};

/* Gives an entry with a drafted record. Either add it or discard it. */
ebb_status ebb_entries_draft(ebb_stack *stack, ebb_mode mode, ebb_dtype dtype, const char *site,
                             ebb_entry **entry);

/* Commits the entry's record, and gives the entry to the innermost scope. */
void ebb_entries_add(ebb_stack *stack, ebb_entry *entry);
void ebb_entries_discard(ebb_stack *stack, ebb_entry *entry);

/* The innermost scope's newest entry for an array that is not empty, or NULL. */
ebb_entry *ebb_entries_newest_array(const ebb_stack *stack);

/* Releases an entry of the innermost scope early. Call between ebb_before_release and
 * ebb_after_release. */
void ebb_entries_remove(ebb_stack *stack, ebb_entry *entry, const ebb_ending *ending);

/* Adds the entry for a scope that has just opened in mode check. If the host is out of memory, the
 * scope's call site stays unknown. */
void ebb_entries_note_scope(ebb_stack *stack, const char *site);

/* Where the innermost scope was opened, if that is known. */
ebb_site ebb_entries_scope_site(const ebb_stack *stack);

/* The lifetime of the scope whose array includes that address on the device, or NULL. */
const ebb_internal_lifetime *ebb_entries_owner(const ebb_stack *stack, const void *pointer);

void ebb_entries_print(const ebb_stack *stack, FILE *file);

/* Releases the records of the innermost scope, which is about to close. Entries that have a block
 * of their own become *dead*, until ebb_entries_release_dead. */
void ebb_entries_close_scope(ebb_stack *stack);

/* Releases the blocks of dead entries. After a failure, the rest stay for the next call. */
ebb_status ebb_entries_release_dead(ebb_stack *stack);

/* For a pool that is ending, with no scope open. */
void ebb_entries_destroy(ebb_stack *stack);

#endif
