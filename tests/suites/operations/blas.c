#include "suites/operations/samples.h"

static const ebb_dtype types[] = {EBB_F32, EBB_F64, EBB_C64, EBB_C128};

/* In quarters, which every type holds exactly. */
static exact choose_factor(bench b, ebb_dtype dtype) {
    exact value = (choose(b, 17) - 8) / 4.0L;
    return is_complex(dtype) ? value + I * (choose(b, 5) - 2) : value;
}

static void check_results(bench b, sample out, const exact *expected, long double epsilons,
                          long double scale) {
    exact *results = download_exactly(b, out.view);
    for (int64_t i = 0; i < out.length; i++)
        CHECK_NEAR(out.view.dtype, results[i], expected[i], epsilons, scale);
}

TEST(axpy_scal_and_rot_match_the_reference) {
    ebb_pool *pool = any_pool();
    for (int trial = 0; trial < 26; trial++) {
        OPEN_BENCH(b, pool, trial);
        ebb_dtype dtype = narrowed(types[trial % 2]);
        shape of =
            trial < 24 ? choose_shape(b, trial % 5, trial % 5 < 3 ? 40 : 3) : (shape){1, {70001}};
        sample x = make_sample(b, dtype, of, trial % 3);
        sample y = make_sample(b, dtype, of, trial % 3);
        exact c = choose_factor(b, dtype);
        exact s = choose_factor(b, dtype);
        ebb_coefficient first = make_coefficient(b, dtype, c, trial & 2);
        ebb_coefficient second = make_coefficient(b, dtype, s, trial & 4);
        CHECK_OK(ebb_axpy(y.view, first, x.view));
        CHECK_OK(ebb_scal(x.view, second));
        CHECK_OK(ebb_rot(x.view, y.view, first, second));
        for (int64_t i = 0; i < x.length; i++) {
            exact new_y = y.values[i] + c * x.values[i];
            exact new_x = s * x.values[i];
            x.values[i] = c * new_x + s * new_y;
            y.values[i] = c * new_y - s * new_x;
        }
        check_results(b, x, x.values, 3, 40);
        check_results(b, y, y.values, 3, 40);
        check_frame(b, x);
        check_frame(b, y);
    }
}

TEST(rotg_gives_the_rotation_that_blas_defines) {
    /* a and b, then r, z, c and s. */
    static const double cases[][6] = {{3, 4, 5, 1 / 0.6, 0.6, 0.8},
                                      {-4, 3, -5, -0.6, 0.8, -0.6},
                                      {3, -4, -5, -1 / 0.6, -0.6, 0.8},
                                      {-2, 0, -2, 0, 1, 0},
                                      {0, -2, -2, 1, 0, 1},
                                      {0, 0, 0, 0, 1, 0},
                                      {3e30, 4e30, 5e30, 1 / 0.6, 0.6, 0.8},
                                      {4e-30, 3e-30, 5e-30, 0.6, 0.8, 0.6}};
    EBB_SCOPE_ON(s, any_pool());
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        const double *row = cases[i / 2];
        ebb_array x[4];
        for (int k = 0; k < 4; k++)
            x[k] = ebb_scalar(s, narrowed(types[i % 2]), k < 2 ? row[k] : NAN);
        CHECK_OK(ebb_rotg(x[0], x[1], x[2], x[3]));
        for (int k = 0; k < 4; k++)
            CHECK_NEAR(narrowed(types[i % 2]), ebb_item(x[k]), row[2 + k], 3, fabs(row[2 + k]));
    }
}

/* With n = 0, it is gemv. Where beta is 0, the output starts as NaN. */
static void check_product(bench b, ebb_dtype dtype, int64_t m, int64_t n, int64_t k, int variant) {
    layout kind = variant % 5 == 4 ? SCATTERED : variant % 5 != 0;
    sample a = make_sample(b, dtype, (shape){2, {m, k}},
                           kind == SCATTERED && choose(b, 2) ? PADDED : kind);
    sample x = make_sample(b, dtype, (shape){n ? 2 : 1, {k, n}}, kind);
    sample c = make_sample(b, dtype, (shape){n ? 2 : 1, {m, n}}, kind);
    exact alpha = choose_factor(b, dtype);
    exact beta = variant % 3 ? choose_factor(b, dtype) : 0;
    ebb_coefficient first = make_coefficient(b, dtype, alpha, variant & 1);
    ebb_coefficient second = make_coefficient(b, dtype, beta, variant & 2);
    if (beta == 0)
        CHECK_OK(ebb_fill(c.view, NAN));
    uint64_t waits_before = waits(b.device.pool);
    CHECK_OK(n ? ebb_gemm(c.view, first, a.view, x.view, second)
               : ebb_gemv(c.view, first, a.view, x.view, second));
    CHECK(variant < 4 ||
          waits(b.device.pool) == waits_before); /* The first ones grow the workspace. */

    int64_t columns = n ? n : 1;
    for (int64_t i = 0; i < c.length; i++) {
        exact sum = 0;
        for (int64_t inner = 0; inner < k; inner++)
            sum += a.values[i / columns * k + inner] * x.values[inner * columns + i % columns];
        c.values[i] = alpha * sum + beta * c.values[i];
    }
    check_results(b, c, c.values, 2, 32 * (k + 1));
    check_frame(b, c);
}

TEST(gemm_matches_the_reference) {
    ebb_pool *pool = any_pool();
    for (int trial = 0; trial < 120; trial++) {
        OPEN_BENCH(b, pool, trial);
        int64_t most = trial % 7 < 2 ? 2 : 45;
        check_product(b, narrowed(types[trial / 30]), 1 + choose(b, most),
                      1 + choose(b, trial % 7 == 1 ? 45 : most),
                      trial % 11 == 10 ? 0 : 1 + choose(b, 20), trial);
    }
}

