/* What resizing an array shares with acquiring one. */
#ifndef EBB_POOL_ACQUIRE_H
#define EBB_POOL_ACQUIRE_H

#include "pool/pool.h"

typedef struct {
    ebb_dtype dtype;
    int rank;
    const int64_t *dims;
    ebb_internal_intent intent;
    bool is_for_user; /* The descriptor goes to the user, and not just its address. */
    const char *site;
    size_t bytes; /* Known once the dims have been checked. */

    /* NULL, unless the array's bytes have been taken from the chain already. */
    ebb_block *block;
    size_t offset;
} ebb_request;

/* The bytes of the chain that an array needs, and those that it takes if there is room. */

static inline size_t ebb_least_size(const ebb_stack *stack, size_t bytes) {
    return ebb_round_up(bytes, ebb_stack_stream(stack)->device->facts.alignment);
}

static inline size_t ebb_padded_size(const ebb_stack *stack, size_t bytes) {
    return ebb_stream_is_host(ebb_stack_stream(stack)) ? ebb_internal_footprint(bytes)
                                                       : ebb_least_size(stack, bytes);
}

/* As ebb_chain_take, but grows the pool if need be. When memory is short it takes only `least`. */
ebb_status ebb_pool_take(ebb_stack *stack, size_t size, size_t least, ebb_block **block,
                         size_t *offset);

/* Gives memory to an array that has been laid out. Call it between ebb_pool_enter and
 * ebb_pool_leave. A failure leaves the stack's height and peak as they were. */
ebb_status ebb_acquire_inside(ebb_scope scope, const ebb_request *asked, ebb_array *array);

#endif
