#ifndef TRAINING_KERNELS_H
#define TRAINING_KERNELS_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("training_kernels.h");

EBB_KERNEL(take_sines, (i), EBB_ARRAY(float, 1) y, const EBB_ARRAY(float, 1) x) {
    ebb_at(y, i) = sin(ebb_at(x, i));
}

#endif
