#ifndef BENCH_CUB_PRIMITIVES_H
#define BENCH_CUB_PRIMITIVES_H

#include <stdbool.h>
#include <stdint.h>

/* Addresses on the device. */
typedef struct {
    float *out;
    const float *x;
    const bool *mask;
    int64_t *count;
    int32_t *sorted_values;
    const int32_t *values;
    int length;
    void *stream;
} cub_operands;

#endif
