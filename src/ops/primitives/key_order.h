/* Sorts see a key as an unsigned integer of its size. Device compilers read this file. */
#ifndef EBB_OPS_PRIMITIVES_KEY_ORDER_H
#define EBB_OPS_PRIMITIVES_KEY_ORDER_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/primitives/key_order.h");

typedef struct {
    uint64_t sign;     /* The top bit, or 0 for unsigned keys. */
    uint64_t infinity; /* Its bits, or 0 for integers. */
} ebb_key_order;

/* An integer that compares as the key does. All NaNs give the greatest, and both zeros one. */
static inline uint64_t ebb_rank_of_key(uint64_t key, ebb_key_order order) {
    const uint64_t magnitude = key & (order.sign - 1);
    if (order.infinity == 0)
        return key ^ order.sign;
    if (magnitude > order.infinity)
        return order.sign | (order.sign - 1);
    return key & order.sign ? order.sign - magnitude : order.sign + magnitude;
}

#endif
