/* Random numbers from Philox4x32-10, made on the array's device, by the rules in <ebbpool/ops.h>.
 *
 * Each thread has its own generator, which serves all devices. From one state, uniform numbers and
 * integers are the same bits on every device, in row-major order, whatever the strides. The first
 * replay of a CUDA graph gives the numbers that its draws would have given outside it, and each
 * later replay gives new ones. */
#ifndef EBBPOOL_RANDOM_H
#define EBBPOOL_RANDOM_H

#include <ebbpool/random_state.h>
#include <ebbpool/scope.h>

/** Puts this thread's generator at the start of a seed's sequence 0. Until then, each thread, and
 *  each forked child, has a seed from the operating system. */
EBB_INTERNAL_API void ebb_seed(uint64_t seed);

EBB_INTERNAL_API ebb_random_state ebb_get_random_state(void);
EBB_INTERNAL_API void ebb_set_random_state(ebb_random_state state);

/** A new key for the functions of <ebbpool/philox.h>, made from one block of this thread's
 *  generator. However many numbers are drawn from it, they are independent of those of other keys,
 *  and of the generator's own. */
EBB_INTERNAL_API ebb_random_state ebb_next_random_key(void);

/** F32 or F64, uniform from 0 up to but not including 1, with 24 or 53 random bits. */
EBB_INTERNAL_API ebb_status ebb_fill_rand(ebb_array array);

/** F32 or F64, standard normal. Devices may differ in the last bits. */
EBB_INTERNAL_API ebb_status ebb_fill_randn(ebb_array array);

/** Any integer type, uniform from low up to but not including high. */
EBB_INTERNAL_API ebb_status ebb_fill_randint(ebb_array array, int64_t low, int64_t high);

/** ebb_rand(scope, dtype, dims...): a new array, filled in that way. */
#define ebb_rand(scope, ...) EBB_INTERNAL_RANDOM(scope, EBB_INTERNAL_UNIFORM, __VA_ARGS__)
#define ebb_randn(scope, ...) EBB_INTERNAL_RANDOM(scope, EBB_INTERNAL_NORMAL, __VA_ARGS__)

/** ebb_randint(scope, dtype, low, high, dims...). */
#define ebb_randint(scope, dtype, low, ...) \
    EBB_INTERNAL_RANDOM(scope, EBB_INTERNAL_INTEGERS, dtype, low, __VA_ARGS__)

/* Internals. */

typedef enum ebb_internal_distribution {
    EBB_INTERNAL_UNIFORM,
    EBB_INTERNAL_NORMAL,
    EBB_INTERNAL_INTEGERS
} ebb_internal_distribution;

/* The list is the type, for integers the range, and then the dims. */
EBB_INTERNAL_API ebb_array ebb_internal_random(ebb_scope scope, ebb_internal_distribution kind,
                                               int count, const int64_t *list, const char *site);

#define EBB_INTERNAL_RANDOM(scope, kind, ...) \
    ebb_internal_random(scope, kind, EBB_INTERNAL_LIST(__VA_ARGS__), EBB_INTERNAL_SITE)

#endif
