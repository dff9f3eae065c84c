/* Random sparse matrices, whose three arrays are views of any layout. */
#ifndef SPARSE_MATRICES_H
#define SPARSE_MATRICES_H

#include "suites/primitives/common.h"

typedef enum {
    UNEVEN,   /* Rows of any short length, many of them empty, with columns in any order. */
    BANDED,   /* A stencil's, but for a column here and there. */
    LONG_ROW, /* Uneven, with one row of thousands. */
} pattern_kind;

typedef struct {
    pattern_kind kind;
    int64_t rows, columns; /* Of blocks. */
    int64_t height, width; /* Of a block. A height of 0 stands for CSR. */
} outline;

typedef struct {
    ebb_sparse matrix;
    sample row_starts, columns, values;
    int64_t rows, height, width; /* As in the outline, but CSR has blocks of 1 x 1. */
} sparse_sample;

sparse_sample make_matrix(bench b, ebb_dtype dtype, outline of);

/* One of the four types of the products. */
ebb_dtype choose_value_type(bench b);

static inline ebb_dtype choose_index_type(bench b) {
    return choose(b, 2) ? EBB_I32 : EBB_I64;
}

static inline int64_t index_at(sample indices, int64_t position) {
    return (int64_t)creall(indices.values[position]);
}

/* A vector of integers on the scope's device. */
#define VECTOR(scope, dtype, ...)                           \
    vector_of(scope, dtype, (const int64_t[]){__VA_ARGS__}, \
              sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))
ebb_array vector_of(ebb_scope s, ebb_dtype dtype, const int64_t *elements, size_t count);

void set_index(ebb_array indices, int64_t position, int64_t value);

/* In a test whose scope is `s`. */
#define CHECK_NO_MATRIX(call, part) \
    (CHECK_RAISES(call, EBB_ERROR_ARGUMENT, part), ebb_stream_clear_error(ebb_pool_stream(s.pool)))

#endif
