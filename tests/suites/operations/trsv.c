#include "suites/operations/samples.h"

/* The diagonal dominates, so the solution is well conditioned. What must not be read is NaN. */
static void check_solve(bench b, ebb_dtype dtype, int64_t n, ebb_triangle triangle) {
    const bool is_upper = triangle == EBB_UPPER || triangle == EBB_UNIT_UPPER;
    const bool is_unit = triangle == EBB_UNIT_LOWER || triangle == EBB_UNIT_UPPER;
    const sample a = make_sample(b, dtype, (shape){2, {n, n}}, choose(b, 3));
    const sample x = make_sample(b, dtype, (shape){1, {n}}, choose(b, 3));
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = 0; j < n; j++)
            a.values[i * n + j] = (j > i) == is_upper ? a.values[i * n + j] / (4 * n) : NAN;
        a.values[i * n + i] = is_unit ? NAN : 1 + choose(b, 8) / 4.0L;
    }
    upload_sample(b, a);
    CHECK_OK(ebb_trsv(x.view, a.view, triangle));
    const exact *solved = download_exactly(b, x.view);
    for (int64_t step = 0; step < n; step++) {
        const int64_t i = is_upper ? n - 1 - step : step;
        for (int64_t j = is_upper ? i + 1 : 0; j < (is_upper ? n : i); j++)
            x.values[i] -= a.values[i * n + j] * x.values[j];
        x.values[i] /= is_unit ? 1 : creall(a.values[i * n + i]);
        CHECK_NEAR(dtype, solved[i], x.values[i], 8, 4);
    }
    check_frame(b, x);
}

TEST(trsv_matches_substitution) {
    static const int64_t sizes[] = {0, 1, 2, 7, 32, 33, 64, 65, 150};
    ebb_pool *pool = any_pool();
    for (size_t trial = 0; trial < 4 * COUNT_OF(sizes); trial++) {
        OPEN_BENCH(b, pool, trial);
        check_solve(b, choose(b, 2) ? EBB_F32 : REAL, sizes[trial / 4], (ebb_triangle)(trial % 4));
    }
}

TEST(trsv_refuses_what_does_not_fit) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array a = ebb_ones(s, EBB_F32, 3, 3), x = ebb_ones(s, EBB_F32, 3);
    CHECK_FAILS(ebb_trsv(x, ebb_slice(a, 0, 0, 2), EBB_LOWER), EBB_ERROR_ARGUMENT,
                "a must be f32[3][3]");
    CHECK_FAILS(ebb_trsv(ebb_select(a, 0, 0), a, EBB_LOWER), EBB_ERROR_ARGUMENT, "x overlaps a");
    CHECK_FAILS(ebb_trsv(x, a, (ebb_triangle)'L'), EBB_ERROR_ARGUMENT, "must be EBB_LOWER");
    ebb_stream_clear_error(ebb_pool_stream(s.pool));
    CHECK(all_equal(x, 1));
}
