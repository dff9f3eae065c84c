/* Our own gemm and gemv with transposed matrices, beside their untransposed selves, and on tiny
 * matrices beside a plain loop. */
#include "sweep.h"

#define GEMM_ALLOWANCE 30

static const family turned = {"gemm and gemv, transposed", 0.8, .allowance = GEMM_ALLOWANCE};
static const family tiny = {"gemm and gemv, sides of 2 to 8", 0.8, .allowance = GEMM_ALLOWANCE};

static const family narrow = {"gemm with few columns, against a plain loop", 0.8,
                              .allowance = GEMM_ALLOWANCE};

/* For gemv, c and b are vectors. */
typedef struct {
    ebb_array c, a, b;
} operands;

static operands plain, given;

static void multiply(const operands *all) {
    if (all->c.rank == 1)
        ebb_gemv(all->c, 1, all->a, all->b, 0);
    else
        ebb_gemm(all->c, 1, all->a, all->b, 0);
}

static void multiply_given(void) {
    multiply(&given);
}

static void multiply_plain(void) {
    multiply(&plain);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type. */
#define BY_HAND(T)                                                                               \
    static void by_hand_##T(void) {                                                              \
        T *restrict c = plain.c.data;                                                            \
        const T *restrict a = plain.a.data, *restrict b = plain.b.data;                          \
        const int64_t rows = plain.a.dims[0], n = plain.a.dims[1], columns = plain.c.strides[0]; \
        for (int64_t i = 0; i < rows; i++)                                                       \
            for (int64_t j = 0; j < columns; j++) {                                              \
                T sum = 0;                                                                       \
                for (int64_t k = 0; k < n; k++)                                                  \
                    sum += a[i * n + k] * b[k * columns + j];                                    \
                c[i * columns + j] = sum;                                                        \
            }                                                                                    \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

BY_HAND(float)
BY_HAND(double)

/* In a form's name, each letter says whether c, a or b is transposed. A vector's is v. */
static const char *const forms[] = {"vnv", "vtv", "nnn", "nnt", "ntn",
                                    "ntt", "tnn", "tnt", "ttn", "ttt"};

static ebb_array as_form_says(ebb_array matrix, char letter) {
    return letter == 't' ? ebb_transpose(matrix) : matrix;
}

static void time_product(const char *form, ebb_dtype dtype, int64_t n) {
    const bool is_tiny = n <= 8, is_gemv = form[0] == 'v';
    const bool is_plain = form[0] != 't' && form[1] != 't' && form[2] != 't';
    if ((is_plain && !is_tiny) || (!is_gemv && n > 600) ||
        !start_cell(is_tiny ? &tiny : &turned, "ebb_%s %s %s %dx%d", is_gemv ? "gemv" : "gemm",
                    ebb_dtype_name(dtype), form, (int)n, (int)n))
        return;
    EBB_SCOPE(s);
    plain.a = ebb_rand(s, dtype, n, n);
    plain.b = is_gemv ? ebb_rand(s, dtype, n) : ebb_rand(s, dtype, n, n);
    plain.c = ebb_similar(s, plain.b);
    given = (operands){as_form_says(plain.c, form[0]), as_form_says(plain.a, form[1]),
                       as_form_says(plain.b, form[2])};
    time_cell(multiply_given, !is_tiny           ? multiply_plain
                              : dtype == EBB_F32 ? by_hand_float
                                                 : by_hand_double);
}

static void time_narrow_product(int64_t rows, int64_t depth, int64_t columns) {
    if (!start_cell(&narrow, "ebb_gemm f32 narrow %dx%dx%d", (int)rows, (int)depth, (int)columns))
        return;
    EBB_SCOPE(s);
    plain = (operands){ebb_acquire(s, EBB_F32, rows, columns), ebb_rand(s, EBB_F32, rows, depth),
                       ebb_rand(s, EBB_F32, depth, columns)};
    time_cell(multiply_plain, by_hand_float);
}

SWEEP(narrow_products) {
    static const int64_t widths[] = {1, 3, 10, 31};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        time_narrow_product(5003, 3, widths[i]);
        time_narrow_product(1003, 13, widths[i]);
        time_narrow_product(301, 203, widths[i]);
    }
}

SWEEP(matrices) {
    static const int64_t sides[] = {2,  3,  4,  5,   6,   7,    8,    10,
                                    16, 32, 90, 333, 600, 1000, 1024, 4096};
    for (size_t form = 0; form < COUNT_OF(forms); form++) {
        for (size_t side = 0; side < COUNT_OF(sides); side++) {
            time_product(forms[form], EBB_F32, sides[side]);
            time_product(forms[form], EBB_F64, sides[side]);
        }
    }
}
