#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("suites/loops/hidden.h");

EBB_KERNEL(number_by_macro, (i, j), EBB_ARRAY(float, 2) out) {
    ebb_at(out, i, j) = NUMBER_OF_POINT;
}

EBB_KERNEL(add_by_macro, (i, j), EBB_ARRAY(float, 2) out) {
    ebb_at(out, i, j) += M_NUMBER;
}

EBB_KERNEL(guarded_root, (i), EBB_ARRAY(float, 1) out, const EBB_ARRAY(float, 1) x) {
    ebb_at(out, i) = ebb_at(x, i) >= 0 ? sqrt(ebb_at(x, i)) : 0;
}

EBB_KERNEL(bare_root, (i), EBB_ARRAY(float, 1) out, const EBB_ARRAY(float, 1) x) {
    ebb_at(out, i) = sqrt(ebb_at(x, i));
}
