/* Kernels for a device without f64. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/floats.h");

EBB_KERNEL(tell_f64, (i), EBB_ARRAY(float, 1) out) {
    ebb_at(out, i) = EBB_HAS_F64;
}

#if EBB_HAS_F64
EBB_KERNEL(narrow_down, (i), EBB_ARRAY(float, 1) out, double value) {
    ebb_at(out, i) = (float)value;
}
#endif
