/* The CPU's innermost loops for sorts. Their keys are unsigned integers, and nothing has gaps. */
#ifndef EBB_OPS_PRIMITIVES_RADIX_LOOPS_H
#define EBB_OPS_PRIMITIVES_RADIX_LOOPS_H

#include "ops/primitives/key_order.h"

/* The most that sort_few takes. Beyond it, digits are quicker (`make bench ONLY=primitives`). */
#define EBB_FEW_RECORDS 32

/* Keys, and the values that move with them. The values' size may be 0. */
typedef struct {
    char *keys, *values;
} ebb_records;

/* A key's digit is ((key - least) >> shift) % 2^bits. */
typedef struct {
    uint64_t least;
    int shift, bits;
} ebb_digit;

typedef struct {
    uint64_t least, greatest;
    bool is_sorted;
} ebb_key_survey;

/* For keys of one size. No count is 0. */
typedef struct {
    /* Whether any float is a NaN or -0. Those are *irregular*: they have equals with other bits. */
    bool (*has_irregular)(const void *keys, size_t count, ebb_key_order order);

    /* Turns regular keys into unsigned integers of the same order, or back. */
    void (*recode)(void *keys, size_t count, ebb_key_order order, bool decodes);

    ebb_key_survey (*survey)(const void *keys, size_t count);

    /* The first position from `start` on whose key is below the one before it, or else `count`. */
    size_t (*find_descent)(const void *keys, size_t start, size_t count);

    /* Adds 1 to the tally of each key's digit. */
    void (*tally)(size_t tallies[], const void *keys, size_t count, ebb_digit digit);

    /* Moves each record to the place for its digit, and adds 1 to that place. */
    void (*scatter)(ebb_records to, ebb_records from, size_t count, size_t value_size,
                    size_t places[], ebb_digit digit);

    /* Sorts a few records by counting the keys that go before each. That has no branch to miss. */
    void (*sort_few)(ebb_records to, ebb_records from, size_t count, size_t value_size);
} ebb_radix_loops;

const ebb_radix_loops *ebb_radix_loops_for(size_t key_size);

#endif
