#include "ops/blas/small_product.h"

#include "launch/transpose.h"
#include "loops/small.h"
#include "loops/work.h"

#include "loops/arithmetic.h"

#include <stdalign.h>

/* The RUN of gemm_kernels.h, up to which that kernel gives the same bits. */
#define MOST_DEPTH 512

/* A tile of c has one vector in each of its rows: the widest that fits, of up to 32 bytes. */
#define TILE_ROWS 4

/* Up to this many multiplications, one at a time is quicker than copying a matrix so that its rows
 * suit vectors (`make bench ONLY=cliffs`). */
#define MOST_SCALAR_PRODUCTS 64

/* A *tiny* product takes less time than setting up tiles. The second limit is for one that would
 * need that copy. */
#define MOST_TINY_DEPTH 6
#define MOST_TINY_PRODUCTS 36
#define MOST_TINY_PRODUCTS_WITH_GAPS 216

#define ROLLED _Pragma("GCC unroll 1")

/* For the copies of multiply_copies. */
#define BUFFER_BYTES (8 * EBB_KIB)

typedef ebb_small_product product;

#define AT(T, track, row, column) \
    (*(T *)((track).data + (row) * (track).pitch + (column) * (track).step))

/* A tile at the right edge is moved back inside, and one at the bottom repeats the last row. So
 * some elements are made twice. The result is added to 0 as in gemm_of_t.h, which decides the sign
 * of a zero. */
/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
/* clang-format off */
#define DEFINE_MULTIPLY(T, width, attributes)                                                      \
    EBB_INTERNAL_INLINE void multiply_##T##_##width(product p) {                                   \
        typedef T row attributes;                                                                  \
        for (size_t i = 0; i < p.rows; i += TILE_ROWS) {                                           \
            size_t rows[TILE_ROWS];                                                                \
            UNROLLED for (size_t r = 0; r < TILE_ROWS; r++)                                        \
                rows[r] = ebb_smaller(i + r, p.rows - 1);                                          \
            for (size_t j = 0; j < p.columns; j += width) {                                        \
                const size_t left = ebb_smaller(j, p.columns - width);                             \
                row tile[TILE_ROWS];                                                               \
                UNROLLED for (int r = 0; r < TILE_ROWS; r++)                                       \
                    tile[r] = (row){0};                                                            \
                ROLLED for (size_t k = 0; k < p.depth; k++)                       \
                    UNROLLED for (int r = 0; r < TILE_ROWS; r++)                                   \
                        tile[r] += AT(T, p.a, rows[r], k) * AT(row, p.b, k, left);                 \
                UNROLLED for (int r = 0; r < TILE_ROWS; r++)                                       \
                    AT(row, p.c, rows[r], left) = 0 + (T)p.alpha * tile[r];                        \
            }                                                                                      \
        }                                                                                          \
    }
#define DEFINE_FOR_VECTORS(T, width)                                                               \
    DEFINE_MULTIPLY(T, width,                                                                      \
                    __attribute__((vector_size(width * sizeof(T)), aligned(sizeof(T)), may_alias)))

/* `made` has alpha a b. */
#define DEFINE_FOR_SCALARS(T)                                                                      \
    DEFINE_MULTIPLY(T, 1, )                                                                        \
    EBB_INTERNAL_INLINE void blend_##T(product p, ebb_track made) {                                \
        for (size_t i = 0; i < p.rows; i++)                                                        \
            ROLLED for (size_t j = 0; j < p.columns; j++)                         \
                AT(T, p.c, i, j) = AT(T, made, i, j) + (T)p.beta * AT(T, p.c, i, j);               \
    }

/* One element at a time, for any strides, with a column of b in registers. */
#define DEFINE_TINY(T)                                                                             \
    EBB_INTERNAL_INLINE void multiply_##T##_of_depth(const product *given, const size_t depth) {   \
        const product p = *given;                                                                  \
        ROLLED for (size_t j = 0; j < p.columns; j++) {                                            \
            T column[MOST_TINY_DEPTH];                                                             \
            UNROLLED for (size_t k = 0; k < depth; k++)                                            \
                column[k] = AT(T, p.b, k, j);                                                      \
            ROLLED for (size_t i = 0; i < p.rows; i++) {                                           \
                T sum = 0;                                                                         \
                UNROLLED for (size_t k = 0; k < depth; k++)                                        \
                    sum += AT(T, p.a, i, k) * column[k];                                           \
                const T made = 0 + (T)p.alpha * sum;                                               \
                AT(T, p.c, i, j) = p.beta == 0 ? made : made + (T)p.beta * AT(T, p.c, i, j);       \
            }                                                                                      \
        }                                                                                          \
    }
