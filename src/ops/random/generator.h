/* What the library gives its kernels to draw from. It is one argument, since each takes time to
 * bind. */
#ifndef EBB_OPS_RANDOM_GENERATOR_H
#define EBB_OPS_RANDOM_GENERATOR_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/random/generator.h");

typedef struct {
    ebb_random_state key;
    int64_t low, high; /* For integers. */
} generator;

#endif
