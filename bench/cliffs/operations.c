/* Each of the library's operations, beside the plain loop that a user would write for its layout.
 */
#include "layouts.h"
#include "sweep.h"

#include <tgmath.h>

static const family dense = {"operations on dense arrays", 0.9, .allowance = CALL_ALLOWANCE};
static const family views = {"operations on views", 0.9, .allowance = CALL_ALLOWANCE};
static const family halves = {"operations on f16", 0.9, .allowance = CALL_ALLOWANCE};
static const family streams = {"copy, add and multiply, out of cache", .worst = 1.3};

/* The three matrices have one shape. `other` has it too, and the type that `a` is converted to. */
static ebb_array out, a, b, other, total, row_totals, column_totals;

#define FROM_float
#define TO_float (float)
#define FROM_double
#define TO_double

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, names and statements. */
/* clang-format off */

#define OUT to[i * to_pitch + j * to_step]
#define A(T) FROM_##T(x[i * x_pitch + j * x_step])
#define B(T) FROM_##T(y[i * y_pitch + j * y_step])

/* A rival sees matrices without gaps as one row, if it may, and steps of 1 and 0 as constants. */
#define RIVAL(name, may_merge, To, result, T, ...)                                                 \
    __attribute__((always_inline)) static inline void name##_loop(                                 \
        To *restrict to, const T *restrict x, const T *restrict y, int64_t rows, int64_t columns,  \
        int64_t to_step, int64_t x_step, int64_t y_step) {                                         \
        const int64_t to_pitch = result.strides[0];                                                \
        const int64_t x_pitch = a.strides[0], y_pitch = b.strides[0];                              \
        (void)x, (void)y, (void)to_pitch, (void)x_pitch, (void)y_pitch;                            \
        (void)to_step, (void)x_step, (void)y_step;                                                 \
        __VA_ARGS__;                                                                               \
    }                                                                                              \
    static void name(void) {                                                                       \
        const bool merges = may_merge && are_gapless;                                              \
        const int64_t rows = merges ? 1 : a.dims[0];                                               \
        const int64_t columns = merges ? a.dims[0] * a.dims[1] : a.dims[1];                        \
        if (merges || (a.strides[1] == 1 && b.strides[1] == 1))                                    \
            name##_loop(result.data, a.data, b.data, rows, columns, 1, 1, 1);                      \
        else if (b.strides[1] == 0)                                                                \
            name##_loop(result.data, a.data, b.data, rows, columns, 1, 1, 0);                      \
        else if (out.strides[1] == 1)                                                              \
            name##_loop(result.data, a.data, b.data, rows, columns, 1, a.strides[1], 1);           \
        else                                                                                       \
            name##_loop(result.data, a.data, b.data, rows, columns, result.strides[1],             \
                        a.strides[1], b.strides[1]);                                               \
    }

#define MAP(name, T, value) RIVAL(name##_##T, true, T, out, T, EACH_ELEMENT() OUT = TO_##T(value))
#define FOLD(name, T, Sum, how, step, finish)                                                      \
    RIVAL(name##_##T, true, Sum, total, T, Sum t = 0; EACH_ELEMENT(reduction(how : t)) step;       \
          *to = finish(t))
#define FOLD_ALONG(name, T, Sum, how, step)                                                        \
    RIVAL(name##_rows_##T, false, Sum, row_totals, T,                                              \
          EACH_ROW { Sum t = 0; EACH_COLUMN(reduction(how : t)) step; to[i] = t; })                \
    RIVAL(name##_columns_##T, false, Sum, column_totals, T,                                        \
          EACH_COLUMN() to[j] = 0; EACH_ELEMENT() { Sum t = to[j]; step; to[j] = t; })

