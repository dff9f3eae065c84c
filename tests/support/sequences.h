/* Sequences of allocations and frees, for tests and benchmarks of what a cache holds. They touch no
 * memory. Where memory has no address, they create arrays in a cached block. */
#ifndef SEQUENCES_H
#define SEQUENCES_H

#include <ebbpool.h>

typedef struct {
    uint64_t live_peak; /* Of the bytes that were asked for. */
    uint64_t most_held;
    uint64_t allocations[5]; /* In each round. Only a repeating sequence has more than one. */
} sequence_result;

/* (held - 4 MiB) / peak. */
double held_over_peak(sequence_result seen);

typedef sequence_result sequence(const char *device, int seed);

/* Sizes are spread evenly in the logarithm from 64 bytes to 16 MiB, and lifetimes are random. */

/* Five rounds of the same 200 steps, each of which ends with nothing live. */
sequence repeating_sequence;

/* The same, but what is live at the end of a round lasts into the next, as a model's state does. */
sequence overlapping_rounds;

/* 5,000 steps that do not repeat, with up to 8, 32 or 128 allocations live. */
sequence random_sequence;

/* Four buffers grow 1% a step to 64 MiB, each made before its old one is freed. Every tenth step
 * leaves a small allocation behind. */
sequence growing_sequence;

#endif
