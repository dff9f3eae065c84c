#pragma once
#include <ebbpool/kernel.h>
EBB_KERNEL_FILE("kernels/helpers.h");

#ifndef SCALE
#define SCALE 1
#endif
EBB_KERNEL_SETTING(SCALE);

static inline float around(const EBB_ARRAY(float, 2) u, int64_t i, int64_t j) {
    return ebb_at(u, i - 1, j) + ebb_at(u, i + 1, j) + ebb_at(u, i, j - 1) + ebb_at(u, i, j + 1);
}
