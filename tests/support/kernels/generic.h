/* Included once for each type, which its includer names. */
EBB_KERNEL_FILE("kernels/generic.h");

EBB_KERNEL(SQUARE, (i), EBB_ARRAY(NUMBER, 1) x) {
    ebb_at(x, i) *= ebb_at(x, i);
}

#undef SQUARE
#undef NUMBER
