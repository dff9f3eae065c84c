/* The acquires that the inline path turns away: those on a device, in another mode than fast, with
 * a fill, above the ceiling, or in error. */
#include "pool/acquire.h"

#include "array/fill.h"
#include "base/error.h"
#include "base/sparse.h"
#include "device/lifetime.h"
#include "pool/chain.h"
#include "pool/claim.h"
#include "pool/entries.h"
#include "pool/growth.h"
#include "pool/handle.h"
#include "pool/leases.h"
#include "pool/scope.h"

/* src/ops/fill.c replaces this in any program that links it. One that only uses scopes links no
 * kernels, and leaves its zeros and ones to the driver. */
__attribute__((weak)) ebb_status ebb_fill_new_array(const ebb_array *array, double value) {
    return ebb_array_fill_number(array, value);
}

static void write_zeros(char *start, size_t size, void *block) {
    ebb_array bytes = ebb_bytes_in(block, (size_t)(start - ((ebb_block *)block)->host), size);
    ebb_fill_new_array(&bytes, 0); /* It cannot fail on the CPU. */
}

static void note_sparse_zeros(ebb_stack *stack, uintptr_t start, size_t size) {
    ebb_address_range *all = &stack->sparse_zeros;
    all->start = all->end ? ebb_smaller(all->start, start) : start;
    all->end = ebb_larger(all->end, start + size);
}

/* Where glibc's calloc would map afresh, programs expect sparse zeros to be cheap. But that takes
 * system calls, and page faults later, so a frozen pool does it only for vast ones. */
static inline ebb_status fill(ebb_stack *stack, const ebb_array *array, const ebb_request *asked) {
    const bool is_ones = asked->intent == EBB_INTERNAL_ONES, is_vast = asked->bytes >= EBB_VAST;
    if (asked->bytes < EBB_LEAST_MAPPED_ALONE || is_ones || !array->internal_block->span ||
        (!is_vast && ebb_stack_core(stack)->is_frozen))
        return ebb_fill_new_array(array, is_ones);
    if (!is_vast)
        note_sparse_zeros(stack, (uintptr_t)array->data, asked->bytes);
    ebb_sparse_clear_resident(array->data, asked->bytes, write_zeros, array->internal_block);
    return EBB_OK;
}

/* For a warm pool on a device, this does what the inline path does on the CPU. False if the request
 * needs the long way. */
static inline bool bump_on_device(ebb_scope scope, ebb_dtype dtype, size_t bytes, size_t *offset) {
    ebb_stack *stack = scope.pool;
    if (bytes == 0 || !ebb_internal_is_top(scope) || !stack->device_ceiling)
        return false;
    const ebb_device *device = stack->inlined.block->stream->device;
    uintptr_t start = stack->inlined.top->cursor;
    uintptr_t end = start + ebb_round_up(bytes, device->facts.alignment);
    if (end >= stack->device_ceiling || ebb_internal_alignment(dtype) > device->facts.alignment ||
        device->fork_depth != ebb_fork_depth() || !ebb_is_supported(device, dtype) ||
        ebb_graphs_may_hold(stack->inlined.block))
        return false;
    stack->inlined.top->cursor = end;
    *offset = start - stack->inlined.block_start;
    return true;
}

ebb_status ebb_pool_take(ebb_stack *stack, size_t size, size_t least, ebb_block **block,
                         size_t *offset) {
    ebb_chain_look_for_capture(stack);
    while (!(*block = ebb_chain_take(stack, size, offset)))
        EBB_TRY(ebb_pool_grow(stack, &size, least));
    return EBB_OK;
}

/* A vast array that makes the pool grow is no repeat, so nothing shows that the program will write
 * all the pages that earlier arrays left under it. */
static ebb_status take_for_new_array(ebb_stack *stack, size_t room, ebb_block **block,
                                     size_t *offset) {
    const ebb_core *core = ebb_stack_core(stack);
    const size_t held_before = core->budget.held_bytes;
    EBB_TRY(ebb_pool_take(stack, ebb_padded_size(stack, room), ebb_least_size(stack, room), block,
                          offset));
    if (room >= EBB_VAST && core->budget.held_bytes > held_before &&
        ebb_core_has_arrays_in_pages(core))
        ebb_pages_drop_within((*block)->host + *offset, room);
    return EBB_OK;
}

/* Points the array at memory: none if it is empty, its entry's own block in mode off, and else the
 * top of the stack. The entry is NULL if the array needs no record. */
static ebb_status place(ebb_stack *stack, const ebb_request *asked, ebb_entry *entry,
                        ebb_array *array) {
    ebb_block *block = ebb_stack_empty_block(stack);
    size_t offset = 0;
    size_t alignment = ebb_internal_alignment(asked->dtype);
    size_t room = ebb_block_room_for(block, asked->bytes, alignment);
    if (asked->block) {
        block = asked->block;
        offset = asked->offset;
    } else if (room > 0 && entry && entry->record.mode == EBB_MODE_OFF) {
        block = &entry->own_block;
        EBB_TRY(ebb_pool_allocate_unpooled(stack, block, room));
    } else if (room > 0) {
        EBB_TRY(take_for_new_array(stack, room, &block, &offset));
    }
    ebb_array_place(array, block, ebb_block_align(block, offset, alignment));
    if (entry && stack->link)
        entry->start = stack->link->start + array->internal_offset;
    return EBB_OK;
}