#define RIVALS(T, Sum, Other)                                                                      \
    MAP(fill, T, 0.1F)                                                                             \
    RIVAL(copy_##T, true, T, out, T, EACH_ELEMENT() OUT = x[i * x_pitch + j * x_step])             \
    MAP(negate, T, -A(T))                                                                          \
    MAP(sqrt, T, sqrt(A(T)))                                                                       \
    MAP(add, T, A(T) + B(T))                                                                       \
    MAP(subtract, T, A(T) - B(T))                                                                  \
    MAP(multiply, T, A(T) * B(T))                                                                  \
    MAP(divide, T, A(T) / B(T))                                                                    \
    RIVAL(convert_##T, true, Other, other, T, EACH_ELEMENT() OUT = TO_##Other(A(T)))               \
    FOLD(sum, T, Sum, +, t += A(T), )                                                              \
    FOLD(max, T, Sum, max, t = A(T) > t ? A(T) : t, )                                              \
    FOLD_ALONG(sum, T, Sum, +, t += A(T))                                                          \
    FOLD_ALONG(max, T, Sum, max, t = A(T) > t ? A(T) : t)

#define BLAS_RIVALS(T)                                                                             \
    MAP(axpy, T, OUT + (T)0.5 * B(T))                                                              \
    MAP(scal, T, OUT * (T)minus_one)                                                               \
    FOLD(dot, T, T, +, t += A(T) * B(T), )                                                         \
    FOLD(asum, T, T, +, t += fabs(A(T)), )                                                         \
    FOLD(nrm2, T, T, +, t += A(T) * A(T), sqrt)

static bool are_gapless;
static double minus_one; /* A variable, so that the rival multiplies too. */
static ebb_array largest, largest_of_rows, largest_of_columns;

RIVALS(half, float, float)
RIVALS(float, float, half)
RIVALS(double, double, float)
BLAS_RIVALS(float)
BLAS_RIVALS(double)

/* Which operands a layout must change to be worth timing, and what else is special. */
enum { USES_OUT = 1, USES_A = 2, USES_B = 4, STREAMS = 8, HAS_AXIS = 16 };

#define ANY_FLOAT(name) name##_half, name##_float, name##_double
#define REAL(name) NULL, name##_float, name##_double
#define OPERATIONS(X)                                                                              \
    X(fill,        ANY_FLOAT, USES_OUT,                  ebb_fill(out, 0.1))                       \
    X(copy,        ANY_FLOAT, USES_A | STREAMS,          ebb_copy(out, a))                         \
    X(negate,      ANY_FLOAT, USES_A,                    ebb_negate(out, a))                       \
    X(sqrt,        ANY_FLOAT, USES_A,                    ebb_sqrt(out, a))                         \
    X(add,         ANY_FLOAT, USES_A | USES_B | STREAMS, ebb_add(out, a, b))                       \
    X(subtract,    ANY_FLOAT, USES_B,                    ebb_subtract(out, a, b))                  \
    X(multiply,    ANY_FLOAT, USES_B | STREAMS,          ebb_multiply(out, a, b))                  \
    X(divide,      ANY_FLOAT, USES_B,                    ebb_divide(out, a, b))                    \
    X(convert,     ANY_FLOAT, USES_A,                    ebb_convert(other, a))                    \
    X(sum,         ANY_FLOAT, USES_A,                    ebb_sum_into(total, a))                   \
    X(max,         ANY_FLOAT, USES_A,                    ebb_max_into(largest, a))                 \
    X(sum_rows,    ANY_FLOAT, USES_A | HAS_AXIS, ebb_sum_along_into(row_totals, a, 1))             \
    X(sum_columns, ANY_FLOAT, USES_A | HAS_AXIS, ebb_sum_along_into(column_totals, a, 0))          \
    X(max_rows,    ANY_FLOAT, USES_A | HAS_AXIS, ebb_max_along_into(largest_of_rows, a, 1))        \
    X(max_columns, ANY_FLOAT, USES_A | HAS_AXIS, ebb_max_along_into(largest_of_columns, a, 0))     \
    X(axpy,        REAL,      USES_B,                    ebb_axpy(out, 0.5, b))                    \
    X(scal,        REAL,      USES_OUT,                  ebb_scal(out, minus_one))                 \
    X(dot,         REAL,      USES_A | USES_B,           ebb_dot_into(total, a, b))                \
    X(asum,        REAL,      USES_OUT,                  ebb_asum_into(total, a))                  \
    X(nrm2,        REAL,      USES_OUT,                  ebb_nrm2_into(total, a))

#define DEFINE_OURS(name, types, traits, call) static void our_##name(void) { call; }
#define DESCRIBE(name, types, traits, call) {#name, traits, our_##name, {types(name)}},
OPERATIONS(DEFINE_OURS)

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

static const ebb_dtype types[] = {EBB_F16, EBB_F32, EBB_F64};

typedef struct {
    const char *name;
    int traits;
    void (*ours)(void);
    void (*rivals[COUNT_OF(types)])(void);
} operation;

static const operation operations[] = {OPERATIONS(DESCRIBE)};

typedef struct {
    const char *name;
    int matters_to; /* Operations with one of these traits. */
    maker *out, *a, *b;
    int64_t columns; /* If it is not 0, the shape's elements are cut into rows of this length. */
} layout;

#define ALL (USES_OUT | USES_A | USES_B)

static const layout layouts[] = {
    {"dense", ALL, numbers, numbers, numbers, 0},
    {"sliced", ALL, sliced, sliced, sliced, 0},
    {"column-major", STREAMS, transposed, transposed, transposed, 0},
    {"transposed", USES_A, numbers, transposed, numbers, 0},
    {"face", ALL, face, face, face, 0},
    {"broadcast-row", USES_B, numbers, numbers, one_row, 0},
    {"broadcast-column", USES_B, numbers, numbers, one_column, 0},
    {"broadcast-scalar", USES_B, numbers, numbers, one_element, 0},
    {"sliced-rows-of-3", USES_OUT | USES_A, sliced, sliced, sliced, 3},
    {"sliced-rows-of-20", USES_OUT | USES_A, sliced, sliced, sliced, 20},
    {"dense-rows-of-3", HAS_AXIS, numbers, numbers, numbers, 3},
    {"dense-rows-of-20", HAS_AXIS, numbers, numbers, numbers, 20},
    {"broadcast-row-of-3", STREAMS, numbers, numbers, one_row, 3},
    {"broadcast-column-by-3", STREAMS, numbers, numbers, one_column, 3},
};

static bool is_gapless(const layout *form) {
    return form->out == form->a && form->a == form->b &&
           (form->a == numbers || form->a == transposed);
}

static void make_operands(ebb_scope s, const layout *form, ebb_dtype dtype, shape size) {
    const int64_t columns = form->columns ? form->columns : size.columns;
    const int64_t rows = (size.rows * size.columns + columns - 1) / columns;
    const ebb_dtype sum = dtype == EBB_F16 ? EBB_F32 : dtype;
    out = form->out(s, dtype, rows, columns);
    a = form->a(s, dtype, rows, columns);
    b = form->b(s, dtype, rows, columns);
    other = form->out(s, dtype == EBB_F32 ? EBB_F16 : EBB_F32, rows, columns);
    total = ebb_zeros(s, sum);
    row_totals = ebb_zeros(s, sum, rows);
    column_totals = ebb_zeros(s, sum, columns);
    largest = ebb_zeros(s, dtype);
    largest_of_rows = ebb_zeros(s, dtype, rows);
    largest_of_columns = ebb_zeros(s, dtype, columns);
    are_gapless = is_gapless(form);
    minus_one = -1;
}

static bool is_out_of_cache(const shape *size) {
    return size == &shapes[COUNT_OF(shapes) - 1];
}

static const family *family_of(const operation *what, const layout *form, ebb_dtype dtype,
                               const shape *size) {
    if (dtype == EBB_F16)
        return &halves;
    if (!is_gapless(form))
        return &views;
    return is_out_of_cache(size) && (what->traits & STREAMS) ? &streams : &dense;
}

/* Out of cache a pass takes long, so only a few operations try the views there. */
static bool is_worth_timing(const operation *what, const layout *form, const shape *size) {
    if (is_out_of_cache(size) && form != layouts)
        return (what->traits & STREAMS) && (what->traits & USES_A) && form->columns == 0 &&
               (what->traits & form->matters_to);
    return what->traits & form->matters_to;
}

static void time_operations(const layout *form, size_t type, const shape *size) {
    EBB_SCOPE(s);
    bool has_operands = false;
    for (const operation *what = operations; what < operations + COUNT_OF(operations); what++) {
        if (!what->rivals[type] || !is_worth_timing(what, form, size) ||
            !start_cell(family_of(what, form, types[type], size), "ebb_%s %s %s %s", what->name,
                        ebb_dtype_name(types[type]), form->name, size->name))
            continue;
        if (!has_operands)
            make_operands(s, form, types[type], *size);
        has_operands = true;
        time_cell(what->ours, what->rivals[type]);
    }
}

SWEEP(operations) {
    for (size_t form = 0; form < COUNT_OF(layouts); form++)
        for (size_t type = 0; type < COUNT_OF(types); type++)
            for (size_t size = 0; size < COUNT_OF(shapes); size++)
                time_operations(&layouts[form], type, &shapes[size]);
}
