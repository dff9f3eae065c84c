/* The plainest kernels that a user could write in place of fills, copies and additions. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("views.h");

EBB_KERNEL(plain_fill, (i, j, k), EBB_ARRAY(double, 3) out, double value) {
    ebb_at(out, i, j, k) = value;
}

EBB_KERNEL(plain_copy, (i, j, k), EBB_ARRAY(double, 3) out, const EBB_ARRAY(double, 3) a) {
    ebb_at(out, i, j, k) = ebb_at(a, i, j, k);
}

EBB_KERNEL(plain_add, (i, j, k), EBB_ARRAY(double, 3) out, const EBB_ARRAY(double, 3) a,
           const EBB_ARRAY(double, 3) b) {
    ebb_at(out, i, j, k) = ebb_at(a, i, j, k) + ebb_at(b, i, j, k);
}
