#include "loops/formulas/reductions.h"

#include "loops/define.h"
#include "os/sizes.h"

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-signed-char-misuse): the arguments are types. */
/* clang-format off */

#define OF_A(ARRAY, NUMBER, Result, T) ARRAY(EBB_READ, T, a)
#define OF_A_AND_B(ARRAY, NUMBER, Result, T) ARRAY(EBB_READ, T, a) ARRAY(EBB_READ, T, b)

#define SUM(T, Result) EBB_AXIS_FOLD(sum_of_##T, OF_A, Result, T, a + b, (Result)a)
#define COMPLEX_SUM(T) EBB_AXIS_FOLD(sum_of_##T, OF_A, T, T, sum_##T(a, b), a)
#define PRODUCT(T, combine) EBB_AXIS_FOLD(product_of_##T, OF_A, T, T, combine, a)

#define FOR_INTEGERS(T)                                                                            \
    SUM(T, uint64_t)                                                                               \
    EBB_AXIS_FOLD(min_of_##T, OF_A, T, T, a < b ? a : b, (T)a)                                     \
    EBB_AXIS_FOLD(max_of_##T, OF_A, T, T, a > b ? a : b, (T)a)

#define EXTREMES_OF(T)                                                                             \
    EBB_AXIS_FOLD(min_of_##T, OF_A, T, T, lesser_##T(a, b), stored_a)                              \
    EBB_AXIS_FOLD(max_of_##T, OF_A, T, T, greater_##T(a, b), stored_a)

#define FOR_BLAS(T)                                                                                \
    EBB_FOLD(asum_of_##T, OF_A, T, T, a + b, ebb_fabs(a))                                          \
    EBB_AXIS_FOLD(dot_of_##T, OF_A_AND_B, T, T, a + b, a * b)                                      \
    EBB_FOLD(plain_squares_of_##T, OF_A, T, T, a + b, capped_square_##T(a))                        \
    EBB_QUOTED_FOLD(norm_of_##T, OF_A, squares_##T, T, EBB_WITHOUT_COLUMNS,                        \
                    "#define COMBINE all_squares_" #T "(a, b)\n"                                   \
                    "#define TERM scaled_square_" #T "(a)\n"                                       \
                    "#define FINISH root_of_squares_" #T,                                          \
                    all_squares_##T(a, b), scaled_square_##T(a))

FOR_INTEGERS(int64_t)
FOR_INTEGERS(int32_t)
FOR_INTEGERS(int16_t)
FOR_INTEGERS(int8_t)
FOR_INTEGERS(uint64_t)
FOR_INTEGERS(uint32_t)
FOR_INTEGERS(uint16_t)
FOR_INTEGERS(uint8_t)
FOR_INTEGERS(truth)
EXTREMES_OF(double)
EXTREMES_OF(float)
EXTREMES_OF(ebb_f16)
EXTREMES_OF(ebb_bf16)
SUM(double, double)
SUM(float, float)
SUM(ebb_bf16, float)
COMPLEX_SUM(ebb_c128)
COMPLEX_SUM(ebb_c64)
PRODUCT(uint64_t, a * b)
PRODUCT(double, a * b)
PRODUCT(float, a * b)
PRODUCT(ebb_c128, product_ebb_c128(a, b))
PRODUCT(ebb_c64, product_ebb_c64(a, b))
FOR_BLAS(double)
FOR_BLAS(float)

/* Only a map's loops can use F16C. So on the CPU, halves are summed by way of two maps. */
#define INTO_TOTAL(ARRAY, NUMBER, To, T) ARRAY(EBB_UPDATED, To, total) ARRAY(EBB_READ, T, a)
EBB_MAP(widen_halves, EBB_UNARY, float, ebb_f16, out = a)
EBB_MAP(add_halves, INTO_TOTAL, float, ebb_f16, total += a)

static void map_halves(const ebb_formula *map, ebb_track floats, ebb_track halves, size_t length,
                       size_t rows) {
    ebb_loop *const *loops = halves.step == sizeof(ebb_f16) ? map->dense : map->strided;
    loops[ebb_level]((ebb_track[]){floats, halves}, length, rows);
}

static void sum_rows_of_halves(const ebb_track tracks[], size_t length, size_t rows) {
    _Alignas(64) float leaf[EBB_INTERNAL_LEAF(float)];
    ebb_track halves = tracks[1];
    ebb_track wide[] = {tracks[0], {(char *)leaf, sizeof *leaf, length * sizeof *leaf}};
    const size_t most_rows = rows > 1 ? EBB_INTERNAL_LEAF(float) / length : 1;
    for (size_t count; rows > 0; rows -= count) {
        count = ebb_smaller(rows, most_rows);
        map_halves(&widen_halves_formula, wide[1], halves, length, count);
        sum_of_float_formula.dense[ebb_level](wide, length, count);
        halves.data += count * halves.pitch;
        wide[0].data += count * wide[0].pitch;
    }
}

static void sum_columns_of_halves(void *totals, const ebb_track *input, size_t columns,
                                  size_t rows) {
    const ebb_track floats = {totals, sizeof(float), 0};
    const ebb_track rest = {input->data + input->pitch, input->step, input->pitch};
    map_halves(&widen_halves_formula, floats, *input, columns, 1);
    if (rows > 1)
        map_halves(&add_halves_formula, floats, rest, columns, rows - 1);
}

static const ebb_fold sum_of_ebb_f16_fold = {
    EBB_REDUCER(sum_of_float, float), .dense_columns = EBB_AT_EVERY_LEVEL(sum_columns_of_halves),
    sum_columns_of_halves, sum_of_float_merge_columns};
EBB_FORMULA(sum_of_ebb_f16, OF_A, float, ebb_f16,
            "#define RESULT float\n#define COMBINE a + b\n#define TERM a",
            EBB_AT_EVERY_LEVEL(sum_rows_of_halves), EBB_AT_EVERY_LEVEL(sum_rows_of_halves),
            NULL, &sum_of_ebb_f16_fold)

#define REAL_NUMBERS_AND_BOOLS(name)                                                               \
    EBB_FLOAT_VARIANTS(name), EBB_INTEGER_VARIANTS(name, int), EBB_VARIANT(EBB_BOOL, name##_truth)

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses, bugprone-signed-char-misuse) */

const ebb_variant ebb_sum_variants[] = {
    REAL_NUMBERS_AND_BOOLS(sum_of), EBB_COMPLEX_VARIANTS(sum_of), {.dtype = EBB_BIT}, {0}};
const ebb_variant ebb_product_variants[] = {EBB_REAL_VARIANTS(product_of),
                                            EBB_COMPLEX_VARIANTS(product_of),
                                            EBB_VARIANT(EBB_U64, product_of_uint64_t),
                                            EBB_VARIANT(EBB_I64, product_of_uint64_t),
                                            {0}};
const ebb_variant ebb_count_variants[] = {
    {.dtype = EBB_BIT}, EBB_VARIANT(EBB_BOOL, sum_of_truth), {0}};
const ebb_variant ebb_min_variants[] = {REAL_NUMBERS_AND_BOOLS(min_of), {0}};
const ebb_variant ebb_max_variants[] = {REAL_NUMBERS_AND_BOOLS(max_of), {0}};
const ebb_variant ebb_asum_variants[] = {EBB_REAL_VARIANTS(asum_of), {0}};
const ebb_variant ebb_dot_variants[] = {EBB_REAL_VARIANTS(dot_of), {0}};
const ebb_variant ebb_scaled_square_variants[] = {EBB_REAL_VARIANTS(norm_of), {0}};
const ebb_variant ebb_plain_square_variants[] = {EBB_REAL_VARIANTS(plain_squares_of), {0}};
