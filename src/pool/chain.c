#include "pool/chain.h"

#include "base/error.h"
#include "base/os.h"
#include "device/lifetime.h"
#include "pool/budget.h"
#include "pool/frames.h"

#include <assert.h>
#include <stdlib.h>

#define SMALLEST_BLOCK (64 * EBB_KIB)

struct ebb_link {
    ebb_block block;
    ebb_link *below;
    ebb_link *above;
    const ebb_internal_frame *entered_by; /* It is left when that scope closes. */
    size_t start; /* The height of the block's first byte, while the block is entered. */
    size_t reach; /* The greatest height since it was entered. */
    size_t load;  /* The most bytes, in this window, that lay in it and the blocks above. */
    bool oversized;
    bool condemned;
};

static size_t capacity(const ebb_link *link) {
    return ebb_larger(link->block.size, link->block.reserved);
}

static bool fits(const ebb_pool *pool, const ebb_link *link, size_t offset, size_t size) {
    if (!link || (link->condemned && offset == 0 && !pool->shared->frozen))
        return false;
    return offset + size <= capacity(link);
}

/* The first block stays entered even when it is empty, so that the inline path can use it. */
static ebb_link *first_idle(const ebb_pool *pool) {
    ebb_link *link = pool->link;
    return link && ebb_pool_height(pool) > link->start ? link->above : link;
}

static void reach(ebb_link *link, size_t height) {
    link->reach = ebb_larger(link->reach, height);
    link->load = ebb_larger(link->load, link->reach - link->start);
}

void ebb_chain_publish(ebb_pool *pool) {
    ebb_link *link = pool->link;
    pool->stack.ceiling = pool->device_ceiling = 0;
    if (!link || link->condemned || pool->shared->policy.mode != EBB_MODE_FAST ||
        pool->unpooled_bytes > 0 || pool->shared->policy.is_sanitized)
        return;
    /* Stopping at the heights reached so far brings each new one here, where it is recorded. */
    size_t recorded = ebb_smaller(link->reach, pool->peak);
    uintptr_t *ceiling =
        ebb_stream_is_host(link->block.stream) ? &pool->stack.ceiling : &pool->device_ceiling;
    *ceiling = pool->origin + ebb_smaller(recorded, link->start + link->block.size) + 1;
    pool->stack.block = &link->block;
    pool->stack.block_start = pool->origin + link->start;
}

/* Cursors are addresses in a link's block, where the host has any. Each frame's cursor is as seen
 * from the link that was current when it was last the top. */
static void set_link(ebb_pool *pool, ebb_link *link) {
    pool->link = link;
    pool->origin = link ? (uintptr_t)link->block.host - link->start : 0;
}

/* Only while the stack is empty, which is when all cursors are the same. */
static void set_first_link(ebb_pool *pool, ebb_link *link) {
    set_link(pool, link);
    ebb_frames_set_cursors(pool, pool->origin);
}

/* Rounds a size up to what the back end deals in. */
static size_t whole_units(const ebb_pool *pool, size_t size) {
    const ebb_device *device = ebb_pool_stream_of(pool)->device;
    return ebb_round_up(size,
                        device->backend->reserve ? ebb_os_page_size() : device->facts.alignment);
}

/* Committing is cheap, so the steps are small: doubling up to one huge page, and 3% from there.
 * The slack of one huge page is spent on the first stack, so a twin has none until it is large. */
static size_t size_in_place(const ebb_pool *pool, size_t need) {
    size_t size = ebb_larger(need + need / 32, SMALLEST_BLOCK);
    if (pool == pool->shared->stacks[1] && need < 64 * EBB_HUGE_PAGE)
        return whole_units(pool, size);
    return size > EBB_HUGE_PAGE
               ? ebb_round_up(size, EBB_HUGE_PAGE)
               : whole_units(pool, ebb_larger(size, ebb_smaller(2 * need, EBB_HUGE_PAGE)));
}

/* A new block has room for a few small arrays more, and grows with the pool. If it replaces one
 * that was only a little too small, demand is creeping up, and it has room for that to go on. */
