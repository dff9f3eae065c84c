/* Monte Carlo: counts the random walks that never fall below their start. No random number is ever
 * stored. A walk draws as many as it needs, from a subkey of its own. */
#ifndef RANDOM_WALK_H
#define RANDOM_WALK_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("gallery/random_walk.h");

/* Philox makes four floats at once, so the number of steps is a multiple of 4. */
EBB_REDUCTION(survivors, (walk), int32_t, EBB_SUM, EBB_VALUE(ebb_random_state) key, int steps) {
    ebb_random_state own_key = ebb_random_subkey(key, walk);
    float height = 0;
    for (int block = 0; block < steps / 4; block++) {
        ebb_random_f32x4 moves = ebb_randn_f32x4(own_key, block);
        for (int k = 0; k < 4; k++) {
            height += moves.values[k];
            if (height < 0)
                return 0;
        }
    }
    return 1;
}

#endif
