/* Each kernel calls every function for its type, since each takes long to compile. */
#ifndef KERNELS_RANDOM_H
#define KERNELS_RANDOM_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/random.h");

/* The rows of an array of floats or doubles. */
enum {
    UNIFORM,
    UNIFORM_BY_BLOCK,
    NORMAL,
    NORMAL_BY_BLOCK,
    REAL_ROWS
};

/* The rows of an array of integers. */
enum {
    OF_KEY,
    OF_SEED,
    OF_SUBKEY,
    INTEGER_ROWS
};

static inline int64_t die(ebb_random_state key, int64_t n) {
    return ebb_randint_i64(key, n, 1, 7);
}

EBB_KERNEL(draw_floats_and_integers, (n), EBB_ARRAY(float, 2) reals, EBB_ARRAY(int64_t, 2) integers,
           EBB_VALUE(ebb_random_state) key) {
    ebb_at(reals, UNIFORM, n) = ebb_rand_f32(key, n);
    ebb_at(reals, UNIFORM_BY_BLOCK, n) = ebb_rand_f32x4(key, n / 4).values[n % 4];
    ebb_at(reals, NORMAL, n) = ebb_randn_f32(key, n);
    ebb_at(reals, NORMAL_BY_BLOCK, n) = ebb_randn_f32x4(key, n / 4).values[n % 4];
    ebb_at(integers, OF_KEY, n) = ebb_randint_i64(key, n, INT64_MIN, INT64_MAX);
    ebb_at(integers, OF_SEED, n) = die(ebb_random_key(key.seed), n);
    ebb_at(integers, OF_SUBKEY, n) = ebb_randint_i64(ebb_random_subkey(key, n), 0, 0, INT64_MAX);
}

#if EBB_HAS_F64
EBB_KERNEL(draw_doubles, (n), EBB_ARRAY(double, 2) reals, EBB_VALUE(ebb_random_state) key) {
    ebb_at(reals, UNIFORM, n) = ebb_rand_f64(key, n);
    ebb_at(reals, UNIFORM_BY_BLOCK, n) = ebb_rand_f64x2(key, n / 2).values[n % 2];
    ebb_at(reals, NORMAL, n) = ebb_randn_f64(key, n);
    ebb_at(reals, NORMAL_BY_BLOCK, n) = ebb_randn_f64x2(key, n / 2).values[n % 2];
}
#endif

#endif
