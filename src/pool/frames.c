#include "pool/frames.h"

#include "base/error.h"
#include "device/lifetime.h"
#include "os/heap.h"
#include "os/system.h"

#include <assert.h>

#define FIRST_CAPACITY 64

/* Guards that keep replacing each other would bury scopes without end. So a burial starts a *wave*
 * if the stack is deeper than at the last wave, and no scope opens while this many waves are
 * buried. */
#define MOST_WAVES 16

/* The generations of buried frames, which no scope has. */
enum {
    BURIED = EBB_LIFETIME_SLOW_REWIND,
    FIRST_OF_WAVE = BURIED | 1
};

/* A spare frame follows the last of `capacity`. The spare never gets a batch, so the inline path,
 * which looks at the frame above the top, calls the library at the end of a chunk. */
typedef struct ebb_chunk {
    struct ebb_chunk *outer;
    struct ebb_chunk *inner;
    struct ebb_chunk *next_spare;
    size_t capacity;
    ebb_internal_frame frames[];
} chunk;

/* Both under EBB_LOCK_LISTS. A stack's generations start above those of all stacks that have ended,
 * whose dead scopes and arrays may still look at its struct or its frames. */
static chunk *spare_roots;
static uint64_t last_retired_generation;

static ebb_internal_frame *last_frame(chunk *of) {
    return &of->frames[of->capacity - 1];
}

static chunk *first_chunk(const ebb_stack *stack) {
    chunk *first = stack->chunk;
    while (first->outer)
        first = first->outer;
    return first;
}

static chunk *new_chunk(chunk *outer) {
    size_t capacity = outer ? 2 * outer->capacity : FIRST_CAPACITY;
    chunk *made = ebb_calloc_unshared(sizeof *made + (capacity + 1) * sizeof *made->frames);
    if (made) {
        made->outer = outer;
        made->capacity = capacity;
    }
    return made;
}

bool ebb_frames_create(ebb_stack *stack) {
    stack->chunk = spare_roots ? spare_roots : new_chunk(NULL);
    if (!stack->chunk)
        return false;
    spare_roots = stack->chunk->next_spare;
    stack->inlined.top = stack->chunk->frames;
    stack->last_batch_end = last_retired_generation;
    return true;
}

void ebb_frames_retire(ebb_stack *stack) {
    ebb_frames_end_all_batches(stack);
    stack->chunk->next_spare = spare_roots;
    spare_roots = stack->chunk;
    last_retired_generation = ebb_larger(last_retired_generation, stack->last_batch_end);
}

/* Gives the first generation of a batch. The batch ends at the generation whose bits under
 * EBB_INTERNAL_BATCH_MASK are all 0, which no scope gets. */
static uint64_t new_batch(ebb_stack *stack, unsigned batch) {
    stack->last_batch_end += (EBB_MAX_BATCH + 1) * EBB_INTERNAL_GENERATION_STEP;
    return stack->last_batch_end - batch * EBB_INTERNAL_GENERATION_STEP;
}

ebb_status ebb_frames_push(ebb_stack *stack, unsigned batch) {
    if (stack->buried_waves >= MOST_WAVES)
        return ebb_fail(EBB_ERROR_STATE,
                        "scopes keep ending before newer ones, under which their memory piles up. "
                        "Give each object or coroutine that keeps a scope a pool of its own, from "
                        "ebb_pool_create, or end all the old ones before making new ones");
    ebb_internal_frame *outer = stack->inlined.top;
    ebb_internal_frame *frame = outer + 1;
    uint64_t flags = 0;
    if (outer == last_frame(stack->chunk)) {
        if (!stack->chunk->inner)
            stack->chunk->inner = new_chunk(stack->chunk);
        if (!stack->chunk->inner)
            return ebb_fail_host_memory();
        stack->chunk = stack->chunk->inner;
        frame = stack->chunk->frames;
        flags = EBB_LIFETIME_SLOW_REWIND; /* The inline path cannot pop into another chunk. */
    }
    ebb_lifetime_write(&frame->lifetime, new_batch(stack, batch) | flags);
    frame->cursor = outer->cursor;
    frame->closing_thread = stack->inlined.thread;
    stack->inlined.top = frame;
    return EBB_OK;
}

bool ebb_frames_at_root(const ebb_frame_walk *walk) {
    return !walk->chunk->outer && walk->frame == walk->chunk->frames;
}

void ebb_frames_step_out(ebb_frame_walk *walk) {
    if (walk->frame != walk->chunk->frames) {
        walk->frame--;
        return;
    }
    walk->chunk = walk->chunk->outer;
    assert(walk->chunk); /* Nothing lies outside the root. */
    walk->frame = last_frame(walk->chunk);
}

