/* Matrices from triplets, and transposes, against plain C. */
#include "suites/sparse/matrices.h"

/* Walks through a matrix's entries in order, beside a reference that says what each must be. */
typedef struct {
    ebb_sparse matrix;
    const exact *row_starts, *columns, *values;
    int64_t next;
} reader;

static reader read_matrix(bench b, ebb_sparse matrix, ebb_dtype index_type, int64_t rows) {
    CHECK(matrix.row_starts.dtype == index_type && matrix.columns.dtype == index_type);
    CHECK_EQUAL(matrix.row_starts.dims[0], rows + 1);
    CHECK(ebb_scope_owns_array(b.device, matrix.row_starts));
    return (reader){matrix, download_exactly(b, matrix.row_starts),
                    download_exactly(b, matrix.columns),
                    .values = download_exactly(b, matrix.values)};
}

/* Gives the entry's position. */
static int64_t expect_entry(reader *made, int64_t column) {
    CHECK(made->next < made->matrix.columns.dims[0] && made->columns[made->next] == column);
    return made->next++;
}

static sample indices_of_type(bench b, ebb_dtype dtype, int64_t count, int64_t limit) {
    sample indices = choose_sample(b, dtype, (shape){1, {count}});
    for (int64_t i = 0; i < count; i++)
        indices.values[i] = choose(b, limit);
    upload_sample(b, indices);
    return indices;
}

TEST(triplets_give_sorted_rows_with_repeats_summed_in_their_order) {
    ebb_pool *pool = any_pool();
    for (int trial = 0; trial < trials() / 3; trial++) {
        OPEN_BENCH(b, pool, 5000 + (uint64_t)trial);
        const int64_t count = choose_length(b, trial, 3000);
        const int64_t row_count = (count > 0) + choose(b, 60), column_count = 1 + choose(b, 40);
        const ebb_dtype index_type = choose_index_type(b), dtype = choose_value_type(b);
        const sample rows = indices_of_type(b, index_type, count, row_count);
        const sample columns = indices_of_type(b, index_type, count, column_count);
        const sample values = choose_sample(b, dtype, (shape){1, {count}});
        exact sums[60][40] = {{0}};
        bool is_given[60][40] = {{false}};
        for (int64_t i = 0; i < count; i++) {
            const int64_t row = index_at(rows, i), column = index_at(columns, i);
            sums[row][column] = plus(dtype, sums[row][column], values.values[i]);
            is_given[row][column] = true;
        }

        const ebb_sparse a = ebb_csr_from_triplets(b.device, rows.view, columns.view, values.view,
                                                   row_count, column_count);
        reader made = read_matrix(b, a, index_type, row_count);
        for (int64_t row = 0; row < row_count; row++) {
            CHECK(made.row_starts[row] == made.next);
            for (int64_t column = 0; column < column_count; column++)
                if (is_given[row][column])
                    CHECK(made.values[expect_entry(&made, column)] == sums[row][column]);
        }
        CHECK(made.row_starts[row_count] == made.next && a.values.dims[0] == made.next);
        CHECK_EQUAL(a.column_count, column_count);
    }
}

TEST(triplets_keep_the_sign_of_a_zero) {
    static const ebb_dtype types[] = {EBB_F32, EBB_C64, EBB_F64, EBB_C128};
    for (size_t i = 0; i < (tries_all_types() ? COUNT_OF(types) : 1); i++) {
        OPEN_BENCH(b, any_pool(), i);
        const ebb_dtype dtype = narrowed(types[i]);
        const ebb_array values = ebb_zeros(b.device, dtype, 2);
        const ebb_array rows = VECTOR(b.device, EBB_I32, 0, 1);
        const float floats[] = {-0.0F, -0.0F};
        const double doubles[] = {-0.0, -0.0};
        const bool is_single = epsilon_of(dtype) == FLT_EPSILON;
        CHECK_OK(
            ebb_fill_exact(ebb_select(values, 0, 0), is_single ? (const void *)floats : doubles));
        const ebb_sparse a = ebb_csr_from_triplets(b.device, rows, rows, values, 2, 2);
        CHECK(memcmp(bytes_of(b, a.values), bytes_of(b, values), size_of(values)) == 0);
    }
}

static void expect_turned_block(reader *made, const sparse_sample *a, int64_t entry, int64_t row) {
    const int64_t size = a->height * a->width;
    const exact *turned = &made->values[expect_entry(made, row) * size];
    for (int64_t i = 0; i < size; i++)
        CHECK(turned[i % a->width * a->height + i / a->width] ==
              a->values.values[entry * size + i]);
}

