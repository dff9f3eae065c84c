/* Acquiring, where the inline path cannot. */
#include "array/fill.h"
#include "base/error.h"
#include "device/lifetime.h"
#include "pool/chain.h"
#include "pool/idle.h"
#include "pool/ledger.h"
#include "pool/scope.h"
#include "pool/watch.h"

typedef struct {
    ebb_dtype dtype;
    int rank;
    const int64_t *dims;
    ebb_internal_intent intent;
    const char *site;
    size_t bytes; /* Known once the dims have been checked. */
} request;

/* What the inline path does for a warm CPU pool, with the device's alignment for its footprint. */
static inline bool bump_on_device(ebb_scope scope, ebb_dtype dtype, size_t bytes, size_t *offset) {
    ebb_pool *pool = scope.pool;
    if (bytes == 0 || !ebb_internal_is_top(scope) || !pool->device_ceiling)
        return false;
    const ebb_device *device = pool->stack.block->stream->device;
    uintptr_t start = pool->stack.top->cursor;
    uintptr_t end = start + ebb_round_up(bytes, device->facts.alignment);
    if (end >= pool->device_ceiling || ebb_internal_alignment(dtype) > device->facts.alignment ||
        device->fork_depth != ebb_fork_depth() || !ebb_is_supported(device, dtype))
        return false;
    pool->stack.top->cursor = end;
    *offset = start - pool->stack.block_start;
    return true;
}

static ebb_status take_pooled(ebb_pool *pool, size_t room, ebb_block **block, size_t *offset) {
    const ebb_stream *stream = ebb_pool_stream_of(pool);
    size_t least = ebb_round_up(room, stream->device->facts.alignment);
    size_t size = ebb_stream_is_host(stream) ? ebb_internal_footprint(room) : least;
    *block = ebb_chain_take(pool, size, offset);
    if (*block)
        return EBB_OK;
    EBB_TRY(ebb_make_room(pool, &size, least));
    *block = ebb_chain_take(pool, size, offset);
    return EBB_OK;
}

static ebb_status initialise(const ebb_array *array, ebb_internal_intent intent, bool poisons) {
    if (intent == EBB_INTERNAL_ZEROS || intent == EBB_INTERNAL_ONES)
        return ebb_array_fill_number(array, intent == EBB_INTERNAL_ONES);
    return poisons ? ebb_array_poison(array) : EBB_OK;
}

static ebb_status provide(ebb_pool *pool, const request *asked, ebb_mode mode, ebb_entry *entry,
                          ebb_array *array) {
    ebb_block *block = &pool->shared->nothing;
    size_t offset = 0;
    size_t alignment = ebb_internal_alignment(asked->dtype);
    size_t room = ebb_block_room_for(block, asked->bytes, alignment);
    if (room > 0)
        EBB_TRY(mode == EBB_MODE_OFF ? ebb_ledger_allocate(pool, entry, room, &block)
                                     : take_pooled(pool, room, &block, &offset));
    ebb_array_place(array, block, ebb_block_align(block, offset, alignment));
    bool poisons = mode == EBB_MODE_CHECK;
    if (room > 0 && mode != EBB_MODE_OFF && ebb_policy_watches(&pool->shared->policy))
        poisons &= !ebb_ledger_watch(pool, entry, array, asked->bytes, asked->site);
    return initialise(array, asked->intent, poisons);
}

static void tie(ebb_array *array, ebb_scope scope) {
    array->internal_lifetime = &scope.pool->stack.top->lifetime;
    array->internal_generation = scope.internal_generation;
}

