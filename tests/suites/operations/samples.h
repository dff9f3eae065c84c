/* Random views with random values, which the tests keep in higher precision. */
#ifndef SAMPLES_H
#define SAMPLES_H

#include "support/test.h"

#include <complex.h>
#include <float.h>
#include <math.h>

typedef long double complex exact;

/* On Apple's processors it is only a double. Samples of integers then keep to 52 bits, and f64
 * results get a tolerance that covers the reference's own error. */
#define IS_EXACT_WIDE (LDBL_MANT_DIG >= 64)

typedef struct {
    int rank;
    int64_t dims[EBB_MAX_RANK];
} shape;

typedef struct {
    ebb_array view;
    ebb_array frame; /* What the view was cut from. */
    int64_t length;
    exact *values; /* In row-major order. */
} sample;

/* A test's two scopes, and its seeded source of choices. */
typedef struct {
    ebb_scope device;
    ebb_scope host;
    uint64_t *state;
} bench;

/* On the CPU both are on pools of their own, so each is innermost. */
#define OPEN_BENCH(name, pool, seed)   \
    EBB_SCOPE(name##_host);            \
    EBB_SCOPE_ON(name##_device, pool); \
    uint64_t name##_state = (seed);    \
    const bench name = {name##_device, name##_host, &name##_state}

int64_t choose(bench b, int64_t count);
shape choose_shape(bench b, int rank, int64_t longest);

typedef enum {
    PACKED,
    PADDED,   /* A slice, whose axes may be in another order. */
    SCATTERED /* And with steps along them. */
} layout;

/* Integers get any value, and floats those between -4 and 4. One view in three is wrapped. */
sample make_sample(bench b, ebb_dtype dtype, shape of, layout kind);
void upload_sample(bench b, sample changed);
exact *download_exactly(bench b, ebb_array array);

/* Fails if anything outside the view was written. It overwrites the view. */
void check_frame(bench b, sample written);

/* A coefficient that is a number or a device scalar. */
ebb_coefficient make_coefficient(bench b, ebb_dtype dtype, exact value, bool on_device);

/* The value of an integer type that has those low bits. */
exact wrapped_to(ebb_dtype dtype, uint64_t bits);

bool is_complex(ebb_dtype dtype);
bool is_integer(ebb_dtype dtype);

/* The gap from 1 to the next number. 0 for integers. */
long double epsilon_of(ebb_dtype dtype);

/* Within that many epsilons of the scale. */
#define CHECK_NEAR(dtype, actual, expected, epsilons, scale) \
    CHECK_BETWEEN(cabsl((exact)(actual) - (expected)), 0,    \
                  (epsilons)*epsilon_of(dtype) * (scale) *   \
                      (epsilon_of(dtype) == LDBL_EPSILON ? 64 : 1))

#endif
