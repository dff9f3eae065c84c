#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/kernels/bits.h");

EBB_KERNEL(change_bits, (i), EBB_ARRAY(uint64_t, 1) words, uint64_t cleared, uint64_t set) {
    ebb_at(words, i) = (ebb_at(words, i) & ~cleared) | set;
}