/* clang-format on */

#define EACH_TINY_DEPTH(X, ...) \
    X(1, __VA_ARGS__)           \
    X(2, __VA_ARGS__) X(3, __VA_ARGS__) X(4, __VA_ARGS__) X(5, __VA_ARGS__) X(6, __VA_ARGS__)
#define TINY_AT_DEPTH(depth, T, level)                                              \
    EBB_TARGET_##level static void tiny_##T##_##depth##_##level(const product *p) { \
        multiply_##T##_of_depth(p, depth);                                          \
    }
#define LIST_TINY(depth, T) \
    EBB_BASELINE_AND_ABOVE(tiny_##T##_##depth##_baseline, tiny_##T##_##depth##_avx2),
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_FOR_VECTORS(float, 8)
DEFINE_FOR_VECTORS(float, 4)
DEFINE_FOR_VECTORS(float, 2)
DEFINE_FOR_VECTORS(double, 4)
DEFINE_FOR_VECTORS(double, 2)
DEFINE_FOR_SCALARS(float)
DEFINE_FOR_SCALARS(double)
DEFINE_TINY(float)
DEFINE_TINY(double)

EACH_TINY_DEPTH(TINY_AT_DEPTH, float, baseline)
EACH_TINY_DEPTH(TINY_AT_DEPTH, double, baseline)
#if EBB_LEVELS > 1
EACH_TINY_DEPTH(TINY_AT_DEPTH, float, avx2)
EACH_TINY_DEPTH(TINY_AT_DEPTH, double, avx2)
#endif

static void (*const tiny_multipliers[2][MOST_TINY_DEPTH][EBB_LEVELS])(const product *) = {
    {EACH_TINY_DEPTH(LIST_TINY, float)}, {EACH_TINY_DEPTH(LIST_TINY, double)}};

/* Leaves beta out. */
EBB_INTERNAL_INLINE void multiply(const product *p, size_t size) {
    const size_t width = p->c.step == size && p->b.step == size ? p->columns : 1;
    if (size == sizeof(double) && width >= 4)
        multiply_double_4(*p);
    else if (size == sizeof(double) && width >= 2)
        multiply_double_2(*p);
    else if (size == sizeof(double))
        multiply_double_1(*p);
    else if (width >= 8)
        multiply_float_8(*p);
    else if (width >= 4)
        multiply_float_4(*p);
    else if (width >= 2)
        multiply_float_2(*p);
    else
        multiply_float_1(*p);
}

EBB_INTERNAL_INLINE void blend(const product *p, const ebb_track *made, size_t size) {
    if (size == sizeof(double))
        blend_double(*p, *made);
    else
        blend_float(*p, *made);
}

#define AT_LEVEL(level, unused)                                                        \
    EBB_AT_LEVEL(level, multiply, (const product *p, size_t size), (p, size))          \
    EBB_AT_LEVEL(level, blend, (const product *p, const ebb_track *made, size_t size), \
                 (p, made, size))
AT_LEVEL(baseline, )
EBB_EACH_HIGHER_LEVEL(AT_LEVEL, )

static void (*const multipliers[])(const product *, size_t) = EBB_BY_LEVEL(multiply_baseline,
                                                                           multiply);
static void (*const blenders[])(const product *, const ebb_track *,
                                size_t) = EBB_BY_LEVEL(blend_baseline, blend);

/* By way of copies: of b, so that its rows have no gaps, and of the result, so that no element is
 * blended twice. */
__attribute__((noinline)) static void multiply_copies(const product *p) {
    alignas(64) char b[BUFFER_BYTES], c[BUFFER_BYTES];
    product plain = *p;
    if (p->copies_b)
        plain.b = ebb_transpose_into(b, &p->b, p->columns, p->depth);
    if (p->beta != 0)
        plain.c = (ebb_track){c, p->size, p->columns * p->size};
    multipliers[ebb_level](&plain, p->size);
    if (p->beta != 0)
        blenders[ebb_level](p, &plain.c, p->size);
}

EBB_INTERNAL_INLINE void run(const product *p) {
    if (p->is_tiny)
        tiny_multipliers[p->size / sizeof(double)][p->depth - 1][ebb_level](p);
    else if (!p->copies_b && p->beta == 0)
        multipliers[ebb_level](p, p->size);
    else
        multiply_copies(p);
}

static bool is_real_number(const ebb_coefficient *given) {
    return !given->scalar && given->im == 0;
}

EBB_INTERNAL_INLINE void turn(product *p) {
    *p = (product){ebb_turned(p->c), ebb_turned(p->b), ebb_turned(p->a), p->columns,
                   p->rows,          p->depth,         p->size,          p->alpha,
                   p->beta,          p->is_tiny,       .is_turned = true};
}

/* A vector is a column. Where the columns of c lie along memory, this plans the transposed product.
 */
EBB_INTERNAL_INLINE bool plan(product *p, const ebb_array *c, const ebb_coefficient *alpha,
                              const ebb_array *a, const ebb_array *b, const ebb_coefficient *beta,
                              int rank, size_t most_products) {
    const ebb_dtype dtype = c->dtype;
    ebb_small_view out, left, right;
    if ((dtype != EBB_F64 && dtype != EBB_F32) || a->dtype != dtype || b->dtype != dtype ||
        c->rank != rank || a->rank != 2 || b->rank != rank || !is_real_number(alpha) ||
        !is_real_number(beta) || !(fabs(alpha->re) >= FLT_MIN) ||
        (beta->re != 0 && !(fabs(beta->re) >= FLT_MIN)) || (rank == 1 && !ebb_is_small_gemv(a)))
        return false;
    const size_t size = ebb_element_size(c);
    if (!ebb_see_small_view_as(&out, c, NULL, rank, size) ||
        !ebb_see_small_view_as(&left, a, c, 2, size) || !ebb_small_views_are_apart(&left, &out) ||
        !ebb_see_small_view_as(&right, b, c, rank, size) ||
        !ebb_small_views_are_apart(&right, &out))
        return false;
    out = ebb_turned_if(rank == 1, out);
    right = ebb_turned_if(rank == 1, right);
    const size_t depth = right.rows;
    const size_t products = out.rows * out.columns * depth;
    if (left.rows != out.rows || left.columns != depth || right.columns != out.columns ||
        depth > MOST_DEPTH || products > most_products)
        return false;

    *p = (product){
        out.track, left.track, right.track, out.rows, out.columns,
        depth,     size,       alpha->re,   beta->re, .is_tiny = depth <= MOST_TINY_DEPTH};
    if (p->is_tiny && products <= MOST_TINY_PRODUCTS)
        return true;
    if (out.track.pitch == size && (out.columns > 1 || left.track.pitch == size))
        turn(p);
    p->is_tiny &= p->b.step != size && products <= MOST_TINY_PRODUCTS_WITH_GAPS;
    p->copies_b = p->b.step != size && p->columns > 1 && products > MOST_SCALAR_PRODUCTS;
    if (p->copies_b &&
        (depth * p->columns * size > BUFFER_BYTES || !ebb_can_transpose(&p->b, size)))
        return false;
    return p->beta == 0 || p->rows * p->columns * size <= BUFFER_BYTES;
}

EBB_INTERNAL_INLINE bool multiply_if_small(const ebb_array *c, const ebb_coefficient *alpha,
                                           const ebb_array *a, const ebb_array *b,
                                           const ebb_coefficient *beta, int rank,
                                           size_t most_products) {
    product p;
    if (!plan(&p, c, alpha, a, b, beta, rank, most_products))
        return false;
    ebb_count_launch_on(c);
    run(&p);
    return true;
}

bool ebb_gemv_if_small(const ebb_array *y, const ebb_coefficient *alpha, const ebb_array *a,
                       const ebb_array *x, const ebb_coefficient *beta) {
    return multiply_if_small(y, alpha, a, x, beta, 1, SIZE_MAX);
}

bool ebb_gemm_if_small(const ebb_array *c, const ebb_coefficient *alpha, const ebb_array *a,
                       const ebb_array *b, const ebb_coefficient *beta, size_t most_products) {
    return multiply_if_small(c, alpha, a, b, beta, 2, most_products);
}

bool ebb_plan_small_product(ebb_small_product *p, const ebb_array *c, const ebb_coefficient *alpha,
                            const ebb_array *a, const ebb_array *b, const ebb_coefficient *beta) {
    return plan(p, c, alpha, a, b, beta, 2, SIZE_MAX);
}

void ebb_run_small_product(const ebb_small_product *planned, int64_t c, int64_t a, int64_t b) {
    product p = *planned;
    p.c.data += (size_t)c * p.size;
    p.a.data += (size_t)(p.is_turned ? b : a) * p.size;
    p.b.data += (size_t)(p.is_turned ? a : b) * p.size;
    run(&p);
}
