/* Bad indices, and operands that do not fit together. */
#include "suites/sparse/matrices.h"

#include <inttypes.h>

static int64_t choose_bad_index(bench b, ebb_dtype dtype, int64_t first_too_large) {
    const int64_t most = dtype == EBB_I32 ? INT32_MAX : INT64_MAX;
    const int64_t bad[] = {first_too_large, -1, most, -most - 1, most / 2 + 1};
    return bad[choose(b, COUNT_OF(bad))];
}

/* Spoils one index, and writes how a message must name it. */
static void spoil(bench b, const sparse_sample *a, char *text, size_t size) {
    const ebb_dtype dtype = a->columns.view.dtype;
    const bool is_in_columns = choose(b, 2) && a->columns.length > 0;
    const sample spoilt = is_in_columns ? a->columns : a->row_starts;
    const int64_t position = choose(b, spoilt.length);
    int64_t value = choose_bad_index(
        b, dtype, is_in_columns ? a->matrix.column_count / a->width : a->columns.length + 1);
    if (!is_in_columns && position > 0 && choose(b, 2))
        value = index_at(spoilt, position - 1) - 1;
    set_index(spoilt.view, position, value);
    snprintf(text, size, "%s[%" PRId64 "] is %" PRId64 ",",
             is_in_columns ? "columns" : "row_starts", position, value);
}

TEST(a_bad_index_touches_nothing_outside_and_is_named_with_its_position) {
    ebb_pool *pool = any_pool();
    for (int trial = 0; trial < (device_is("cpu") ? 300 : 24); trial++) {
        OPEN_BENCH(b, pool, 4000 + (uint64_t)trial);
        const ebb_dtype dtype = choose_value_type(b);
        const outline of = {trial % 8 ? trial % 2 : LONG_ROW, 1 + choose(b, trial % 5 ? 20 : 400),
                            1 + choose(b, 40), choose(b, 2) * 2, 3};
        const sparse_sample a = make_matrix(b, dtype, of);
        const int64_t n = 1 + choose(b, 2);
        const sample dense = choose_sample(b, dtype, (shape){2, {a.matrix.column_count, n}});
        const sample out = choose_sample(b, dtype, (shape){2, {a.rows * a.height, n}});
        char text[100];
        spoil(b, &a, text, sizeof text);
        CHECK_FAULT(ebb_spmm(out.view, trial % 7, a.matrix, dense.view, 1), pool, text);
        check_frame(b, out);
    }
}

TEST(each_kind_of_bad_index_says_what_it_must_be) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array y = ebb_acquire(s, EBB_F32, 2), x = ebb_ones(s, EBB_F32, 3);
    ebb_sparse a = ebb_csr(VECTOR(s, EBB_I32, 0, 2, 3), VECTOR(s, EBB_I32, 0, 3, 1), x, 3);
    CHECK_FAULT(ebb_spmv(y, 1, a, x, 0), s.pool,
                "columns[1] is 3, and must be from 0 and below the number of columns, which is 3");
    set_index(a.columns, 1, 2);
    a.row_starts = VECTOR(s, EBB_I32, 1, 3, 4);
    CHECK_FAULT(ebb_spmv(y, 1, a, x, 0), s.pool,
                "row_starts[2] is 4, and must be from 0 up to the number of entries, which is 3");
    set_index(a.row_starts, 2, 2);
    CHECK_FAULT(ebb_spmv(y, 1, a, x, 0), s.pool,
                "row_starts[2] is 2, and cannot be below the one before it, which is 3");
    set_index(a.row_starts, 2, 3);
    a.column_count = 0;
    CHECK_FAULT(ebb_spmv(y, 1, a, ebb_slice(x, 0, 0, 0), 0), s.pool, "columns, which is 0");
}

