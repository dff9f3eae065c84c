/* The inside of a pool. docs/architecture.md has a diagram and the glossary.
 *
 * A pool has one or two *stacks*: the first, and its twin. The public type ebb_pool is a handle to
 * a stack, so this folder calls it ebb_stack. What the stacks share is the ebb_pool_state.
 *
 * A stack's bytes are numbered from 0 by their *height*, whichever blocks they lie in. Its frames
 * say at which height each open scope ends, its chain maps heights to blocks, and its entries list
 * the arrays that need work when they die.
 *
 *     height = the top frame's cursor - origin
 *     used   = height + unpooled_bytes <= peak
 *
 * One thread at a time uses a pool, but others may take its idle memory: see claim.h. Each file
 * calls only those before it:
 *
 *     frames, sizing, chain, shrink, claim, handle, entries, leases, idle, growth, scope,
 *     then acquire, owns and pool, then control and local. */
#ifndef EBB_POOL_POOL_H
#define EBB_POOL_POOL_H

#include "allocator/holder.h"
#include "base/spares.h"

#include <ebbpool/scope.h>

typedef struct ebb_pool ebb_stack;
typedef struct ebb_link ebb_link;
typedef struct ebb_entry ebb_entry;
typedef struct ebb_lease ebb_lease;

typedef struct {
    ebb_core core; /* First, so that a pointer to the core is one to the state. */
    ebb_per_stream on_stream;
    ebb_stack *stacks[2]; /* The twin is NULL until it is asked for. */

    _Atomic(ebb_internal_thread_mark) locker; /* See lock.h. */

    /* See ebb_pool_enter. */
    ebb_internal_thread_mark
        thread;             /* That owns a local pool, or that last entered a created one. */
    atomic_bool is_busy;    /* A thread is inside a call on a created pool. */
    unsigned watched_calls; /* That are left before `thread` gets the inline path. */

    /* The rest is for a thread's own pool, from ebb_local_pool. */
    bool is_local;
    ebb_thread_hook exit_hook;
    ebb_stack *next_local;
    char spelling[24]; /* The device name that ebb_local_pool last found the pool by. */
} ebb_pool_state;

/* See claim.h. */
typedef struct {
    size_t height;
    size_t floor;         /* The claim is too high for a stack that is below this height. */
    const ebb_link *link; /* These two are as they were when the claim was renewed. */
    size_t held_bytes;
    size_t margin;
    size_t widening;         /* The part of the margin that quick scopes have added. */
    unsigned near_misses;    /* How often a wider margin would have held a scope. */
    int64_t timed_at;        /* When near_misses was last a round number, in nanoseconds. */
    size_t need;             /* The highest claim that was lowered since the timer last asked. */
    size_t address_space;    /* That `ulimit -v` allowed the pool when it last grew, or SIZE_MAX. */
    size_t reserved;         /* By ebb_pool_reserve, and not yet used. */
    bool lost_written_pages; /* Most of the pages that visitors took were in memory. */
} ebb_claim;

/* The addresses from `start` up to `end`. All zeros is empty. */
typedef struct {
    uintptr_t start;
    uintptr_t end;
} ebb_address_range;

/* A stack is never freed, because dead scopes still point at it. It becomes spare, and a much later
 * pool reuses it. */
struct ebb_pool {
    ebb_internal_stack inlined; /* What the inline path reads and writes. */
    ebb_pool_state *state;      /* NULL while the stack is spare. */
    struct ebb_chunk *chunk;    /* The chunk of frames that holds the top frame. */
    uint64_t last_batch_end;    /* The generation at which the newest batch ends. */
    size_t depth_of_last_wave;  /* These two are for frames.c, about buried scopes. */
    unsigned buried_waves;
    ebb_address_range sparse_zeros; /* Covers each array of zeros that freezing must populate. */

    ebb_link *link;           /* The current link of the chain, or NULL if there is no block. */
    uintptr_t origin;         /* The cursor that height 0 would have in the current link. */
    uintptr_t device_ceiling; /* For ebb_chain_publish, in place of inlined.ceiling on a device. */
    size_t peak;
    uint64_t last_capture; /* These two are for ebb_chain_look_for_capture. */
    uint64_t reusable_capture;

    ebb_claim claim;
    ebb_holder holder;
    bool has_hollow_links; /* See ebb_chain_release_unclaimed. */

    ebb_entry *entries; /* Of the open scopes, newest first. */
    ebb_entry *spare_entries;
    ebb_entry *dead_entries; /* Of closed scopes in mode off, with blocks yet to be released. */
    size_t unpooled_bytes;   /* Of the live arrays in mode off, which lie outside the chain. */

    ebb_lease *leases; /* Of the open scopes, newest first. */
    ebb_lease *spare_leases;

    ebb_spare spare;
    ebb_stack *next_made;
};

static inline ebb_core *ebb_stack_core(const ebb_stack *stack) {
    return &stack->state->core;
}

static inline ebb_block *ebb_stack_empty_block(const ebb_stack *stack) {
    return &stack->state->on_stream.empty_block;
}

static inline ebb_stream *ebb_stack_stream(const ebb_stack *stack) {
    return ebb_stack_empty_block(stack)->stream;
}

static inline size_t ebb_stack_height(const ebb_stack *stack) {
    return stack->inlined.top->cursor - stack->origin;
}

static inline size_t ebb_stack_used(const ebb_stack *stack) {
    return ebb_stack_height(stack) + stack->unpooled_bytes;
}

static inline void ebb_stack_note_peak(ebb_stack *stack) {
    stack->peak = ebb_larger(stack->peak, ebb_stack_used(stack));
}

/* Runs a statement for the pool's first stack, and for its twin if it has one. */
#define EBB_FOR_STACKS(stack, state)                        \
    for (ebb_stack * (stack) = (state)->stacks[0]; (stack); \
         (stack) = (stack) == (state)->stacks[1] ? NULL : (state)->stacks[1])

/* Closes all scopes and ends the pool, which cannot fail: memory that the driver will not take back
 * is lost, and damage goes to the error handler. */
void ebb_pool_end(ebb_pool_state *state);

ebb_summary ebb_pool_summary(ebb_pool_state *state);

#endif
