/* What <ebbpool/random.h> and <ebbpool/philox.h> share. Both include this header. */
#ifndef EBBPOOL_RANDOM_STATE_H
#define EBBPOOL_RANDOM_STATE_H

#ifndef EBB_ON_DEVICE
#include <stdint.h>
#endif

typedef struct ebb_random_state {
    uint64_t seed;     /**< Philox's key. */
    uint64_t sequence; /**< The counter's high half: each value gives an independent sequence. */
    uint64_t position; /**< Its low half, which each block of 128 bits moves on by 1. */
} ebb_random_state;

#endif
