/* Values that are worked out by hand. suites/against_numpy has random ones. */
#include "suites/expressions/common.h"

#include <math.h>

#define TEST_DIVISION(name, T, least)                                                        \
    TEST(name) {                                                                             \
        EBB_SCOPE_ON(s, any_pool());                                                         \
        const ebb_array a = VECTOR(s, T, 7, -7, 7, -7, 5, least, least);                     \
        const ebb_array b = VECTOR(s, T, 2, 2, -2, -2, 0, 0, -1);                            \
        const ebb_array q = ebb_similar(s, a), r = ebb_similar(s, a), t = ebb_similar(s, a); \
        CHECK_OK(ebb_assign("q = a // b; r = a % b; t = fmod(a, b)", q, r, t, a, b));        \
        CHECK_HOLDS(q, T, 3, -4, -4, 3, 0, 0, least);                                        \
        CHECK_HOLDS(r, T, 1, 1, -1, -1, 0, 0, 0);                                            \
        CHECK_HOLDS(t, T, 1, -1, 1, -1, 0, 0, 0);                                            \
    }
TEST_DIVISION(i8_division_floors_and_never_traps, int8_t, INT8_MIN)
TEST_DIVISION(i32_division_floors_and_never_traps, int32_t, INT32_MIN)
TEST_DIVISION(i64_division_floors_and_never_traps, int64_t, INT64_MIN)

TEST(division_by_a_literal_or_a_number_never_traps) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array a = VECTOR(s, int32_t, INT32_MIN, 5), u = VECTOR(s, uint32_t, 9, UINT32_MAX);
    const int zero = 0;
    CHECK_OK(ebb_assign("a = a // -1 + a % -1 + a // 0 + a % zero; u = u // zero + u % 0 + 1 // 0",
                        a, u, zero));
    CHECK_HOLDS(a, int32_t, INT32_MIN, -5);
    CHECK_HOLDS(u, uint32_t, 0, 0);
}

/* Numbers near each power of two, of either sign, wrapped to the type. */
#define EDGES (6 * 64)
static uint64_t edge(int number) {
    const uint64_t size = (UINT64_C(1) << number / 6) + (uint64_t)(number % 3) - 1;
    return number % 6 < 3 ? size : 0 - size;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
#define TEST_ONE_DIVISOR(name, T, dtype)                                                           \
    TEST(name) {                                                                                   \
        EBB_SCOPE(s);                                                                              \
        const ebb_array a = ebb_acquire(s, dtype, EDGES), each = ebb_similar(s, a);                \
        for (int i = 0; i < EDGES; i++)                                                            \
            ((T *)a.data)[i] = (T)edge(i);                                                         \
        for (int i = 0; i < EDGES; i++) {                                                          \
            EBB_SCOPE(inner);                                                                      \
            const T one = (T)edge(i);                                                              \
            CHECK_OK(ebb_fill_exact(each, &one));                                                  \
            CHECK(ebb_item(ebb_eval(inner, "all((a // one == a // each) & (a % one == a % each))", \
                                    a, one, each)) == 1);                                          \
        }                                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
TEST_ONE_DIVISOR(one_i32_divides_as_an_array_of_them_does, int32_t, EBB_I32)
TEST_ONE_DIVISOR(one_u32_divides_as_an_array_of_them_does, uint32_t, EBB_U32)
TEST_ONE_DIVISOR(one_i64_divides_as_an_array_of_them_does, int64_t, EBB_I64)
TEST_ONE_DIVISOR(one_u64_divides_as_an_array_of_them_does, uint64_t, EBB_U64)

TEST(long_and_negative_shifts_leave_no_bit) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array by = VECTOR(s, int8_t, 1, 7, 8, 32, 64, -1);
    const ebb_array a = VECTOR(s, int8_t, -3, -3, -3, -3, -3, -3), b = ebb_similar(s, a);
    const ebb_array c = ebb_ones(s, EBB_I64, 6), d = ebb_acquire(s, EBB_U32, 6);
    CHECK_OK(
        ebb_assign("b = a >> by; a <<= by; c <<= by; d = 0xffffffff >> u32(by)", a, b, c, d, by));
    CHECK_HOLDS(a, int8_t, -6, INT8_MIN, 0, 0, 0, 0);
    CHECK_HOLDS(b, int8_t, -2, -1, -1, -1, -1, -1);
    CHECK_HOLDS(c, int64_t, 2, 128, 256, 4 * GIB, 0, 0);
    CHECK_HOLDS(d, uint32_t, UINT32_MAX / 2, UINT32_MAX / 128, UINT32_MAX / 256, 0, 0, 0);
}

TEST(operators_bind_as_in_python) {
    EBB_SCOPE(s);
    CHECK_HOLDS(ebb_eval(s, "-2 ** 2"), int64_t, -4);
    CHECK_HOLDS(ebb_eval(s, "2 ** 3 ** 2"), int64_t, 512);
    CHECK_HOLDS(ebb_eval(s, "2 ** -1 * 3"), double, 1.5);
    CHECK_HOLDS(ebb_eval(s, "20 - 4 - 3 * 7 // 2 % 4"), int64_t, 14);
    CHECK_HOLDS(ebb_eval(s, "1 | 6 ^ 3 & 1 << 1 + 0"), int64_t, 5);
    CHECK_HOLDS(ebb_eval(s, "1 | 2 == 3"), bool, true);
}

TEST(any_byte_but_0_is_true) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array b = ebb_reinterpret(VECTOR(s, uint8_t, 0, 1, 2, 128), EBB_BOOL);
    const ebb_array n = ebb_acquire(s, EBB_I32, 4), count = ebb_acquire(s, EBB_I64);
    CHECK_OK(ebb_assign("n = b + 2 * (b & True) + 4 * (b == True) + 8 * ~b; count = sum(b)", n,
                        count, b));
    CHECK_HOLDS(n, int32_t, 8, 7, 7, 7);
    CHECK_HOLDS(count, int64_t, 3);
}