static bool is_buried(const ebb_internal_frame *frame) {
    return (frame->lifetime.generation | 1) == FIRST_OF_WAVE;
}

bool ebb_frames_top_is_buried(const ebb_stack *stack) {
    return is_buried(stack->inlined.top);
}

/* The earlier chunks, each half the size of the next, have capacity - FIRST_CAPACITY frames. */
static size_t depth(const ebb_stack *stack) {
    return stack->chunk->capacity - FIRST_CAPACITY +
           (size_t)(stack->inlined.top - stack->chunk->frames);
}

bool ebb_frames_bury_under_guard(ebb_stack *stack, uint64_t generation) {
    ebb_frame_walk walk = ebb_frames_walk(stack);
    ebb_internal_frame *above = NULL;
    bool has_guard = false;
    for (; !ebb_lifetime_is(&walk.frame->lifetime, generation); ebb_frames_step_out(&walk)) {
        above = walk.frame;
        has_guard |=
            !is_buried(above) && ebb_lifetime_is(&above->lifetime, above->guard_generation);
    }
    if (!has_guard)
        return false;
    const bool starts_wave = stack->buried_waves == 0 || depth(stack) > stack->depth_of_last_wave;
    if (starts_wave)
        stack->depth_of_last_wave = depth(stack);
    stack->buried_waves += starts_wave;
    ebb_lifetime_write(&walk.frame->lifetime, starts_wave ? FIRST_OF_WAVE : BURIED);
    ebb_lifetime_flag(&above->lifetime, EBB_LIFETIME_SLOW_REWIND);
    ebb_frames_end_batch(stack);
    return true;
}

void ebb_frames_pop(ebb_stack *stack) {
    ebb_frame_walk walk = ebb_frames_walk(stack);
    stack->buried_waves -= walk.frame->lifetime.generation == FIRST_OF_WAVE;
    if (is_buried(walk.frame))
        ebb_lifetime_write(&walk.frame->lifetime, 0); /* It has no batch any more. */
    else
        ebb_lifetime_end(&walk.frame->lifetime);
    walk.frame->closing_thread = stack->inlined.thread;
    ebb_frames_step_out(&walk);
    stack->chunk = walk.chunk;
    stack->inlined.top = walk.frame;
}

void ebb_frames_set_cursors(ebb_stack *stack, uintptr_t cursor) {
    ebb_frame_walk walk = ebb_frames_walk(stack);
    for (; !ebb_frames_at_root(&walk); ebb_frames_step_out(&walk))
        walk.frame->cursor = cursor;
    walk.frame->cursor = cursor;
}

void ebb_frames_end_batch(ebb_stack *stack) {
    ebb_lifetime_write(&stack->inlined.top[1].lifetime, 0);
}

void ebb_frames_end_all_batches(ebb_stack *stack) {
    for (chunk *each = stack->chunk; each; each = each->inner)
        for (size_t i = 0; i < each->capacity; i++)
            ebb_lifetime_write(&each->frames[i].lifetime, 0);
}

void ebb_frames_forget_thread(ebb_stack *stack) {
    for (chunk *each = first_chunk(stack); each; each = each->inner)
        for (size_t i = 0; i < each->capacity; i++)
            each->frames[i].closing_thread = NULL;
}

bool ebb_frames_any_open(const ebb_stack *stack) {
    ebb_frame_walk walk = ebb_frames_walk(stack);
    return !ebb_frames_at_root(&walk);
}

void ebb_frames_flag_all(ebb_stack *stack, uint64_t flag) {
    for (ebb_frame_walk walk = ebb_frames_walk(stack); !ebb_frames_at_root(&walk);
         ebb_frames_step_out(&walk))
        if (!is_buried(walk.frame))
            ebb_lifetime_flag(&walk.frame->lifetime, flag);
}

void ebb_frames_slow_outermost(ebb_stack *stack) {
    if (ebb_frames_any_open(stack))
        ebb_lifetime_flag(&first_chunk(stack)->frames[1].lifetime, EBB_LIFETIME_SLOW_REWIND);
}

bool ebb_frames_is_within(const ebb_stack *stack, const ebb_internal_lifetime *lifetime,
                          uint64_t generation) {
    bool has_passed = false;
    for (ebb_frame_walk walk = ebb_frames_walk(stack); !ebb_frames_at_root(&walk);
         ebb_frames_step_out(&walk)) {
        has_passed |= &walk.frame->lifetime == lifetime;
        if (ebb_lifetime_is(&walk.frame->lifetime, generation))
            return has_passed;
    }
    return false;
}

bool ebb_frames_is_open(const ebb_stack *stack, uint64_t generation) {
    return ebb_frames_is_within(stack, &stack->inlined.top->lifetime, generation);
}
