/* The blocks under a stack, and how they grow and shrink.
 *
 * An array goes at the cursor if it fits in that block, and else at the start of the next. If the
 * next is too small, all idle blocks are replaced by one that could hold whatever they ever held
 * together. So everything that fitted before still fits, and a repeated program allocates nothing
 * from its second run on. */
#ifndef EBB_POOL_CHAIN_H
#define EBB_POOL_CHAIN_H

#include "pool/pool.h"

typedef enum {
    EBB_GROW_AHEAD, /* Take more than is needed, to grow less often. */
    EBB_GROW_EXACTLY
} ebb_growth;

/* Sees that `size` more bytes need no allocation. A failure may have cost idle blocks. */
ebb_status ebb_chain_prepare(ebb_pool *pool, size_t size, ebb_growth growth);

/* Moves the cursor past that many bytes, and tells where they are. NULL unless they are prepared.
 */
ebb_block *ebb_chain_take(ebb_pool *pool, size_t size, size_t *offset);

/* Undoes the latest take, given the height before it. */
void ebb_chain_give_back(ebb_pool *pool, size_t height);

/* Leaves the blocks that the innermost scope entered, as it is about to close. Publish after. */
void ebb_chain_close_scope(ebb_pool *pool);

/* Of the scope that took the bytes at that address on the device, or NULL. */
const ebb_internal_lifetime *ebb_chain_owner(const ebb_pool *pool, const void *pointer);

/* Tells the inline path what it may do. It depends on the mode, the peak and the unpooled bytes. */
void ebb_chain_publish(ebb_pool *pool);

/* Gives back all that lies beyond the cursor. */
ebb_status ebb_chain_trim(ebb_pool *pool);

/* Starts a new window, in which the cursor has been nowhere else yet. */
void ebb_chain_forget(ebb_pool *pool);

/* Marks what the window left unused, which ebb_chain_shed gives back as soon as it is idle. */
void ebb_chain_end_window(ebb_pool *pool);
ebb_status ebb_chain_shed(ebb_pool *pool);

/* After a trim that was not enough: marks the blocks that a few bytes keep from being released.
 * Each is replaced when it is next idle, so that the failed request can succeed on another try. */
void ebb_chain_condemn(ebb_pool *pool);

/* Drops the blocks that the driver would not take back. */
void ebb_chain_abandon(ebb_pool *pool);

#endif
