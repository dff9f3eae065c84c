/* What the seeded tests of the primitives share. */
#ifndef PRIMITIVES_COMMON_H
#define PRIMITIVES_COMMON_H

#include "suites/operations/samples.h"

/* A device compiles kernels for each type. So unless ALL_TYPES is set, it gets only the first type
 * of a list. */
#define CHOOSE_TYPE(b, list) choose_type(b, list, COUNT_OF(list))
ebb_dtype choose_type(bench b, const ebb_dtype *list, size_t count);
bool tries_all_types(void);

/* For calls that only move elements: one type of each size. */
ebb_dtype choose_moved_type(bench b);

int trials(void);

/* For the first trials it is the trial's number. Later lengths are spread evenly in the logarithm,
 * and one in three is within 1 of a power of two. */
int64_t choose_length(bench b, int trial, int64_t most);

/* Up to three axes, of which the first or the last has that length. */
shape choose_shape_around(bench b, int64_t length, bool is_last);

/* Any layout. */
sample choose_sample(bench b, ebb_dtype dtype, shape of);

/* I32 or I64, each from 0 and below the limit. */
sample choose_indices(bench b, int64_t count, int64_t limit);

/* As C adds two values of that type. Integers wrap around. */
exact plus(ebb_dtype dtype, exact a, exact b);

/* The view holds exactly the sample's values, and nothing around it was written. */
void check_values(bench b, sample expected);

/* The elements in row-major order. */
char *bytes_of(bench b, ebb_array array);
size_t size_of(ebb_array array);

/* The call, or else the next wait, fails with that text. Later waits do not. */
#define CHECK_FAULT(call, pool, part)                                               \
    (CHECK_EQUAL(call, device_is("cpu") ? EBB_ERROR_ARGUMENT : EBB_OK),             \
     CHECK_FAILS(ebb_stream_wait(ebb_pool_stream(pool)), EBB_ERROR_ARGUMENT, part), \
     CHECK_OK(ebb_stream_wait(ebb_pool_stream(pool))))

#endif
