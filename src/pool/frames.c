#include "pool/frames.h"

#include "base/error.h"
#include "base/os.h"
#include "device/lifetime.h"

#include <assert.h>

#define FIRST_CAPACITY 64

/* One more frame follows the last. It never gets a batch, so the inline path stops at it. */
typedef struct ebb_chunk {
    struct ebb_chunk *outer;
    struct ebb_chunk *inner;
    size_t capacity;
    ebb_internal_frame frames[];
} chunk;

static ebb_internal_frame *last_frame(chunk *of) {
    return &of->frames[of->capacity - 1];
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

bool ebb_frames_create(ebb_pool *pool) {
    pool->chunk = new_chunk(NULL);
    if (pool->chunk)
        pool->stack.top = pool->chunk->frames;
    return pool->chunk != NULL;
}

/* A batch ends where the bits of the mask come round to 0. No scope gets that generation. */
static uint64_t new_batch(ebb_pool *pool, unsigned batch) {
    pool->last_batch += (EBB_MAX_BATCH + 1) * EBB_INTERNAL_GENERATION_STEP;
    return pool->last_batch - batch * EBB_INTERNAL_GENERATION_STEP;
}

ebb_status ebb_frames_push(ebb_pool *pool, unsigned batch) {
    ebb_internal_frame *outer = pool->stack.top;
    ebb_internal_frame *frame = outer + 1;
    uint64_t flags = 0;
    if (outer == last_frame(pool->chunk)) {
        if (!pool->chunk->inner)
            pool->chunk->inner = new_chunk(pool->chunk);
        if (!pool->chunk->inner)
            return ebb_fail_host_memory();
        pool->chunk = pool->chunk->inner;
        frame = pool->chunk->frames;
        flags = EBB_LIFETIME_WATCHED; /* The inline path cannot find the way back. */
    }
    ebb_lifetime_write(&frame->lifetime, new_batch(pool, batch) | flags);
    frame->cursor = outer->cursor;
    pool->stack.top = frame;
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

void ebb_frames_pop(ebb_pool *pool) {
    ebb_frame_walk walk = ebb_frames_walk(pool);
    ebb_lifetime_end(&walk.frame->lifetime);
    ebb_frames_step_out(&walk);
    pool->chunk = walk.chunk;
    pool->stack.top = walk.frame;
}

void ebb_frames_set_cursors(ebb_pool *pool, uintptr_t cursor) {
    ebb_frame_walk walk = ebb_frames_walk(pool);
    for (; !ebb_frames_at_root(&walk); ebb_frames_step_out(&walk))
        walk.frame->cursor = cursor;
    walk.frame->cursor = cursor;
}

void ebb_frames_end_batch(ebb_pool *pool) {
    ebb_lifetime_write(&pool->stack.top[1].lifetime, 0);
}

void ebb_frames_end_all_batches(ebb_pool *pool) {
    for (chunk *each = pool->chunk; each; each = each->inner)
        for (size_t i = 0; i < each->capacity; i++)
            ebb_lifetime_write(&each->frames[i].lifetime, 0);
}

bool ebb_frames_any_open(const ebb_pool *pool) {
    ebb_frame_walk walk = ebb_frames_walk(pool);
    return !ebb_frames_at_root(&walk);
}

bool ebb_frames_is_within(const ebb_pool *pool, const ebb_internal_lifetime *lifetime,
                          uint64_t generation) {
    bool has_passed = false;
    for (ebb_frame_walk walk = ebb_frames_walk(pool); !ebb_frames_at_root(&walk);
         ebb_frames_step_out(&walk)) {
        has_passed |= &walk.frame->lifetime == lifetime;
        if (ebb_internal_lives(&walk.frame->lifetime, generation))
            return has_passed;
    }
    return false;
}

bool ebb_frames_is_open(const ebb_pool *pool, uint64_t generation) {
    return ebb_frames_is_within(pool, &pool->stack.top->lifetime, generation);
}