static ebb_status place_and_fill(ebb_stack *stack, const ebb_request *asked, ebb_entry *entry,
                                 ebb_array *array) {
    EBB_TRY(place(stack, asked, entry, array));
    if (entry)
        ebb_record_attach(&entry->record, ebb_stack_core(stack), &stack->state->on_stream, array,
                          asked->bytes, asked->site);
    if (asked->intent == EBB_INTERNAL_ZEROS || asked->intent == EBB_INTERNAL_ONES)
        return fill(stack, array, asked);
    return entry && ebb_record_lacks_poison(&entry->record) ? ebb_array_poison(array) : EBB_OK;
}

static void tie_to_scope(ebb_array *array, ebb_scope scope) {
    array->internal_lifetime = &scope.pool->inlined.top->lifetime;
    array->internal_generation = scope.internal_generation;
}

/* A scope in a file that was built with EBB_NO_POOLING is in mode off, whatever its pool's mode. */
static ebb_mode mode_of_innermost(const ebb_stack *stack) {
    bool is_unpooled = stack->inlined.top->lifetime.generation & EBB_LIFETIME_UNPOOLED;
    return is_unpooled ? EBB_MODE_OFF : ebb_stack_core(stack)->policy.mode;
}

ebb_status ebb_acquire_inside(ebb_scope scope, const ebb_request *asked, ebb_array *array) {
    EBB_TRY(ebb_scope_check(scope));
    ebb_stack *stack = scope.pool;
    EBB_TRY(ebb_check_supported(ebb_stack_stream(stack)->device, asked->dtype));
    if (asked->intent == EBB_INTERNAL_ONES) /* Some types have no 1, so ask before growing. */
        EBB_TRY(ebb_element_from_double(asked->dtype, 1, &(ebb_element){{0}}));
    tie_to_scope(array, scope);

    const bool needs_lease = asked->is_for_user && ebb_innermost_needs_leases(stack);
    if (needs_lease)
        EBB_TRY(ebb_leases_reserve(stack));
    ebb_mode mode = mode_of_innermost(stack);
    ebb_entry *entry = NULL;
    if (ebb_needs_records(&ebb_stack_core(stack)->policy, mode))
        EBB_TRY(ebb_entries_draft(stack, mode, asked->dtype, asked->site, &entry));
    size_t height = ebb_stack_height(stack);
    size_t peak = stack->peak;
    ebb_status status = place_and_fill(stack, asked, entry, array);
    if (status == EBB_OK) {
        if (entry)
            ebb_entries_add(stack, entry);
        if (needs_lease)
            ebb_leases_grant(stack, array);
        return EBB_OK;
    }
    if (entry)
        ebb_entries_discard(stack, entry);
    stack->peak = peak;
    ebb_chain_lower(stack, height);
    return status;
}

/* The descriptor of pinned or managed memory shows its address. */
static inline ebb_status give_data(const ebb_array *array) {
    return array->data ? ebb_array_give_address(array) : EBB_OK;
}

/* For a new array that has been filled, if it had to be. */
static inline void lend(const ebb_stack *stack, const ebb_request *asked, const ebb_array *array) {
    if (ebb_holder_may_lend(&stack->holder, asked->bytes) && asked->intent != EBB_INTERNAL_ONES &&
        array->internal_block->span > 0)
        ebb_lend(array->data, asked->bytes);
}

static ebb_status acquire_the_long_way(ebb_scope scope, const ebb_request *asked,
                                       ebb_array *array) {
    if (!scope.pool || !scope.pool->state) /* Spelt out, so that analysers see that it fails. */
        return ebb_scope_check(scope) == EBB_ERROR_LIFETIME ? EBB_ERROR_LIFETIME
                                                            : EBB_ERROR_ARGUMENT;
    EBB_TRY(ebb_pool_enter(scope.pool->state));
    ebb_status status = ebb_acquire_inside(scope, asked, array);
    ebb_pool_leave(scope.pool->state);
    EBB_TRY(status);
    lend(scope.pool, asked, array);
    return give_data(array);
}

/* For a warm pool on the CPU, this does what the inline path does, even beyond the claim. It then
 * fills, which cannot fail there. False if the request needs the long way. */
static inline bool bump_on_cpu(ebb_scope scope, const ebb_request *asked, ebb_array *array) {
    const bool fills = asked->intent > EBB_INTERNAL_TRY;
    uintptr_t start;
    if (asked->bytes == 0 || (fills && ebb_dtype_kind(asked->dtype) == EBB_INTERNAL_OPAQUE) ||
        ebb_internal_alignment(asked->dtype) > EBB_INTERNAL_CPU_ALIGNMENT)
        return false;
    while (!ebb_internal_bump(scope, asked->bytes, &start))
        if (!ebb_internal_is_top(scope) ||
            !ebb_claim_raise(scope.pool, ebb_internal_footprint(asked->bytes)))
            return false;
    const ebb_internal_stack *stack = &scope.pool->inlined;
    ebb_array_place(array, stack->block, start - stack->block_start);
    tie_to_scope(array, scope);
    if (fills)
        fill(scope.pool, array, asked);
    lend(scope.pool, asked, array);
    return true;
}

