/* A device's compaction. It packs the mask into words, so that it scans only one count for each. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/primitives/compact_kernels.h");

#include "ops/fault_kernels.h"
#include "ops/primitives/plane_kernels.h"

#define WORD_BITS 32

static inline int64_t trues_in(uint32_t word) {
    word -= word >> 1 & 0x55555555U;
    word = (word & 0x33333333U) + (word >> 2 & 0x33333333U);
    return ((word + (word >> 4)) & 0x0f0f0f0fU) * 0x01010101U >> 24;
}

EBB_KERNEL(pack_mask, (number), EBB_ARRAY(uint32_t, 2) words, EBB_ARRAY(int64_t, 2) counts,
           const EBB_ARRAY(uint8_t, 1) mask) {
    uint32_t word = 0;
    for (int bit = 0; bit < WORD_BITS && number * WORD_BITS + bit < mask.dims[0]; bit++)
        word |= (uint32_t)(ebb_at(mask, number * WORD_BITS + bit) != 0) << bit;
    ebb_at(words, 0, number) = word;
    ebb_at(counts, 0, number) = trues_in(word);
}

/* `starts` has the trues before each word. The last word is beyond the mask. */
EBB_KERNEL(store_count, (only), EBB_ARRAY(int64_t, 0) count, const EBB_ARRAY(int64_t, 2) starts,
           int64_t room, EBB_ARRAY(uint32_t, 1) faults) {
    const int64_t trues = ebb_at(starts, only, starts.dims[1] - 1);
    ebb_at(count) = trues;
    if (trues > room)
        ebb_report_fault(faults, EBB_FAULT_IN_COMPACT, 0, trues, room);
}

#define COMPACT(T)                                                                           \
    EBB_KERNEL(compact_##T, (outer, inner), EBB_ARRAY(T, 2) out, const EBB_ARRAY(T, 2) x,    \
               const EBB_ARRAY(uint32_t, 2) words, const EBB_ARRAY(int64_t, 2) starts) {     \
        const int64_t line = LINE_OF(x, outer, inner), i = POSITION_OF(x, outer, inner);     \
        const uint32_t word = ebb_at(words, 0, i / WORD_BITS), bit = 1U << i % WORD_BITS;    \
        const int64_t place = ebb_at(starts, 0, i / WORD_BITS) + trues_in(word & (bit - 1)); \
        if ((word & bit) && place < out.dims[1])                                             \
            ebb_at(out, line, place) = ebb_at(x, line, i);                                   \
    }

EACH_WORD(COMPACT)
