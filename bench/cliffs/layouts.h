/* Matrices in each layout, and what plain loops over them share. */
#ifndef LAYOUTS_H
#define LAYOUTS_H

#include <ebbpool/kernel.h>

/* Between 0 and 1. Repeating a few thousand of them is quicker than drawing millions. */
static inline ebb_array numbers(ebb_scope s, ebb_dtype dtype, int64_t rows, int64_t columns) {
    const int64_t length = rows * columns, period = length < 5003 ? length : 5003;
    const int64_t repeats = (length + period - 1) / period;
    ebb_array made = ebb_acquire(s, dtype, repeats, period);
    EBB_SCOPE(inner);
    ebb_convert(made, ebb_broadcast(ebb_rand(inner, EBB_F32, period), repeats, period));
    return ebb_reshape(ebb_slice(ebb_reshape(made, repeats * period), 0, 0, length), rows, columns);
}

/* A layout makes one matrix. */
typedef ebb_array maker(ebb_scope s, ebb_dtype dtype, int64_t rows, int64_t columns);

static inline ebb_array sliced(ebb_scope s, ebb_dtype dtype, int64_t rows, int64_t columns) {
    return ebb_slice(numbers(s, dtype, rows, columns + 2), 1, 1, columns + 1);
}

static inline ebb_array transposed(ebb_scope s, ebb_dtype dtype, int64_t rows, int64_t columns) {
    return ebb_transpose(numbers(s, dtype, columns, rows));
}

/* Of an array whose last axis has three elements. */
static inline ebb_array face(ebb_scope s, ebb_dtype dtype, int64_t rows, int64_t columns) {
    return ebb_select(ebb_reshape(numbers(s, dtype, rows, columns * 3), rows, columns, 3), 2, 1);
}

static inline ebb_array one_row(ebb_scope s, ebb_dtype dtype, int64_t rows, int64_t columns) {
    return ebb_broadcast(numbers(s, dtype, 1, columns), rows, columns);
}

static inline ebb_array one_column(ebb_scope s, ebb_dtype dtype, int64_t rows, int64_t columns) {
    return ebb_broadcast(numbers(s, dtype, rows, 1), rows, columns);
}

static inline ebb_array one_element(ebb_scope s, ebb_dtype dtype, int64_t rows, int64_t columns) {
    return ebb_broadcast(numbers(s, dtype, 1, 1), rows, columns);
}

/* The rivals compute with the compiler's own halves, where it has instructions for them. */
#if defined(__F16C__) && defined(__clang__)
typedef __fp16 half;
#elif defined(__F16C__) && defined(__FLT16_MAX__)
__extension__ typedef _Float16 half;
#else
typedef ebb_f16 half;
#define FROM_half ebb_f16_to_float
#define TO_half ebb_f16_from_float
#endif
#ifndef TO_half
#define FROM_half (float)
#define TO_half (half)
#endif

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define EACH_ROW for (int64_t i = 0; i < rows; i++)
#define EACH_COLUMN(...) PRAGMA(omp simd __VA_ARGS__) for (int64_t j = 0; j < columns; j++)
#define EACH_ELEMENT(...) EACH_ROW EACH_COLUMN(__VA_ARGS__)

#endif
