#include "ops/blas/small_product.h"

#include "loops/work.h"

#include "loops/arithmetic.h"

/* Up to this many multiplications, OpenBLAS is slower (`make bench ONLY=gemm-and-random`). */
#define MOST_PRODUCTS 8000

/* The RUN of gemm_kernels.h, up to which that kernel gives the same bits. */
#define MOST_DEPTH 512

/* A tile of c has one vector in each of its rows: the widest that fits, of up to 32 bytes. */
#define TILE_ROWS 4

typedef struct {
    void *c;
    const void *a, *b;
    int64_t rows, columns, depth;
    double alpha;
} product;

/* A tile at the right edge is moved back inside, and one at the bottom repeats the last row. So
 * some elements are made twice. The result is added to 0 as in gemm_of_t.h, which decides the sign
 * of a zero. */
/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
/* clang-format off */
#define DEFINE_MULTIPLY(T, width)                                                                  \
    EBB_INTERNAL_INLINE void multiply_##T##_##width(product p) {                                   \
        typedef T row __attribute__((vector_size(width * sizeof(T)), aligned(sizeof(T)), may_alias)); \
        for (int64_t i = 0; i < p.rows; i += TILE_ROWS) {                                          \
            int64_t rows[TILE_ROWS];                                                               \
            UNROLLED for (int r = 0; r < TILE_ROWS; r++)                                           \
                rows[r] = ebb_internal_least(i + r, p.rows - 1);                                   \
            for (int64_t j = 0; j < p.columns; j += width) {                                       \
                const int64_t left = ebb_internal_least(j, p.columns - width);                     \
                const T *a = p.a, *b = (const T *)p.b + left;                                      \
                T *c = (T *)p.c + left;                                                            \
                row tile[TILE_ROWS] = {{0}};                                                       \
                _Pragma("GCC unroll 1") for (int64_t k = 0; k < p.depth; k++)                      \
                    UNROLLED for (int r = 0; r < TILE_ROWS; r++)                                   \
                        tile[r] += a[rows[r] * p.depth + k] * *(const row *)&b[k * p.columns];     \
                UNROLLED for (int r = 0; r < TILE_ROWS; r++)                                       \
                    *(row *)&c[rows[r] * p.columns] = 0 + (T)p.alpha * tile[r];                    \
            }                                                                                      \
        }                                                                                          \
    }
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_MULTIPLY(float, 8)
DEFINE_MULTIPLY(float, 4)
DEFINE_MULTIPLY(float, 2)
DEFINE_MULTIPLY(double, 4)
DEFINE_MULTIPLY(double, 2)

EBB_INTERNAL_INLINE void multiply(const product *p, ebb_dtype dtype) {
    if (dtype == EBB_F64 && p->columns >= 4)
        multiply_double_4(*p);
    else if (dtype == EBB_F64)
        multiply_double_2(*p);
    else if (p->columns >= 8)
        multiply_float_8(*p);
    else if (p->columns >= 4)
        multiply_float_4(*p);
    else
        multiply_float_2(*p);
}

#define MULTIPLY_AT_LEVEL(level, function) \
    EBB_AT_LEVEL(level, function, (const product *p, ebb_dtype dtype), (p, dtype))
MULTIPLY_AT_LEVEL(baseline, multiply)
EBB_EACH_HIGHER_LEVEL(MULTIPLY_AT_LEVEL, multiply)

static void (*const multipliers[])(const product *, ebb_dtype) = EBB_BY_LEVEL(multiply_baseline,
                                                                              multiply);

static bool is_input_for(const ebb_array *input, const ebb_array *c, size_t c_length) {
    const size_t length = ebb_short_run_length(input, false);
    return length > 0 && input->rank == 2 && input->dtype == c->dtype &&
           ebb_needs_no_ordering(ebb_array_stream_of(input), ebb_array_stream_of(c)) &&
           ebb_runs_are_apart(input, length, c, c_length);
}

bool ebb_multiply_if_small(const ebb_array *c, double alpha, const ebb_array *a,
                           const ebb_array *b) {
    const size_t length = ebb_short_run_length(c, true);
    if (length == 0 || c->rank != 2 || (c->dtype != EBB_F64 && c->dtype != EBB_F32) ||
        !is_input_for(a, c, length) || !is_input_for(b, c, length))
        return false;
    const product p = {c->data, a->data, b->data, c->dims[0], c->dims[1], b->dims[0], alpha};
    if (a->dims[0] != p.rows || a->dims[1] != p.depth || b->dims[1] != p.columns || p.columns < 2 ||
        p.depth > MOST_DEPTH || length * (size_t)p.depth > MOST_PRODUCTS)
        return false;
    ebb_count_launch_on(c);
    multipliers[ebb_level](&p, c->dtype);
    return true;
}