static size_t size_of_block(const ebb_pool *pool, size_t need, const ebb_link *replaced) {
    const ebb_device *device = ebb_pool_stream_of(pool)->device;
    if (device->backend->reserve && !ebb_os_limits_address_space())
        return size_in_place(pool, need);
    size_t size = need + ebb_smaller(need / 16, EBB_MIB);
    size = ebb_larger(size, ebb_smaller(ebb_pool_height(pool) / 8, 64 * EBB_MIB));
    if (pool->shared->limit != EBB_NO_LIMIT && need >= EBB_MIB)
        size = need; /* Slack beside a live array cannot be given back when the limit is near. */
    if (replaced)
        size = ebb_larger(size, replaced->load);
    if (replaced && need / 2 < replaced->block.size)
        size = ebb_larger(size, need + need / 4);
    return whole_units(pool, ebb_larger(size, SMALLEST_BLOCK));
}

/* Makes a block as large as is wanted, or as the limit allows, but at least as large as needed. */
static ebb_status grow(ebb_pool *pool, ebb_block *block, size_t need, size_t wanted) {
    need = whole_units(pool, need);
    size_t old_size = block->size;
    EBB_TRY(ebb_budget_check(pool->shared, need - old_size));
    size_t most = block->reserved ? block->reserved : ebb_block_max_size(block);
    most = ebb_smaller(most, old_size + ebb_budget_room(pool->shared));
    most = ebb_round_down(most, whole_units(pool, 1));
    EBB_TRY(ebb_block_resize(block, ebb_larger(need, ebb_smaller(wanted, most))));
    ebb_budget_count(pool->shared, old_size, block->size);
    return EBB_OK;
}

static void unlink_last(ebb_pool *pool, ebb_link *last) {
    if (last->below)
        last->below->above = NULL;
    if (pool->link == last)
        set_first_link(pool, NULL);
    free(last);
    ebb_chain_publish(pool);
}

static ebb_link *last_link(ebb_link *link) {
    while (link && link->above)
        link = link->above;
    return link;
}

/* Releases an idle block and all above it. */
static ebb_status release_from(ebb_pool *pool, ebb_link *first) {
    if (!first)
        return EBB_OK;
    EBB_TRY(ebb_block_prepare_release(first->block.stream));
    const ebb_link *kept = first->below;
    for (ebb_link *last = last_link(first), *below; last != kept; last = below) {
        size_t size = last->block.size;
        below = last->below;
        EBB_TRY(ebb_block_release(&last->block));
        ebb_budget_count(pool->shared, size, 0);
        unlink_last(pool, last);
    }
    return EBB_OK;
}

static ebb_status replace_idle(ebb_pool *pool, size_t need, ebb_growth growth) {
    ebb_link *idle = first_idle(pool);
    size_t wanted = growth == EBB_GROW_AHEAD ? size_of_block(pool, need, idle) : need;
    size_t load = idle ? idle->load : 0;
    EBB_TRY(ebb_budget_check_thawed(pool->shared));
    EBB_TRY(release_from(pool, idle));
    ebb_link *link = malloc(sizeof *link);
    if (!link)
        return ebb_fail_host_memory();
    *link = (ebb_link){.block = pool->shared->nothing, .below = pool->link, .load = load};
    ebb_status status = grow(pool, &link->block, need, wanted);
    if (status != EBB_OK)
        free(link);
    else if (pool->link)
        pool->link->above = link;
    else
        set_first_link(pool, link);
    return status;
}

/* The link that the next bytes would go to, and their offset in it. NULL if it needs a new one. */
static ebb_link *destination(const ebb_pool *pool, size_t size, size_t *offset) {
    ebb_link *link = pool->link;
    assert(link ? ebb_pool_height(pool) - link->start <= link->block.size
                : ebb_pool_height(pool) == 0);
    *offset = link ? ebb_pool_height(pool) - link->start : 0;
    if (fits(pool, link, *offset, size))
        return link;
    *offset = 0;
    link = first_idle(pool);
    return fits(pool, link, 0, size) ? link : NULL;
}

ebb_status ebb_chain_prepare(ebb_pool *pool, size_t size, ebb_growth growth) {
    size_t offset;
    ebb_link *link = destination(pool, size, &offset);
    size_t need = offset + size;
    if (!link) {
        EBB_TRY(replace_idle(pool, size, growth));
        link = first_idle(pool);
    }
    link->load = ebb_larger(link->load, need); /* So that reserved memory does not pass for idle. */
    if (need <= link->block.size)
        return EBB_OK;
    return grow(pool, &link->block, need,
                growth == EBB_GROW_AHEAD ? size_in_place(pool, need) : need);
}

