/* A stack's frames. They lie in chunks that double in size, and never move. */
#ifndef EBB_POOL_FRAMES_H
#define EBB_POOL_FRAMES_H

#include "pool/pool.h"

/* The most checkpoints that one batch of generations serves. */
#define EBB_MAX_BATCH (EBB_INTERNAL_BATCH_MASK / EBB_INTERNAL_GENERATION_STEP)

/* Makes the root frame, which is the top when no scope is open. False if out of memory. */
bool ebb_frames_create(ebb_pool *pool);

/* Pushes a frame whose next `batch` checkpoints, with this one, need no call to the library. */
ebb_status ebb_frames_push(ebb_pool *pool, unsigned batch);
void ebb_frames_pop(ebb_pool *pool);

/* Of the root, and of every open scope. */
void ebb_frames_set_cursors(ebb_pool *pool, uintptr_t cursor);

/* Sends the next checkpoint to the library. */
void ebb_frames_end_batch(ebb_pool *pool);

/* The same at every depth, for a stack with no scope open. */
void ebb_frames_end_all_batches(ebb_pool *pool);

/* From the top frame to the root. */
typedef struct {
    struct ebb_chunk *chunk;
    ebb_internal_frame *frame;
} ebb_frame_walk;

static inline ebb_frame_walk ebb_frames_walk(const ebb_pool *pool) {
    return (ebb_frame_walk){pool->chunk, pool->stack.top};
}

bool ebb_frames_at_root(const ebb_frame_walk *walk);
void ebb_frames_step_out(ebb_frame_walk *walk);

/* Whether the record is that of the open scope of that generation, or of one inside it. */
bool ebb_frames_is_within(const ebb_pool *pool, const ebb_internal_lifetime *lifetime,
                          uint64_t generation);

bool ebb_frames_any_open(const ebb_pool *pool);
bool ebb_frames_is_open(const ebb_pool *pool, uint64_t generation);

#endif
