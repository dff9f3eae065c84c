#include "loops/formulas/reductions.h"

#include "loops/define.h"

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-signed-char-misuse): the arguments are types. */
/* clang-format off */

#define OF_A(ARRAY, NUMBER, Result, T) ARRAY(EBB_READ, T, a)
#define OF_A_AND_B(ARRAY, NUMBER, Result, T) ARRAY(EBB_READ, T, a) ARRAY(EBB_READ, T, b)

#define SUM(T, Result) EBB_AXIS_FOLD(sum_of_##T, OF_A, Result, T, a + b, (Result)a)
#define COMPLEX_SUM(T) EBB_AXIS_FOLD(sum_of_##T, OF_A, T, T, sum_##T(a, b), a)

#define FOR_INTEGERS(T)                                                                            \
    SUM(T, uint64_t)                                                                               \
    EBB_AXIS_FOLD(min_of_##T, OF_A, T, T, a < b ? a : b, (T)a)                                     \
    EBB_AXIS_FOLD(max_of_##T, OF_A, T, T, a > b ? a : b, (T)a)

/* A NaN on the right fails the comparison, and so is picked too. */
#define FOR_FLOATS(T, Result)                                                                      \
    SUM(T, Result)                                                                                 \
    EBB_AXIS_FOLD(min_of_##T, OF_A, T, T,                                                          \
             widen_##T(a) < widen_##T(b) || isnan(widen_##T(a)) ? a : b, stored_a)                 \
    EBB_AXIS_FOLD(max_of_##T, OF_A, T, T,                                                          \
             widen_##T(a) > widen_##T(b) || isnan(widen_##T(a)) ? a : b, stored_a)

#define FOR_BLAS(T)                                                                                \
    EBB_FOLD(asum_of_##T, OF_A, T, T, a + b, ebb_fabs(a))                                          \
    EBB_FOLD(dot_of_##T, OF_A_AND_B, T, T, a + b, a * b)                                           \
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
FOR_FLOATS(double, double)
FOR_FLOATS(float, float)
FOR_FLOATS(ebb_f16, float)
COMPLEX_SUM(ebb_c128)
COMPLEX_SUM(ebb_c64)
FOR_BLAS(double)
FOR_BLAS(float)

#define REAL_NUMBERS_AND_BOOLS(name)                                                               \
    EBB_FLOAT_VARIANTS(name), EBB_INTEGER_VARIANTS(name, int), EBB_VARIANT(EBB_BOOL, name##_truth)

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses, bugprone-signed-char-misuse) */

const ebb_variant ebb_sum_variants[] = {
    REAL_NUMBERS_AND_BOOLS(sum_of), EBB_COMPLEX_VARIANTS(sum_of), {.dtype = EBB_BIT}, {0}};
const ebb_variant ebb_count_variants[] = {
    {.dtype = EBB_BIT}, EBB_VARIANT(EBB_BOOL, sum_of_truth), {0}};
const ebb_variant ebb_min_variants[] = {REAL_NUMBERS_AND_BOOLS(min_of), {0}};
const ebb_variant ebb_max_variants[] = {REAL_NUMBERS_AND_BOOLS(max_of), {0}};
const ebb_variant ebb_asum_variants[] = {EBB_REAL_VARIANTS(asum_of), {0}};
const ebb_variant ebb_dot_variants[] = {EBB_REAL_VARIANTS(dot_of), {0}};
const ebb_variant ebb_scaled_square_variants[] = {EBB_REAL_VARIANTS(norm_of), {0}};
const ebb_variant ebb_plain_square_variants[] = {EBB_REAL_VARIANTS(plain_squares_of), {0}};