static ebb_status acquire_alone(ebb_scope scope, const request *asked, ebb_array *array) {
    EBB_TRY(ebb_scope_check(scope));
    EBB_TRY(ebb_check_supported(ebb_pool_stream_of(scope.pool)->device, asked->dtype));
    if (asked->intent == EBB_INTERNAL_ONES) /* Refused for some types, so ask before growing. */
        EBB_TRY(ebb_element_from_double(asked->dtype, 1, &(ebb_element){{0}}));
    ebb_pool *pool = scope.pool;
    ebb_internal_frame *top = pool->stack.top;
    tie(array, scope);

    ebb_mode mode =
        top->lifetime.generation & EBB_LIFETIME_UNPOOLED ? EBB_MODE_OFF : pool->shared->policy.mode;
    ebb_entry *entry = NULL;
    if (mode != EBB_MODE_FAST || pool->shared->policy.is_sanitized)
        EBB_TRY(ebb_ledger_draft(pool, mode, asked->dtype, asked->site, &entry));
    size_t height = ebb_pool_height(pool);
    size_t peak = pool->peak;
    ebb_status status = provide(pool, asked, mode, entry, array);
    if (status == EBB_OK) {
        if (entry)
            ebb_ledger_add(pool, entry, array, asked->bytes);
        return EBB_OK;
    }
    if (entry)
        ebb_ledger_discard(pool, entry);

    pool->peak = peak;
    ebb_chain_give_back(pool, height);
    return status;
}

static ebb_status acquire_carefully(ebb_scope scope, const request *asked, ebb_array *array) {
    if (!scope.pool || !scope.pool->shared)
        return ebb_scope_check(scope) == EBB_ERROR_LIFETIME ? EBB_ERROR_LIFETIME
                                                            : EBB_ERROR_ARGUMENT;
    EBB_TRY(ebb_watch_enter(scope.pool->shared));
    ebb_status status = acquire_alone(scope, asked, array);
    ebb_watch_leave(scope.pool->shared);
    return status;
}

/* Inlined, so that the layout of ebb_new's one dim folds away. */
EBB_INTERNAL_INLINE ebb_status acquire(ebb_scope scope, request *asked, ebb_array *array) {
    size_t offset;
    EBB_TRY(ebb_array_lay_out(array, &asked->bytes, asked->dtype, asked->rank, asked->dims));
    if (asked->intent > EBB_INTERNAL_TRY ||
        !bump_on_device(scope, asked->dtype, asked->bytes, &offset))
        return acquire_carefully(scope, asked, array);
    ebb_array_place(array, scope.pool->stack.block, offset);
    tie(array, scope);
    return EBB_OK;
}

static void give_up(ebb_scope scope, const request *asked) {
    ebb_text what = ebb_shape_text(asked->dtype, asked->rank, asked->dims);
    if (asked->bytes > 0)
        ebb_text_append(&what, " (%s)", ebb_bytes_text(asked->bytes).chars);
    if (scope.pool && scope.pool->shared)
        ebb_text_append(&what, " on %s",
                        ebb_place_name(ebb_block_place(&scope.pool->shared->nothing)));
    ebb_prefix_error(asked->site, "cannot acquire %s", what.chars);
    if (asked->intent != EBB_INTERNAL_TRY)
        ebb_raise();
}

ebb_array ebb_internal_acquire_slowly(ebb_scope scope, ebb_dtype dtype, int rank,
                                      const int64_t *dims, ebb_internal_intent intent,
                                      const void *site) {
    request asked = {dtype, rank, dims, intent, site, 0};
    ebb_array array;
    if (acquire(scope, &asked, &array) == EBB_OK)
        return array;
    give_up(scope, &asked);
    return (ebb_array){0};
}

static bool has_addresses(ebb_scope scope) {
    return !scope.pool || !scope.pool->shared ||
           ebb_device_check_addresses(ebb_pool_stream_of(scope.pool)->device) == EBB_OK;
}

void *ebb_internal_new_slowly(ebb_scope scope, ebb_dtype dtype, size_t count,
                              ebb_internal_intent intent, const char *site) {
    int64_t dim = (int64_t)count; /* A huge count was most likely negative before it was cast. */
    bool addressable = has_addresses(scope);
    request asked = {dtype, 1, &dim, intent, site, 0};
    ebb_array array;
    if (addressable && acquire(scope, &asked, &array) == EBB_OK)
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