/* A slice of the rows leaves entries out at both ends. */
TEST(the_transpose_of_a_slice_of_rows_has_its_entries_by_column_and_its_blocks_turned) {
    ebb_pool *pool = any_pool();
    for (int trial = 0; trial < trials() / 3; trial++) {
        OPEN_BENCH(b, pool, 6000 + (uint64_t)trial);
        const outline of = {trial % 7 == 6 ? LONG_ROW : UNEVEN, choose_length(b, trial, 60),
                            choose(b, 20), choose(b, 2) * (1 + choose(b, 3)), 1 + choose(b, 3)};
        sparse_sample a = make_matrix(b, choose_value_type(b), of);
        const int64_t top = choose(b, 1 + of.rows / 4),
                      bottom = of.rows - choose(b, 1 + of.rows / 4);
        a.matrix.row_starts = ebb_slice(a.matrix.row_starts, 0, top, bottom + 1);

        const ebb_sparse turned = ebb_sparse_transpose(b.device, a.matrix);
        reader made = read_matrix(b, turned, a.columns.view.dtype, of.columns);
        for (int64_t column = 0; column < of.columns; column++) {
            CHECK(made.row_starts[column] == made.next);
            for (int64_t row = top; row < bottom; row++)
                for (int64_t k = index_at(a.row_starts, row); k < index_at(a.row_starts, row + 1);
                     k++)
                    if (index_at(a.columns, k) == column)
                        expect_turned_block(&made, &a, k, row - top);
        }
        CHECK(made.row_starts[of.columns] == made.next && turned.values.dims[0] == made.next);
        CHECK_EQUAL(turned.column_count, (bottom - top) * a.height);
        CHECK_EQUAL(ebb_sparse_row_count(turned), a.matrix.column_count);
    }
}

TEST(triplets_may_be_on_the_host_and_beyond_32_bits_and_a_second_build_allocates_nothing) {
    const int64_t far = INT64_C(1) << 60;
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    EBB_SCOPE(host);
    const ebb_array rows = VECTOR(host, EBB_I64, 2, 0, 2),
                    columns = VECTOR(host, EBB_I64, far, 7, far);
    const ebb_array values = VECTOR(host, EBB_F32, 1, 20, 300);
    for (int pass = 0; pass < 2; pass++) {
        const uint64_t before = allocations(pool);
        EBB_SCOPE_ON(s, pool);
        const ebb_sparse a = ebb_csr_from_triplets(s, rows, columns, values, 3, far + 1);
        int64_t found[2];
        CHECK(a.columns.dims[0] == 2 && ebb_download(found, a.columns) == EBB_OK);
        CHECK(found[0] == 7 && found[1] == far && ebb_item(ebb_select(a.values, 0, 1)) == 301);
        CHECK(pass == 0 || is_sanitized() || allocations(pool) == before);
    }
}

TEST(bad_triplets_and_bad_matrices_to_transpose_reach_the_error_handler) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array low = VECTOR(s, EBB_I32, 0, 1, 1), high = VECTOR(s, EBB_I32, 0, 5, 2);
    const ebb_array values = ebb_ones(s, EBB_F32, 3),
                    many = ebb_broadcast(ebb_select(low, 0, 0), GIB * 2);
    CHECK_NO_MATRIX(ebb_csr_from_triplets(s, high, low, values, 5, 9),
                    "rows[1] is 5, and must be from 0 and below the number of rows, which is 5");
    CHECK_NO_MATRIX(ebb_csr_from_triplets(s, low, high, values, 9, 5), "columns[1] is 5,");
    CHECK_NO_MATRIX(ebb_csr_from_triplets(s, VECTOR(s, EBB_I32, 0, 0, -1), low, values, 9, 9),
                    "rows[2] is -1,");
    CHECK_NO_MATRIX(ebb_csr_from_triplets(s, low, low, values, 9, 0), "columns, which is 0");
    CHECK_NO_MATRIX(ebb_csr_from_triplets(s, low, low, many, 9, 9), "vectors of one length");
    CHECK_NO_MATRIX(ebb_csr_from_triplets(s, values, low, values, 9, 9), "rows must be i32 or i64");
    CHECK_NO_MATRIX(ebb_csr_from_triplets(s, low, low, values, -1, 9), "negative");
    CHECK_NO_MATRIX(ebb_csr_from_triplets(s, low, low, values, 4 * GIB, 4 * GIB), "below 2^63");
    CHECK_NO_MATRIX(ebb_csr_from_triplets(s, many, many, many, 9, 9), "Use i64 indices");
    CHECK_NO_MATRIX(ebb_csr_from_triplets(s, low, (ebb_array){0}, values, 9, 9), "columns");
    CHECK_RAISES(ebb_csr_from_triplets((ebb_scope){0}, low, low, values, 9, 9), EBB_ERROR_LIFETIME,
                 "the scope is not open");
    ebb_stream_clear_error(ebb_pool_stream(s.pool));

    const ebb_array starts = VECTOR(s, EBB_I32, 0, 2, 3);
    CHECK_NO_MATRIX(ebb_sparse_transpose(s, ebb_csr(starts, high, values, 5)), "columns[1] is 5,");
    CHECK_NO_MATRIX(ebb_sparse_transpose(s, ebb_csr(high, low, values, 5)), "row_starts[1] is 5,");
    set_index(starts, 2, 1);
    CHECK_NO_MATRIX(ebb_sparse_transpose(s, ebb_csr(starts, low, values, 5)),
                    "row_starts[2] is 1,");
    CHECK_EQUAL(ebb_csr_from_triplets(s, low, high, values, 2, 6).values.dims[0], 3);
}
