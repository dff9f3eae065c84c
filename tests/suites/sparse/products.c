/* spmv and spmm against plain C in higher precision. */
#include "suites/sparse/matrices.h"

#define A_VECTOR (-1)

static exact choose_factor(bench b, ebb_dtype dtype) {
    static const exact factors[] = {1, 0, -0.5, 2 + 0.25 * I, 1, -3 * I};
    const exact chosen = factors[choose(b, COUNT_OF(factors))];
    return is_complex(dtype) ? chosen : creall(chosen) + cimagl(chosen);
}

static long double size_of_term(exact term) {
    return fabsl(creall(term)) + fabsl(cimagl(term));
}

static void check_element(const sparse_sample *a, sample dense, int64_t row, int64_t column,
                          exact alpha, exact scaled_old, exact actual) {
    const int64_t n = dense.view.rank == 2 ? dense.view.dims[1] : 1;
    const int64_t end = index_at(a->row_starts, row / a->height + 1);
    exact sum = 0;
    long double scale = 0;
    for (int64_t entry = index_at(a->row_starts, row / a->height); entry < end; entry++) {
        for (int64_t k = 0; k < a->width; k++) {
            const exact term =
                a->values.values[(entry * a->height + row % a->height) * a->width + k] *
                dense.values[(index_at(a->columns, entry) * a->width + k) * n + column];
            sum += term;
            scale += size_of_term(term);
        }
    }
    CHECK_NEAR(dense.view.dtype, actual, alpha * sum + scaled_old, 8,
               cabsl(alpha) * scale + cabsl(scaled_old));
}

/* The columns may be A_VECTOR, for spmv. What a factor of 0 multiplies is NaN. */
static void check_product(bench b, ebb_dtype dtype, outline of, int64_t columns) {
    const sparse_sample a = make_matrix(b, dtype, of);
    const int rank = columns < 0 ? 1 : 2;
    const int64_t n = llabs(columns);
    const sample dense = choose_sample(b, dtype, (shape){rank, {a.matrix.column_count, n}});
    const sample out = choose_sample(b, dtype, (shape){rank, {a.rows * a.height, n}});
    const exact alpha = choose_factor(b, dtype), beta = choose(b, 2) * choose_factor(b, dtype);
    if (alpha == 0)
        CHECK(ebb_fill(dense.view, NAN) == EBB_OK && ebb_fill(a.values.view, NAN) == EBB_OK);
    if (beta == 0)
        CHECK_OK(ebb_fill(out.view, NAN));
    CHECK_EQUAL(ebb_sparse_row_count(a.matrix), out.view.dims[0]);
    CHECK_OK((rank == 1 ? ebb_spmv : ebb_spmm)(
        out.view, make_coefficient(b, dtype, alpha, choose(b, 2)), a.matrix, dense.view,
        make_coefficient(b, dtype, beta, choose(b, 2))));
    const exact *actual = download_exactly(b, out.view);
    for (int64_t i = 0; i < out.length; i++)
        check_element(&a, dense, i / n, i % n, alpha, beta * out.values[i], actual[i]);
    check_frame(b, out);
}

TEST(csr_times_a_vector_matches_plain_c) {
    ebb_pool *pool = any_pool();
    for (int trial = 0; trial < 2 * trials(); trial++) {
        OPEN_BENCH(b, pool, (uint64_t)trial);
        const int64_t rows = choose_length(b, trial, 600);
        const outline of = {(pattern_kind)(trial % 3), rows,
                            .columns = choose(b, 8) ? rows + choose(b, 300) : choose(b, 3)};
        check_product(b, choose_value_type(b), of, A_VECTOR);
    }
}

TEST(csr_and_bsr_times_vectors_and_matrices_match_plain_c) {
    ebb_pool *pool = any_pool();
    for (int trial = 0; trial < trials(); trial++) {
        OPEN_BENCH(b, pool, 1000 + (uint64_t)trial);
        const bool is_long = trial % 20 == 19;
        const int64_t most_side = is_long ? 3 : 9;
        const outline of = {is_long ? LONG_ROW : UNEVEN, choose_length(b, trial, 16), choose(b, 20),
                            choose(b, most_side), 1 + choose(b, most_side)};
        check_product(b, choose_value_type(b), of,
                      choose(b, 3) ? choose(b, is_long ? 4 : 12) : A_VECTOR);
    }
}

/* The CPU has a loop for each of many shapes of tile. */
TEST(every_small_block_times_every_few_columns_matches_plain_c) {
    static const ebb_dtype types[] = {EBB_F32, EBB_F64, EBB_C64, EBB_C128};
    SKIP_IF(!device_is("cpu"), "a device has one kernel for all shapes");
    OPEN_BENCH(seeds, any_pool(), 5);
    ebb_pool *pool = any_pool();
    for (int64_t kind = 0; kind < 4 * 5; kind++) {
        for (int64_t length = 1; length <= 72; length += length < 18 ? 1 : 18) {
            OPEN_BENCH(b, pool, (uint64_t)choose(seeds, INT64_MAX));
            const int64_t height = 1 + kind / 4;
            check_product(b, types[kind % 4], (outline){UNEVEN, 3, 4, height, 2}, length);
            check_product(b, types[kind % 4], (outline){UNEVEN, 3, 4, height, length}, A_VECTOR);
        }
    }
}