TEST(arrays_that_make_no_matrix_are_refused) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array starts = ebb_zeros(s, EBB_I32, 3), columns = ebb_zeros(s, EBB_I32, 4);
    const ebb_array values = ebb_ones(s, EBB_F32, 4), blocks = ebb_ones(s, EBB_F32, 4, 2, 3);
    CHECK_NO_MATRIX(ebb_csr(values, columns, values, 5), "row_starts must be i32 or i64");
    CHECK_NO_MATRIX(ebb_csr(starts, ebb_zeros(s, EBB_I64, 4), values, 5), "and columns differ");
    CHECK_NO_MATRIX(ebb_csr(starts, ebb_reshape(columns, 2, 2), values, 5), "must have rank 1");
    CHECK_NO_MATRIX(ebb_csr(ebb_slice(starts, 0, 0, 0), columns, values, 5), "row_starts is empty");
    CHECK_NO_MATRIX(ebb_csr(starts, starts, values, 5), "there are 3 columns for 4 values");
    CHECK_NO_MATRIX(ebb_csr(starts, columns, values, -1), "cannot be negative");
    CHECK_NO_MATRIX(ebb_csr(starts, columns, blocks, 6), "use ebb_bsr");
    CHECK_NO_MATRIX(ebb_csr(starts, (ebb_array){0}, values, 5), "columns");
    CHECK_NO_MATRIX(ebb_bsr(starts, columns, values, 6), "blocks must have rank 3");
    CHECK_NO_MATRIX(ebb_bsr(starts, columns, blocks, 2), "a multiple of the blocks' 3 columns");
    CHECK_NO_MATRIX(ebb_bsr(starts, columns, ebb_slice(blocks, 2, 0, 0), 0), "one element");
    CHECK_EQUAL(ebb_sparse_row_count((ebb_sparse){0}), 0);
}

/* The failure sticks. */
#define CHECK_NO_PRODUCT(call, status, part) \
    (CHECK_FAILS(call, status, part),        \
     CHECK_FAILS(ebb_stream_wait(ebb_pool_stream(s.pool)), status, part))

TEST(operands_that_do_not_fit_are_refused_and_nothing_is_written) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array y = ebb_ones(s, EBB_F32, 2), x = ebb_ones(s, EBB_F32, 3);
    const ebb_array c = ebb_ones(s, EBB_F32, 2, 4), b = ebb_ones(s, EBB_F32, 3, 5);
    const ebb_array indices = ebb_zeros(s, EBB_I32, 3);
    ebb_sparse a = ebb_csr(indices, indices, ebb_ones(s, EBB_F32, 3), 3);
    const ebb_status bad = EBB_ERROR_ARGUMENT;
    CHECK_NO_PRODUCT(ebb_spmv(y, 1, a, ebb_ones(s, EBB_F32, 2), 0), bad, "3 columns, and x has 2");
    CHECK_NO_PRODUCT(ebb_spmv(ebb_similar(s, x), 1, a, x, 0), bad,
                     "y must be f32[2], since row_starts has 3 elements");
    CHECK_NO_PRODUCT(ebb_spmm(c, 1, a, b, 0), bad, "c must be f32[2][5]");
    CHECK_NO_PRODUCT(ebb_spmv(c, 1, a, b, 0), bad, "for matrices, use ebb_spmm");
    CHECK_NO_PRODUCT(ebb_spmm(y, 1, a, x, 0), bad, "for vectors, use ebb_spmv");
    CHECK_NO_PRODUCT(ebb_spmv(y, 1, a, indices, 0), bad, "the types of y and x differ");
    CHECK_NO_PRODUCT(ebb_spmv(y, ((ebb_c64){1, 1}), a, x, 0), bad, "alpha has an imaginary part");
    CHECK_NO_PRODUCT(ebb_spmv(y, 1, a, x, x), bad, "beta must have rank 0");
    CHECK_NO_PRODUCT(ebb_spmv(ebb_slice(x, 0, 1, 3), 1, a, x, 0), bad, "y overlaps x");
    CHECK_NO_PRODUCT(ebb_spmv(ebb_slice(a.values, 0, 1, 3), 1, a, x, 0), bad, "overlaps a.values");
    a.values = y;
    CHECK_NO_PRODUCT(ebb_spmv(y, 1, a, x, 0), bad, "there are 3 columns for 2 values");
    a.values = indices;
    CHECK_NO_PRODUCT(ebb_spmv(ebb_zeros(s, EBB_I32, 2), 1, a, indices, 0), EBB_ERROR_UNSUPPORTED,
                     "and not i32");
    {
        EBB_SCOPE_ON(inner, s.pool);
        a = ebb_csr(indices, ebb_zeros(inner, EBB_I32, 3), x, 3);
    }
    CHECK_NO_PRODUCT(ebb_spmv(y, 1, a, x, 0), EBB_ERROR_LIFETIME, "a.columns");
    CHECK(all_equal(y, 1) && all_equal(c, 1) && all_equal(x, 1));
}