TEST(halves_round_only_when_stored_or_cast) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array h = ebb_ones(s, EBB_F16, 1), kept = ebb_acquire(s, EBB_F32, 1);
    const ebb_array cast = ebb_similar(s, kept), stored = ebb_similar(s, kept);
    CHECK_OK(ebb_assign("t = h + 2048; kept = t; cast = f16(t); h = t; stored = h", h, kept, cast,
                        stored));
    CHECK(all_equal(kept, 2049) && all_equal(cast, 2048) && all_equal(stored, 2048));
}

TEST(statements_run_in_order_at_each_point) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = VECTOR(s, float, 1, 2), r = VECTOR(s, float, 9, 12);
    const ebb_array p = VECTOR(s, float, 3, 4), rho = ebb_scalar(s, EBB_F32, 2);
    CHECK_OK(ebb_assign("x += rho * p; r -= rho * p; rho = sqrt(sum(r * r));", x, r, rho, p));
    CHECK_HOLDS(x, float, 7, 10);
    CHECK_HOLDS(r, float, 3, 4);
    CHECK_HOLDS(rho, float, 5);
}

TEST(search_finds_the_first_of_equals_or_the_first_nan) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = ebb_reshape(VECTOR(s, float, 2, 1, 1, 2, 0, NAN, -1, NAN), 2, 4);
    const ebb_array least = ebb_acquire(s, EBB_I64, 2), most = ebb_similar(s, least);
    CHECK_OK(ebb_assign("least = argmin(x, 1); most = argmax(x, 1)", least, most, x));
    CHECK_HOLDS(least, int64_t, 1, 1);
    CHECK_HOLDS(most, int64_t, 0, 1);
    CHECK_HOLDS(ebb_eval(s, "argmax($1)", ebb_transpose(x)), int64_t, 3);
}

TEST(scalars_and_numbers_are_reduced_as_one_term) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array a = ebb_scalar(s, EBB_F32, 7), i = ebb_ones(s, EBB_I64),
                    j = ebb_ones(s, EBB_I64);
    CHECK_OK(ebb_assign("i = argmax(a); j = sum(3); a = mean(a + 1)", a, i, j));
    CHECK(all_equal(i, 0) && all_equal(j, 3) && all_equal(a, 8));
}

TEST(term_that_needs_no_element_still_has_their_shape) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = VECTOR(s, float, 5, 6, 7);
    CHECK_HOLDS(ebb_eval(s, "sum(imag(x) + 1)", x), float, 3);
}