ebb_block *ebb_chain_take(ebb_pool *pool, size_t size, size_t *offset) {
    ebb_internal_frame *top = pool->stack.top;
    ebb_link *link = destination(pool, size, offset);
    if (!link || *offset + size > link->block.size)
        return NULL;
    if (link != pool->link) {
        link->start = link->reach = ebb_pool_height(pool);
        link->entered_by = top;
        set_link(pool, link);
        top->cursor = pool->origin + link->start;
        ebb_lifetime_flag(&top->lifetime, EBB_LIFETIME_WATCHED);
    }
    top->cursor += size;
    reach(link, ebb_pool_height(pool));
    ebb_pool_note_peak(pool);
    ebb_chain_publish(pool);
    return &link->block;
}

static void leave_link(ebb_pool *pool) {
    reach(pool->link->below, pool->link->reach);
    set_link(pool, pool->link->below);
}

void ebb_chain_give_back(ebb_pool *pool, size_t height) {
    if (pool->link && pool->link->below && pool->link->start == height)
        leave_link(pool);
    pool->stack.top->cursor = pool->origin + height;
    ebb_chain_publish(pool);
}

void ebb_chain_close_scope(ebb_pool *pool) {
    while (pool->link && pool->link->entered_by == pool->stack.top)
        leave_link(pool);
}

/* The frames are walked outwards, each in the link that its cursor is seen from. */
const ebb_internal_lifetime *ebb_chain_owner(const ebb_pool *pool, const void *pointer) {
    size_t height = 0;
    size_t end = ebb_pool_height(pool);
    const ebb_link *holder = pool->link;
    for (; holder; end = holder->start, holder = holder->below) {
        size_t offset = (uintptr_t)pointer - ebb_block_start(&holder->block);
        height = holder->start + offset;
        if (offset < end - holder->start)
            break;
    }
    const ebb_link *link = pool->link;
    for (ebb_frame_walk walk = ebb_frames_walk(pool); holder && !ebb_frames_at_root(&walk);) {
        const ebb_internal_frame *inner = walk.frame;
        while (link->entered_by == inner)
            link = link->below;
        ebb_frames_step_out(&walk);
        if (walk.frame->cursor - (uintptr_t)link->block.host + link->start <= height)
            return &inner->lifetime;
    }
    return NULL;
}

static ebb_status shrink(ebb_pool *pool, ebb_link *link, size_t size) {
    size_t old_size = link->block.size;
    if (!link->block.reserved || size >= old_size)
        return EBB_OK;
    EBB_TRY(ebb_block_resize(&link->block, size));
    ebb_budget_count(pool->shared, old_size, size);
    ebb_chain_publish(pool);
    return EBB_OK;
}

static ebb_link *first_link(const ebb_pool *pool) {
    ebb_link *link = pool->link;
    while (link && link->below)
        link = link->below;
    return link;
}

void ebb_chain_forget(ebb_pool *pool) {
    bool entered = true;
    for (ebb_link *link = first_link(pool); link; link = link->above) {
        link->reach = link->load = 0;
        if (entered)
            reach(link, ebb_pool_height(pool));
        entered &= link != pool->link;
    }
    ebb_chain_publish(pool);
}

ebb_status ebb_chain_trim(ebb_pool *pool) {
    EBB_TRY(release_from(pool, first_idle(pool)));
    size_t end = ebb_pool_height(pool);
    for (ebb_link *link = pool->link; link; end = link->start, link = link->below)
        EBB_TRY(shrink(pool, link, whole_units(pool, end - link->start)));
    ebb_chain_forget(pool);
    return EBB_OK;
}

static bool is_oversized(const ebb_link *link) {
    return link->load == 0 || link->block.size / 2 > ebb_larger(link->load, SMALLEST_BLOCK);
}

void ebb_chain_end_window(ebb_pool *pool) {
    for (ebb_link *link = pool->link; link && link->below; link = link->below)
        reach(link->below, link->reach);
    for (ebb_link *link = first_link(pool); link; link = link->above) {
        shrink(pool, link, size_in_place(pool, link->load));
        link->oversized = is_oversized(link);
    }
    ebb_chain_forget(pool);
}

ebb_status ebb_chain_shed(ebb_pool *pool) {
    ebb_link *link = first_idle(pool);
    while (link && !(link->oversized && is_oversized(link)))
        link = link->above;
    return release_from(pool, link);
}

void ebb_chain_condemn(ebb_pool *pool) {
    for (ebb_link *link = pool->link; link; link = link->below)
        link->condemned = is_oversized(link);
    ebb_chain_publish(pool);
}

void ebb_chain_abandon(ebb_pool *pool) {
    while (pool->link)
        unlink_last(pool, last_link(pool->link));
}