static ebb_array packed_copy(ebb_scope s, ebb_array view) {
    const ebb_array copy = ebb_similar(s, view);
    CHECK_OK(ebb_copy(copy, view));
    return copy;
}

TEST(gaps_and_the_type_of_the_indices_change_no_bit) {
    ebb_pool *pool = any_pool();
    for (int trial = 0; trial < trials() / 4; trial++) {
        OPEN_BENCH(b, pool, 2000 + (uint64_t)trial);
        const ebb_dtype dtype = choose_value_type(b);
        const outline of = {(pattern_kind)(trial % 3), 50, 90, choose(b, 2) * 3, 2};
        const ebb_sparse a = make_matrix(b, dtype, of).matrix;
        const int64_t n = choose(b, 2) ? 1 : 5, rows = ebb_sparse_row_count(a);
        const sample dense = make_sample(b, dtype, (shape){2, {a.column_count, n}}, SCATTERED);
        const sample out = make_sample(b, dtype, (shape){2, {rows, n}}, SCATTERED);
        const ebb_dtype other = a.columns.dtype == EBB_I32 ? EBB_I64 : EBB_I32;
        const ebb_sparse twin = {ebb_acquire(b.device, other, a.row_starts.dims[0]),
                                 ebb_acquire(b.device, other, a.columns.dims[0]),
                                 packed_copy(b.device, a.values), a.column_count};
        const ebb_array twin_out = packed_copy(b.device, out.view);
        CHECK_OK(ebb_convert(twin.row_starts, a.row_starts));
        CHECK_OK(ebb_convert(twin.columns, a.columns));
        CHECK_OK(ebb_spmm(out.view, 0.3, a, dense.view, 0.7));
        CHECK_OK(ebb_spmm(twin_out, 0.3, twin, packed_copy(b.device, dense.view), 0.7));
        CHECK(memcmp(bytes_of(b, out.view), bytes_of(b, twin_out), size_of(twin_out)) == 0);
    }
}

/* On the CPU a row is made in one of three ways, by what its neighbours are like. Alone it has
 * none. */
TEST(a_slice_of_the_row_starts_is_those_rows_with_the_same_bits) {
    SKIP_IF(!device_is("cpu"), "on a GPU the mean length of the rows chooses the order of a sum");
    ebb_pool *pool = any_pool();
    for (int trial = 0; trial < 30; trial++) {
        OPEN_BENCH(b, pool, 3000 + (uint64_t)trial);
        const ebb_dtype dtype = choose_value_type(b);
        const ebb_sparse a = make_matrix(b, dtype, (outline){trial % 3, 90, .columns = 900}).matrix;
        const ebb_array x = choose_sample(b, dtype, (shape){1, {900}}).view;
        const ebb_array together = choose_sample(b, dtype, (shape){1, {90}}).view;
        const ebb_array alone = packed_copy(b.device, together);
        CHECK_OK(ebb_fill(ebb_select(x, 0, choose(b, 900)), trial % 2 ? 0 : INFINITY));
        CHECK_OK(ebb_spmv(together, 0.3, a, x, 0.7));
        for (int64_t i = 0; i < 90; i++) {
            const ebb_sparse row =
                ebb_csr(ebb_slice(a.row_starts, 0, i, i + 2), a.columns, a.values, 900);
            CHECK_OK(ebb_spmv(ebb_slice(alone, 0, i, i + 1), 0.3, row, x, 0.7));
        }
        CHECK(memcmp(bytes_of(b, together), bytes_of(b, alone), size_of(alone)) == 0);
    }
}

/* One sum after another would be out by a part in a hundred. */
TEST(a_row_of_a_million_floats_keeps_its_digits) {
    const int64_t length = 1000000;
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array tenth = ebb_scalar(s, EBB_F32, 0.1);
    const ebb_sparse a = ebb_csr(VECTOR(s, EBB_I32, 0, length), ebb_zeros(s, EBB_I32, length),
                                 ebb_broadcast(tenth, length), 1);
    for (int64_t n = 1; n <= 2; n++) {
        const ebb_array c = ebb_acquire(s, EBB_F32, 1, n);
        CHECK_OK(ebb_spmm(c, 1, a, ebb_ones(s, EBB_F32, 1, n), 0));
        CHECK_BETWEEN(ebb_item(ebb_select(c, 1, n - 1)), 1e5 - 10, 1e5 + 10);
    }
}

TEST(a_warm_product_is_one_launch_that_neither_allocates_nor_waits) {
    ebb_pool *pool = any_pool();
    OPEN_BENCH(b, pool, 7);
    const ebb_sparse a = make_matrix(b, EBB_F32, (outline){LONG_ROW, 20, 30, 2, 2}).matrix;
    const ebb_array dense = make_sample(b, EBB_F32, (shape){2, {60, 3}}, SCATTERED).view;
    const ebb_array out = ebb_zeros(b.device, EBB_F32, 40, 3),
                    half = ebb_scalar(b.device, EBB_F32, 0.5);
    for (int pass = 0; pass < 2; pass++) {
        const uint64_t before[] = {launches(pool), allocations(pool), waits(pool)};
        CHECK_OK(ebb_spmm(out, half, a, dense, half));
        CHECK_OK(ebb_spmv(ebb_select(out, 1, 0), half, a, ebb_select(dense, 1, 0), 0));
        CHECK_EQUAL(launches(pool), before[0] + 2);
        CHECK(pass == 0 || (allocations(pool) == before[1] && waits(pool) == before[2]));
    }
}
