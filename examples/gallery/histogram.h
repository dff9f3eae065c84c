/* Counts the values of bytes. Each group counts its part in shared memory, where atomics are cheap,
 * and then adds its counts to the result. */
#ifndef HISTOGRAM_H
#define HISTOGRAM_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("gallery/histogram.h");

#define BINS 256
#define BYTES_PER_GROUP 16384
#define BYTES_PER_TURN 8 /* Of one item, in one block. */

EBB_GROUP_KERNEL(histogram, (group), (BINS), EBB_ARRAY(int32_t, 1) totals,
                 const EBB_ARRAY(uint8_t, 1) bytes, EBB_SHARED(int32_t, BINS) counts) {
    const int64_t first = group * BYTES_PER_GROUP;
    const bool is_whole = first + BYTES_PER_GROUP <= bytes.dims[0];
    EBB_EACH_ITEM (bin) {
        ebb_at(counts, bin) = 0;
    }
    for (int64_t start = first; start < first + BYTES_PER_GROUP; start += BYTES_PER_TURN * BINS) {
        EBB_EACH_ITEM (item) {
            for (int64_t k = 0; k < BYTES_PER_TURN; k++) {
                int64_t at = start + k * BINS + item;
                if (is_whole || at < bytes.dims[0])
                    ebb_atomic_add(ebb_at(counts, ebb_at(bytes, at)), 1);
            }
        }
    }
    EBB_EACH_ITEM (bin) {
        ebb_atomic_add(ebb_at(totals, bin), ebb_at(counts, bin));
    }
}

#endif
