/* The triangular solve. A large triangle is two smaller ones and a rectangle, which gemv takes. */
#include "ops/blas/gemv.h"
#include "ops/builtin.h"

#include "ops/blas/trsv_kernels.h"

/* Up to this many rows, the CPU's plain loop is quicker than a further cut. */
#define HOST_ROWS 32

typedef struct {
    ebb_stream *stream;
    bool is_upper, is_unit;
} solving;

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
/* clang-format off */

/* Column by column, so that no subtraction waits for the one before it. */
#define DEFINE_HOST_SOLVE(T)                                                                       \
    static void solve_##T(const ebb_array *vector, const ebb_array *matrix, solving how) {         \
        const int64_t count = vector->dims[0], sign = how.is_upper ? -1 : 1;                       \
        const int64_t first = how.is_upper ? count - 1 : 0, step = sign * vector->strides[0];      \
        const int64_t down = sign * matrix->strides[0], right = sign * matrix->strides[1];         \
        T *x = (T *)vector->data + first * vector->strides[0];                                     \
        const T *a = (const T *)matrix->data + first * (matrix->strides[0] + matrix->strides[1]);  \
        for (int64_t j = 0; j < count; j++) {                                                      \
            const T solved = how.is_unit ? x[j * step] : x[j * step] / a[j * (down + right)];      \
            x[j * step] = solved;                                                                  \
            _Pragma("GCC unroll 1") for (int64_t i = j + 1; i < count; i++)                        \
                x[i * step] -= a[i * down + j * right] * solved;                                   \
        }                                                                                          \
    }

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_HOST_SOLVE(float)
DEFINE_HOST_SOLVE(double)

static ebb_status solve_small(const ebb_array *x, const ebb_array *a, solving how) {
    static const ebb_builtin of_floats = {.kernel = ebb_internal_kernel_trsv_float};
    static const ebb_builtin of_doubles = {.kernel = ebb_internal_kernel_trsv_double};
    if (!ebb_stream_is_host(how.stream))
        return ebb_bind_and_run(ebb_builtin_job(x->dtype == EBB_F32 ? &of_floats : &of_doubles,
                                                how.stream, ebb_internal_box_1(1)),
                                (const void *[]){x, a, &how.is_upper, &how.is_unit});
    (x->dtype == EBB_F32 ? solve_float : solve_double)(x, a, how);
    ebb_count_launch_on(x);
    return EBB_OK;
}

typedef struct {
    int64_t start, stop;
} span;

static ebb_array part_of(const ebb_array *x, span rows) {
    return ebb_slice(*x, 0, rows.start, rows.stop);
}

static ebb_array block_of(const ebb_array *a, span rows, span columns) {
    return ebb_slice(part_of(a, rows), 1, columns.start, columns.stop);
}

static ebb_status solve(ebb_array x, ebb_array a, solving how) {
    const int64_t count = x.dims[0],
                  small = ebb_stream_is_host(how.stream) ? HOST_ROWS : GROUP_ROWS;
    if (count <= small)
        return solve_small(&x, &a, how);
    const int64_t cut = ebb_divide_up(count, 2 * small) * small;
    const span halves[] = {{0, cut}, {cut, count}};
    const span early = halves[how.is_upper], late = halves[!how.is_upper];
    EBB_TRY(solve(part_of(&x, early), block_of(&a, early, early), how));
    EBB_TRY(ebb_gemv(part_of(&x, late), -1, block_of(&a, late, early), part_of(&x, early), 1));
    return solve(part_of(&x, late), block_of(&a, late, late), how);
}

static ebb_status check_and_solve(ebb_operation *operation, const ebb_array *x, const ebb_array *a,
                                  ebb_triangle triangle) {
    const ebb_variant *picked;
    EBB_TRY(ebb_operation_check(operation));
    EBB_TRY(ebb_check_types_from(operation, 0));
    EBB_TRY(ebb_pick_variant(ebb_gemv_variants, x->dtype, &picked));
    EBB_TRY(ebb_check_rank(operation, 0, 1));
    EBB_TRY(ebb_check_rank(operation, 1, 2));
    if (a->dims[0] != x->dims[0] || a->dims[1] != x->dims[0])
        return ebb_fail(EBB_ERROR_ARGUMENT, "a must be %s",
                        ebb_shape_text(x->dtype, 2, (int64_t[]){x->dims[0], x->dims[0]}).chars);
    if ((unsigned)triangle > EBB_UNIT_UPPER)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the triangle must be EBB_LOWER, EBB_UPPER, "
                                            "EBB_UNIT_LOWER or EBB_UNIT_UPPER");
    EBB_TRY(ebb_check_apart(operation, false));
    if (ebb_array_is_empty(x))
        return EBB_OK;
    EBB_TRY(ebb_operation_start(operation));
    return solve(*x, *a,
                 (solving){operation->stream, triangle == EBB_UPPER || triangle == EBB_UNIT_UPPER,
                           triangle == EBB_UNIT_LOWER || triangle == EBB_UNIT_UPPER});
}

ebb_status ebb_trsv(ebb_array x, ebb_array a, ebb_triangle triangle) {
    ebb_operation operation = {"solve a triangular system", 1, .operands = {{"x", &x}, {"a", &a}}};
    return ebb_operation_end(&operation, check_and_solve(&operation, &x, &a, triangle));
}