/* Always inlined, so that for ebb_new, whose rank is 1, the loop over the dims folds away. */
EBB_INTERNAL_INLINE ebb_status acquire(ebb_scope scope, ebb_request *asked, ebb_array *array) {
    size_t offset;
    EBB_TRY(ebb_array_lay_out(array, &asked->bytes, asked->dtype, asked->rank, asked->dims));
    if (asked->intent > EBB_INTERNAL_TRY ||
        !bump_on_device(scope, asked->dtype, asked->bytes, &offset))
        return bump_on_cpu(scope, asked, array) ? EBB_OK
                                                : acquire_the_long_way(scope, asked, array);
    ebb_array_place(array, scope.pool->inlined.block, offset);
    tie_to_scope(array, scope);
    return give_data(array);
}

static void give_up(ebb_scope scope, const ebb_request *asked) {
    ebb_text what = ebb_shape_text(asked->dtype, asked->rank, asked->dims);
    if (asked->bytes > 0)
        ebb_text_append(&what, " (%s)", ebb_bytes_text(asked->bytes).chars);
    if (scope.pool && scope.pool->state)
        ebb_text_append(&what, " on %s",
                        ebb_place_name(ebb_block_place(ebb_stack_empty_block(scope.pool))));
    ebb_prefix_error(asked->site, "cannot acquire %s", what.chars);
    if (asked->intent != EBB_INTERNAL_TRY)
        ebb_raise();
}

ebb_array ebb_internal_acquire_slowly(ebb_scope scope, ebb_dtype dtype, int rank,
                                      const int64_t *dims, ebb_internal_intent intent,
                                      const void *site) {
    ebb_request asked = {dtype, rank, dims, intent, .is_for_user = true, .site = site};
    ebb_array array;
    if (acquire(scope, &asked, &array) == EBB_OK)
        return array;
    give_up(scope, &asked);
    return (ebb_array){0};
}

static bool has_addresses(ebb_scope scope) {
    return !scope.pool || !scope.pool->state ||
           ebb_device_check_addresses(ebb_stack_stream(scope.pool)->device) == EBB_OK;
}

void *ebb_internal_new_slowly(ebb_scope scope, ebb_dtype dtype, size_t count,
                              ebb_internal_intent intent, const char *site) {
    int64_t dim = (int64_t)count; /* A huge count was most likely negative before it was cast. */
    bool addressable = has_addresses(scope);
    ebb_request asked = {dtype, 1, &dim, intent, .site = site};
    ebb_array array;
    if (addressable && acquire(scope, &asked, &array) == EBB_OK &&
        ebb_array_give_address(&array) == EBB_OK)
        return ebb_block_address(array.internal_block, array.internal_offset);
    give_up(scope, &asked);
    return NULL;
}

ebb_array ebb_internal_similar(ebb_scope scope, ebb_array model, const char *site) {
    if (ebb_array_check(&model) == EBB_OK)
        return ebb_internal_acquire(scope, model.dtype, model.rank, model.dims, EBB_INTERNAL_MUST,
                                    site);
    ebb_prefix_error(site, "cannot acquire an array similar to %s", ebb_array_text(&model).chars);
    ebb_raise();
    return (ebb_array){0};
}

/* The parentheses keep the macros of the same names away. */

void *(ebb_new_of)(ebb_scope scope, ebb_dtype dtype, size_t count) {
    return ebb_internal_new(scope, dtype, count, EBB_INTERNAL_MUST, NULL);
}

void *(ebb_try_new_of)(ebb_scope scope, ebb_dtype dtype, size_t count) {
    return ebb_internal_new(scope, dtype, count, EBB_INTERNAL_TRY, NULL);
}

ebb_array(ebb_acquire_nd)(ebb_scope scope, ebb_dtype dtype, int rank, const int64_t *dims) {
    return ebb_internal_acquire(scope, dtype, rank, dims, EBB_INTERNAL_MUST, NULL);
}

ebb_array(ebb_try_acquire_nd)(ebb_scope scope, ebb_dtype dtype, int rank, const int64_t *dims) {
    return ebb_internal_acquire(scope, dtype, rank, dims, EBB_INTERNAL_TRY, NULL);
}

ebb_array(ebb_zeros_nd)(ebb_scope scope, ebb_dtype dtype, int rank, const int64_t *dims) {
    return ebb_internal_acquire(scope, dtype, rank, dims, EBB_INTERNAL_ZEROS, NULL);
}

ebb_array(ebb_ones_nd)(ebb_scope scope, ebb_dtype dtype, int rank, const int64_t *dims) {
    return ebb_internal_acquire(scope, dtype, rank, dims, EBB_INTERNAL_ONES, NULL);
}

ebb_array(ebb_similar)(ebb_scope scope, ebb_array model) {
    return ebb_internal_similar(scope, model, NULL);
}
