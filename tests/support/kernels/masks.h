/* Kernels that read bools in the ways that a compiler gets wrong for a byte above 1. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/masks.h");

EBB_DEFINE_STRUCT(image, EBB_ARRAY(bool, 1) mask);

EBB_KERNEL(read_mask, (i), EBB_ARRAY(float, 2) out, const EBB_ARRAY(bool, 1) mask,
           const EBB_STRUCT(image) picture) {
    ebb_at(out, i, 0) = (float)ebb_at(mask, i);
    ebb_at(out, i, 1) = !ebb_at(mask, i) ? 0 : 1;
    ebb_at(out, i, 2) = ebb_at(picture.mask, i) == true;
}

EBB_KERNEL(invert_mask, (i), EBB_ARRAY(bool, 1) out, const EBB_ARRAY(bool, 1) mask) {
    ebb_at(out, i) = !ebb_at(mask, i);
}

EBB_REDUCTION(count_mask, (i), int32_t, EBB_SUM, const EBB_ARRAY(bool, 1) mask) {
    return ebb_at(mask, i);
}
