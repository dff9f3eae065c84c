#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/read_only.h");

EBB_DEFINE_STRUCT(signal_pair, const EBB_ARRAY(float, 1) source, EBB_ARRAY(float, 1) target);

EBB_KERNEL(relay, (i), EBB_STRUCT(signal_pair) pair) {
    ebb_at(pair.target, i) = ebb_at(pair.source, i);
}

EBB_REDUCTION(sum_of_pair, (i), float, EBB_SUM, const EBB_STRUCT(signal_pair) pair) {
    return ebb_at(pair.source, i) + ebb_at(pair.target, i);
}
