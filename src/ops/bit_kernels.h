#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/bit_kernels.h");

static inline uint64_t ones_in(uint64_t word) {
    word -= word >> 1 & 0x5555555555555555U;
    word = (word & 0x3333333333333333U) + (word >> 2 & 0x3333333333333333U);
    return ((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >> 56;
}

/* The last word may never have been written whole, so its unused bits are left out. */
EBB_REDUCTION(sum_bits, (k), uint64_t, EBB_SUM, const EBB_ARRAY(uint64_t, 1) words,
              uint64_t unused_bits) {
    return ones_in(ebb_at(words, k) & ~(k + 1 < words.dims[0] ? 0 : unused_bits));
}