TEST(views_that_repeat_along_either_axis_are_summed_over_short_rows_and_long) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = VECTOR(s, float, 1, 2, 4), y = ebb_acquire(s, EBB_F32, 100);
    CHECK_OK(ebb_eval_into(y, "index(0)"));
    CHECK_HOLDS(ebb_eval(s, "sum($1[:, None] * $2)", y, x), float, 4950 * 7);
    CHECK_HOLDS(ebb_eval(s, "sum($1[:, None] * $2)", x, y), float, 4950 * 7);
}

TEST(statements_share_a_reduction_only_while_its_terms_are_the_same) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = VECTOR(s, float, 1, 5, 3), r = ebb_acquire(s, EBB_F32, 6);
    CHECK_OK(ebb_assign("r[0] = sum(x); r[1] = mean(x); r[2] = min(-x); r[3] = argmax(x); x += 1;"
                        "r[4] = sum(x); r[5] = 2 * sum(x)",
                        r, x));
    CHECK_HOLDS(r, float, 9, 3, -5, 1, 12, 24);
}

TEST(reduction_is_broadcast_back_in_place) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = ebb_reshape(VECTOR(s, float, 1, 3, 10, 20), 2, 2);
    CHECK_OK(ebb_assign("x -= mean(x, axis=-1, keepdims=True)", x));
    CHECK_HOLDS(x, float, -1, 1, -5, 5);
}

TEST(empty_reductions_give_their_identities) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array none = ebb_acquire(s, EBB_F32, 0, 2);
    CHECK_HOLDS(ebb_eval(s, "1 + sum(none, axis=0)", none), float, 1, 1);
    CHECK_HOLDS(ebb_eval(s, "all(none)", none), bool, true);
    CHECK(isnan(ebb_item(ebb_eval(s, "mean(none)", none))));
    CHECK_EQUAL(ebb_eval(s, "max(none, axis=1)", none).dims[0], 0);
}

TEST(target_may_overlap_its_inputs) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array u = VECTOR(s, float, 0, 2, 8, 4, 0);
    const ebb_array m = ebb_reshape(VECTOR(s, float, 1, 2, 3, 4), 2, 2);
    CHECK_OK(ebb_assign("u[1:-1] = (u[:-2] + u[2:]) / 2", u));
    CHECK_HOLDS(u, float, 0, 4, 3, 4, 0);
    CHECK_OK(ebb_eval_into(m, "m[0] + $2", m, ebb_transpose(m)));
    CHECK_HOLDS(m, float, 2, 5, 3, 6);
}

/* With u = i*i + 2*j*j + 3*k*k, the 27 points around one sum to 27 u + 18 * (1 + 2 + 3). */
TEST(stencil_of_27_points_fits_any_device) {
    EBB_SCOPE_ON(s, any_pool());
    static const char *const slices[] = {":-2", "1:-1", "2:"};
    const ebb_array u = ebb_acquire(s, EBB_F32, 5, 6, 7);
    char text[1024] = "-27 * u[1:-1, 1:-1, 1:-1]";
    for (int i = 0; i < 27; i++)
        sprintf(text + strlen(text), " + u[%s, %s, %s]", slices[i / 9], slices[i / 3 % 3],
                slices[i % 3]);
    CHECK_OK(ebb_eval_into(u, "index(0)**2 + 2 * index(1)**2 + 3 * index(2)**2"));
    const ebb_array sums = ebb_eval(s, text, u);
    CHECK(ebb_length(sums) == 60 && all_equal(sums, 108));
}

TEST(targets_of_a_lattice_with_19_velocities_fit_any_device) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array f = ebb_zeros(s, EBB_F32, 19, 4, 5, 6);
    char text[1024] = "";
    for (int i = 0; i < 19; i++)
        sprintf(text + strlen(text), "f[%d, 1:-1, 1:-1, 1:-1] += %d;", i, i);
    CHECK_OK(ebb_assign(text, f));
    for (int i = 0; i < 19; i++)
        CHECK_EQUAL(ebb_item(ebb_sum(s, ebb_select(f, 0, i))), 2 * 3 * 4 * i);
}

