/* The plain loop for each of formulas.h, with `omp simd` and restrict pointers. It follows the
 * order of its output in memory, and knows which steps are 1. */
#include <tgmath.h>

#include "formula_loops.h"
#include "layouts.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, names and statements. */
/* clang-format off */

/* Only the third array, c, may have a step that is not 1. */
#define AT(x, down, right) \
    x[(i + down) * (x##_is_c ? c_pitch : pitch) + (j + right) * (x##_is_c ? c_step : 1)]
#define LARGER(x, y) ((x) > (y) ? (x) : (y))
#define WRITTEN(T, name, number) , T *restrict name
#define READ(T, name, number) , const T *restrict name
#define IS_C(T, name, number) const bool name##_is_c = number == 2;
#define DATA(T, name, number) , operands[number].data

#define LOOP(name, arrays, margin, T, ...)                                                         \
    __attribute__((always_inline)) static inline void name##_loop(                                 \
        int inner, int64_t c_step arrays(WRITTEN, READ, T)) {                                      \
        const int64_t rows = operands[0].dims[!inner] - margin;                                    \
        const int64_t columns = operands[0].dims[inner] - margin;                                  \
        const int64_t pitch = operands[0].strides[!inner];                                         \
        const int64_t c_pitch = c_step == 1 ? pitch : operands[2].strides[!inner];                 \
        const float s __attribute__((unused)) = half_of_one;                                       \
        arrays(IS_C, IS_C, T)                                                                      \
        __VA_ARGS__                                                                                \
    }                                                                                              \
    void name##_by_hand(void) {                                                                    \
        const int inner = operands[0].strides[1] == 1;                                             \
        const int64_t c_step = operands[2].strides[inner];                                         \
        if (c_step == 1)                                                                           \
            name##_loop(inner, 1 arrays(DATA, DATA, T));                                           \
        else if (c_step == 0)                                                                      \
            name##_loop(inner, 0 arrays(DATA, DATA, T));                                           \
        else                                                                                       \
            name##_loop(inner, c_step arrays(DATA, DATA, T));                                      \
    }

#define MAP_LOOP(name, family, arrays, margin, T, ...)                                             \
    LOOP(name##_##T, arrays, margin, T, EACH_ELEMENT() { __VA_ARGS__; })
#define SUM_LOOP(name, family, arrays, margin, T, ...)                                             \
    LOOP(name##_##T, arrays, margin, T, T sum = 0;                                                 \
         EACH_ELEMENT(reduction(+ : sum)) { T term; __VA_ARGS__; sum += term; }                    \
         *(T *)totals.data = sum;)

EACH_FORMULA(MAP_LOOP, SUM_LOOP)

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

void row_totals_by_hand(void) {
    const bool is_row_major = operands[0].strides[1] == 1;
    const int64_t rows = operands[0].dims[!is_row_major], columns = operands[0].dims[is_row_major];
    const int64_t pitch = operands[0].strides[!is_row_major];
    const float *restrict a = operands[0].data;
    float *restrict sums = totals.data;
    if (is_row_major) {
        EACH_ROW {
            float sum = 0;
            EACH_COLUMN(reduction(+ : sum)) sum += a[i * pitch + j];
            sums[i] = sum;
        }
    } else {
        EACH_COLUMN() sums[j] = 0;
        EACH_ELEMENT() sums[j] += a[i * pitch + j];
    }
}
