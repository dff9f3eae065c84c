/* Patterns of scopes and sizes, for tests and benchmarks of what a pool holds. They touch no
 * memory. */
#ifndef PROGRAMS_H
#define PROGRAMS_H

#include <ebbpool.h>

/* Seeded, and the same everywhere. From 0 up to, but not including, the bound. */
int64_t random_below(uint64_t *state, int64_t bound);

/* Seven arrays of 1 KiB and one of 64 MiB, which takes each position in turn. */
void rotate_big_array(ebb_pool *pool, int first);

/* The same size in four element types, each in its own scope. */
void rotate_types(ebb_pool *pool, int mebibytes);

/* A request that grows 1% a scope from 1 MiB to 1 GiB, inside one outer scope. */
void grow_slowly(ebb_pool *pool, int outer_bytes);

/* Scopes up to six deep, with sizes spread evenly in the logarithm from 64 bytes to 16 MiB. */
void random_program(ebb_pool *pool, int seed);

#endif
