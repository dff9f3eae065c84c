/* A header that kernel files include. */
#pragma once

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/shared.h");

#include "shared.h"

EBB_CONSTANT int32_t primes[] = {2, 3, 5, 7};

/* Names that some device takes for itself. */
typedef struct {
    int32_t local;
    int32_t half;
} pair;

static inline int32_t dot(pair global, pair kernel) {
    return global.local * kernel.local + global.half * kernel.half;
}

static inline int32_t min(int32_t a, int32_t b) {
    return a < b ? a : b;
}
