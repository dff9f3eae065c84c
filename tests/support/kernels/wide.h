/* Kernels at the limit of Metal's buffer slots. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/wide.h");

EBB_DEFINE_STRUCT(five, EBB_ARRAY(int32_t, 0) a, EBB_ARRAY(int32_t, 0) b, EBB_ARRAY(int32_t, 0) c,
                  EBB_ARRAY(int32_t, 0) d, EBB_ARRAY(int32_t, 0) e);
EBB_DEFINE_STRUCT(thirty, EBB_STRUCT(five) a, EBB_STRUCT(five) b, EBB_STRUCT(five) c,
                  EBB_STRUCT(five) d, EBB_STRUCT(five) e, EBB_STRUCT(five) f);

EBB_KERNEL(thirty_arrays, (i), EBB_STRUCT(thirty) all) {
    ebb_at(all.a.a) += ebb_at(all.f.e) + (int32_t)i;
}

EBB_KERNEL(thirty_one_arrays, (i), EBB_STRUCT(thirty) all, EBB_ARRAY(int32_t, 0) last) {
    ebb_at(all.a.a) += ebb_at(last) + (int32_t)i;
}
