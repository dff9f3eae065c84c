/* Right for every device but Metal, where a pointer needs an address space. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/pointer.h");

static inline void set_to_one(float *value) {
    *value = 1;
}

EBB_KERNEL(with_bare_pointer, (i), EBB_ARRAY(float, 1) out) {
    float value;
    set_to_one(&value);
    ebb_at(out, i) = value;
}
