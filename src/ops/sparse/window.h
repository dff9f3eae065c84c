/* The CPU multiplies a *window* at a time: a few consecutive rows, whose indices it has just
 * checked, and which are still in the first cache. So the loops themselves check nothing. */
#ifndef EBB_OPS_SPARSE_WINDOW_H
#define EBB_OPS_SPARSE_WINDOW_H

#include "ops/sparse/product.h"

/* The indices, the blocks, and each row of the two dense matrices have no gaps. A pitch is the
 * bytes from one row of elements to the next. */
typedef struct {
    const void *row_starts; /* Of the window's first row, and on. */
    const void *columns;    /* Of the matrix's first entry, and on. Likewise the values. */
    const char *values;
    const char *dense;
    char *out; /* Of the window's first row. */
    size_t dense_pitch, out_pitch;
    size_t rows;
    size_t height, width; /* Of a block. */
    size_t dense_columns;
    ebb_element alpha, beta;
    ebb_dtype dtype;
    bool has_wide_indices;
} ebb_window;

typedef void ebb_window_loop(const ebb_window *window);

/* For real numbers in CSR, times one column, where both pitches are the size of an element. */
ebb_window_loop ebb_multiply_rows;

/* For any product. */
ebb_window_loop ebb_multiply_tiles;

EBB_INTERNAL_INLINE size_t ebb_index_at(const void *indices, bool is_wide, size_t position) {
    return (size_t)(is_wide ? ((const int64_t *)indices)[position]
                            : ((const int32_t *)indices)[position]);
}

/* The loops are for AVX2 on x86, and gain little from more. */
#if EBB_LEVELS > 1
#define EBB_SPARSE_TARGET EBB_TARGET_avx2
#else
#define EBB_SPARSE_TARGET
#pragma GCC diagnostic ignored "-Wpsabi" /* Only inline functions pass vectors. */
#endif

/* A vector that may lie wherever its elements may. */
#define EBB_VECTOR_OF(type, length) \
    __attribute__((vector_size((length) * sizeof(type)), aligned(sizeof(type)), may_alias))

/* How far ahead of the values a loop asks for memory (`make bench ONLY=sparse`). */
#define EBB_PREFETCH_BYTES 4096

/* A prefetch never faults, so it may reach beyond its array. */
EBB_INTERNAL_INLINE void ebb_prefetch_beyond(const void *address, size_t bytes) {
    __builtin_prefetch((const void *)((uintptr_t)address + bytes));
}

#endif