TEST(gemv_matches_the_reference) {
    ebb_pool *pool = any_pool();
    for (int trial = 0; trial < 60; trial++) {
        OPEN_BENCH(b, pool, trial);
        check_product(b, narrowed(types[trial / 30]), 1 + choose(b, trial % 7 ? 40 : 1), 0,
                      trial % 11 == 10 ? 0 : 1 + choose(b, trial % 13 ? 150 : 1), trial);
    }
}

TEST(alpha_of_zero_reads_no_input) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array y = ebb_ones(s, REAL, 70000);
    ebb_array x = ebb_similar(s, y);
    CHECK_OK(ebb_fill(x, NAN));
    CHECK_OK(ebb_axpy(y, 0, x));
    CHECK_OK(ebb_axpy(y, ebb_scalar(s, REAL, 0), x));
    ebb_array square = ebb_reshape(ebb_slice(x, 0, 0, 16), 4, 4);
    CHECK_OK(ebb_gemm(ebb_reshape(ebb_slice(y, 0, 0, 16), 4, 4), 0, square, square, 1));
    CHECK(all_equal(y, 1));
}

TEST(rot_may_take_its_own_scalars_as_the_rotation) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array x = ebb_scalar(s, REAL, 3);
    ebb_array y = ebb_scalar(s, REAL, 4);
    CHECK(ebb_rot(x, y, x, y) == EBB_OK && ebb_item(x) == 25 && ebb_item(y) == 0);
}

TEST(coefficients_are_written_as_numbers_of_any_kind) {
    ebb_c64 value;
    EBB_SCOPE_ON(s, any_pool());
    ebb_array one = ebb_ones(s, EBB_C64, 1, 1);
    ebb_array c = ebb_ones(s, EBB_C64, 1, 1);
    CHECK_OK(ebb_gemm(c, 2 + 3 * I, one, one, 1));
    CHECK_OK(ebb_gemm(c, ((ebb_c128){0, 1}), one, one, ((ebb_c64){0, 2})));
    CHECK(ebb_download(&value, c) == EBB_OK && value.re == -6 && value.im == 7);
}

/* One step of an LU factorisation, whose three operands interleave in memory. */
TEST(blocks_of_one_matrix_are_multiplied) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array all = ebb_ones(s, REAL, 8, 8);
    ebb_array top = ebb_slice(all, 0, 0, 3);
    ebb_array bottom = ebb_slice(all, 0, 3, 8);
    ebb_array corner = ebb_slice(bottom, 1, 3, 8);
    CHECK_OK(ebb_gemm(corner, -1, ebb_slice(bottom, 1, 0, 3), ebb_slice(top, 1, 3, 8), 1));
    CHECK(all_equal(corner, -2) && all_equal(top, 1));
}

static sample matrix_in_either_order(bench b, ebb_dtype dtype, int64_t rows, int64_t columns) {
    if (choose(b, 2))
        return make_sample(b, dtype, (shape){2, {rows, columns}}, PACKED);
    sample turned = make_sample(b, dtype, (shape){2, {columns, rows}}, PACKED);
    turned.view = ebb_transpose(turned.view);
    turned.values = download_exactly(b, turned.view);
    return turned;
}

/* With one column, it is gemv. */
static void check_in_any_order(bench b, int64_t m, int64_t n, int64_t depth) {
    const ebb_dtype dtype = choose(b, 2) ? EBB_F32 : EBB_F64;
    const double beta = choose(b, 2) ? 0 : 0.5;
    sample left = matrix_in_either_order(b, dtype, m, depth);
    sample right = matrix_in_either_order(b, dtype, depth, n);
    sample c = matrix_in_either_order(b, dtype, m, n);
    if (beta == 0)
        CHECK_OK(ebb_fill(c.view, NAN));
    CHECK_OK(n > 1 ? ebb_gemm(c.view, -2, left.view, right.view, beta)
                   : ebb_gemv(ebb_select(c.view, 1, 0), -2, left.view, ebb_select(right.view, 1, 0),
                              beta));
    exact *results = download_exactly(b, c.view);
    for (int64_t i = 0; i < m * n; i++) {
        exact sum = 0;
        for (int64_t k = 0; k < depth; k++)
            sum += left.values[i / n * depth + k] * right.values[k * n + i % n];
        CHECK_NEAR(dtype, results[i], -2 * sum + beta * c.values[i], 2, 32 * depth);
    }
}

TEST(small_products_match_the_reference_at_every_size_and_in_any_order) {
    SKIP_IF(!device_is("cpu"), "only the CPU has a way of its own for small products");
    ebb_pool *pool = any_pool();
    for (int trial = 0; trial < 1600; trial++) {
        OPEN_BENCH(b, pool, trial);
        check_in_any_order(b, 1 + trial % 20, 1 + trial / 20 % 20, 1 + choose(b, 20));
    }
}

TEST(gemv_takes_long_rows_and_columns_in_either_order) {
    SKIP_IF(!device_is("cpu"), "only the CPU has a way of its own for a transposed matrix");
    ebb_pool *pool = any_pool();
    for (int trial = 0; trial < 24; trial++) {
        OPEN_BENCH(b, pool, trial);
        if (trial % 2)
            check_in_any_order(b, 2100 + choose(b, 99), 1, 2 + choose(b, 9));
        else
            check_in_any_order(b, 2 + choose(b, 50), 1, 100 + choose(b, 400));
    }
}
