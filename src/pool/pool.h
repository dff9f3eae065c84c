/* The inside of a pool.
 *
 * A stack's bytes are numbered from 0 by their height, whichever blocks they lie in. Frames say
 * where each scope's bytes end, the chain maps heights to blocks, and the ledger lists the arrays
 * that need work when they die. */
#ifndef EBB_POOL_POOL_H
#define EBB_POOL_POOL_H

#include "allocator/report.h"
#include "device/block.h"

#include <ebbpool/scope.h>

typedef struct ebb_link ebb_link;
typedef struct ebb_entry ebb_entry;

/* What a pool and its twin have in common. */
typedef struct {
    ebb_thread_hook hook; /* Of a local pool. */
    ebb_pool *next_local;
    char spelling[24]; /* The name that ebb_local_pool last found it by. */
    bool is_local;
    pthread_t owner;

    ebb_pool *stacks[2]; /* The second is NULL until it is asked for. */
    ebb_block nothing;   /* Where empty arrays lie. It also tells the stream and the memory. */
    ebb_policy policy;
    bool frozen;
    size_t limit;
    size_t held_bytes;
    uint64_t allocations;
    ebb_tracker *tracker; /* NULL until something is tracked. */

    atomic_bool is_busy;
    struct ebb_quarantine *quarantine; /* NULL until an array is guarded. */
} ebb_shared;

/* Never freed, but reused with its frames: dead scopes and arrays still point at them. */
struct ebb_pool {
    ebb_internal_stack stack;
    ebb_shared *shared;      /* NULL while the pool is spare. */
    struct ebb_chunk *chunk; /* The one that holds the top frame. */
    uint64_t last_batch;

    ebb_link *link;           /* The one that holds the cursor, or NULL if there is no block. */
    uintptr_t origin;         /* The cursor at height 0, as seen from that link. */
    uintptr_t device_ceiling; /* As the stack's ceiling, which stays 0 on a device. */
    size_t peak;

    ebb_entry *entries; /* The ledger: newest first. */
    ebb_entry *spare_entries;
    ebb_entry *dead_entries; /* Their blocks are yet to be released. */
    size_t unpooled_bytes;

    ebb_pool *next_spare;
    ebb_pool *next_made;
};

static inline ebb_stream *ebb_pool_stream_of(const ebb_pool *pool) {
    return pool->shared->nothing.stream;
}

static inline size_t ebb_pool_height(const ebb_pool *pool) {
    return pool->stack.top->cursor - pool->origin;
}

static inline size_t ebb_pool_used(const ebb_pool *pool) {
    return ebb_pool_height(pool) + pool->unpooled_bytes;
}

static inline void ebb_pool_note_peak(ebb_pool *pool) {
    pool->peak = ebb_larger(pool->peak, ebb_pool_used(pool));
}

/* Runs a statement with `stack` as the pool, and as its twin if it has one. */
#define EBB_FOR_STACKS(stack, shared)                       \
    for (ebb_pool * (stack) = (shared)->stacks[0]; (stack); \
         (stack) = (stack) == (shared)->stacks[1] ? NULL : (shared)->stacks[1])

/* Fails for NULL, repeating why there is no pool, and for one that has ended. */
ebb_status ebb_pool_check(const ebb_pool *pool);

/* Returns the status. A failure gets "cannot <verb> the pool on <place>" before it. */
ebb_status ebb_pool_conclude(ebb_status status, const char *verb, const ebb_pool *pool);

/* The same, for calls that cannot return a status. False after the error handler has returned. */
bool ebb_pool_require(ebb_status status, const char *verb, const ebb_pool *pool);

/* Closes all scopes and ends the pool. Memory that the driver will not take back is lost.
 * Damage goes to the error handler. */
void ebb_pool_end(ebb_pool *pool);

ebb_summary ebb_pool_summary(const ebb_pool *pool);

#endif