TEST(counts_and_large_literals_need_a_target_that_holds_them) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array bytes = ebb_ones(s, EBB_U8, 300), count = ebb_zeros(s, EBB_I32);
    CHECK_STICKS(s, ebb_assign("bytes = (bytes > 0) * 300", bytes), EBB_ERROR_ARGUMENT, "u8(...)");
    CHECK_STICKS(s, ebb_assign("bytes = index(0)", bytes), EBB_ERROR_ARGUMENT, "u8(...)");
    CHECK_STICKS(s, ebb_assign("bytes[0] = sum(bytes)", bytes), EBB_ERROR_ARGUMENT, "u8(...)");
    CHECK_OK(ebb_assign("bytes = where(bytes > 0, 255, 0); count = sum(bytes)", bytes, count));
    CHECK_EQUAL(ebb_item(count), 300 * 255);
}

TEST(twenty_arrays_fit_any_device) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array arrays[20];
    ebb_operand operands[20];
    char text[256] = "$1 = 0";
    for (int i = 0; i < 20; i++) {
        arrays[i] = ebb_acquire(s, EBB_F32, 30, 7);
        operands[i] = (ebb_operand){.array = &arrays[i]};
        CHECK_OK(ebb_fill(arrays[i], i + 1));
        sprintf(text + strlen(text), " + $%d", i + 1);
    }
    CHECK_OK(ebb_assign_list(text, 20, NULL, operands));
    CHECK(all_equal(arrays[0], 210));
}

static void check_same_bits(ebb_array a, ebb_array b) {
    float elements[256];
    CHECK(ebb_length(b) <= 256 && ebb_download(elements, b) == EBB_OK);
    check_holds(HERE, a, EBB_F32, elements, ebb_length(b));
}

TEST(sums_have_the_same_bits_whatever_the_gaps_and_on_the_cpu_as_the_operations) {
    static const int64_t shapes[][2] = {{3, 5}, {1, 200}, {200, 3}, {33, 130}, {250, 256}};
    ebb_pool *pool = any_pool();
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        EBB_SCOPE_ON(s, pool);
        const ebb_array wide = ebb_randn(s, EBB_F32, shapes[i][0], 2 * shapes[i][1] + 1);
        const ebb_array gapped = ebb_every(ebb_slice(wide, 1, 1, wide.dims[1]), 1, 2);
        const ebb_array dense = ebb_similar(s, gapped), squares = ebb_similar(s, gapped);
        CHECK(ebb_copy(dense, gapped) == EBB_OK && ebb_multiply(squares, dense, dense) == EBB_OK);
        for (int axis = -1; axis < 2; axis++) {
            const char *text = axis < 0    ? "sum($1 * $1)"
                               : axis == 0 ? "sum($1 * $1, 0)"
                                           : "sum($1 * $1, 1)";
            const ebb_array sums = ebb_eval(s, text, dense);
            check_same_bits(ebb_eval(s, text, gapped), sums);
            if (device_is("cpu"))
                check_same_bits(sums,
                                axis < 0 ? ebb_sum(s, squares) : ebb_sum_along(s, squares, axis));
        }
    }
}

TEST(device_without_f64_names_the_cast_that_avoids_it) {
    SKIP_IF(REAL == EBB_F64, "the device has f64");
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array i = VECTOR(s, int32_t, 1, 3), y = ebb_zeros(s, EBB_F32, 2);
    const double k = 3;
    CHECK_RAISES(ebb_eval(s, "mean(i)", i), EBB_ERROR_UNSUPPORTED, "Put an operand in f32(...)");
    CHECK_RAISES(ebb_eval(s, "k * 2", k), EBB_ERROR_UNSUPPORTED, "f32");
    CHECK_STICKS(s, ebb_assign("y = i * 0.3", y, i), EBB_ERROR_UNSUPPORTED, "f32(...)");
    CHECK_OK(ebb_assign("y = f32(i) * sqrt(k * k) / 2", y, i, k));
    CHECK_HOLDS(y, float, 1.5F, 4.5F);
}

TEST(products_widen_and_an_empty_one_is_one) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = ebb_reshape(VECTOR(s, int8_t, 100, -3, 100, 5), 2, 2);
    CHECK_HOLDS(ebb_eval(s, "prod(x)", x), int64_t, -150000);
    CHECK_HOLDS(ebb_eval(s, "prod(f32(x), axis=0)", x), float, 10000, -15);
    CHECK_HOLDS(ebb_eval(s, "prod(x[:0])", x), int64_t, 1);
    CHECK_HOLDS(ebb_eval(s, "imag(prod(complex(f32(sign(x[0])), 2)))", x), float, 0);
}
