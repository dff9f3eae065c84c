/* The CPU's stable radix sort of unsigned keys. */
#ifndef EBB_OPS_PRIMITIVES_RADIX_H
#define EBB_OPS_PRIMITIVES_RADIX_H

#include "ops/primitives/radix_loops.h"

#include <string.h>

typedef struct {
    const ebb_radix_loops *loops;
    size_t key_size, value_size;
    bool may_use_threads;
} ebb_sorter;

/* `spare` has room for as many records. */
void ebb_radix_sort(const ebb_sorter *sorter, ebb_records records, ebb_records spare, size_t count);

static inline ebb_records ebb_records_from(const ebb_sorter *sorter, ebb_records all,
                                           size_t first) {
    return (ebb_records){all.keys + first * sorter->key_size,
                         all.values + first * sorter->value_size};
}

/* The two may overlap. */
static inline void ebb_move_records(const ebb_sorter *sorter, ebb_records to, ebb_records from,
                                    size_t count) {
    memmove(to.keys, from.keys, count * sorter->key_size);
    if (sorter->value_size > 0)
        memmove(to.values, from.values, count * sorter->value_size);
}

static inline uint64_t ebb_key_at(const ebb_sorter *sorter, ebb_records records, size_t position) {
    switch (sorter->key_size) {
    case 1:
        return ((const uint8_t *)records.keys)[position];
    case 2:
        return ((const uint16_t *)records.keys)[position];
    case 4:
        return ((const uint32_t *)records.keys)[position];
    default:
        return ((const uint64_t *)records.keys)[position];
    }
}

#endif
