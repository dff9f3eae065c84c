/* An ebb_sparse as a struct of arrays: adapted, copied, and passed to a user's kernel. */
#include "suites/sparse/matrices.h"

#include "kernels/sparse.h"

static void check_same_elements(bench b, const ebb_sparse *copy, const ebb_sparse *original) {
    const ebb_array pairs[][2] = {{copy->row_starts, original->row_starts},
                                  {copy->columns, original->columns},
                                  {copy->values, original->values}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        CHECK(pairs[i][0].dtype == pairs[i][1].dtype && pairs[i][0].rank == pairs[i][1].rank);
        CHECK(memcmp(bytes_of(b, pairs[i][0]), bytes_of(b, pairs[i][1]), size_of(pairs[i][1])) ==
              0);
    }
    CHECK_EQUAL(copy->column_count, original->column_count);
}

TEST(a_matrix_of_any_types_is_adapted_created_copied_and_destroyed) {
    ebb_pool *pool = any_pool();
    for (int trial = 0; trial < 8; trial++) {
        OPEN_BENCH(b, pool, 7000 + (uint64_t)trial);
        const outline of = {UNEVEN, trial, 9, trial % 2 * 2, 3};
        const ebb_sparse a = make_matrix(b, choose_value_type(b), of).matrix;
        const ebb_sparse on_host = ebb_adapt(b.host, ebb_sparse, &a);
        ebb_sparse owned;
        CHECK(ebb_scope_owns_array(b.host, on_host.row_starts));
        check_same_elements(b, &on_host, &a);
        CHECK_OK(ebb_struct_create(test_device, ebb_sparse, &owned, &on_host));
        check_same_elements(b, &owned, &a);
        CHECK_OK(ebb_fill(on_host.values, 3));
        CHECK_OK(ebb_struct_copy(ebb_sparse, &owned, &on_host));
        check_same_elements(b, &owned, &on_host);
        CHECK_OK(ebb_struct_destroy(ebb_sparse, &owned));
        CHECK(!ebb_is_alive(owned.values));
    }
}

TEST(a_matrix_is_not_copied_into_one_of_other_types) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_sparse to =
        ebb_csr(VECTOR(s, EBB_I32, 0, 0), VECTOR(s, EBB_I32, 0), VECTOR(s, EBB_F32, 1), 1);
    const ebb_sparse from = ebb_csr(VECTOR(s, EBB_I32, 0, 1), to.columns, VECTOR(s, EBB_C64, 1), 1);
    CHECK_FAILS(ebb_struct_copy(ebb_sparse, &to, &from), EBB_ERROR_ARGUMENT, "values is c64[1]");
    ebb_stream_clear_error(ebb_pool_stream(s.pool));
    CHECK_EQUAL(ebb_item(ebb_select(to.row_starts, 0, 1)), 0);
}

TEST(a_kernel_takes_a_matrix_as_it_is_or_within_a_struct) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_sparse a = ebb_csr(VECTOR(s, EBB_I32, 0, 2, 2, 3), VECTOR(s, EBB_I32, 4, 0, 2),
                                 VECTOR(s, EBB_F32, 1, 2, 3), 5);
    const ebb_array blocks = VECTOR(s, EBB_F32, 0, 0, 0, 0, 0, 7, 0, 0, 0, 0, 0, 8);
    const ebb_sparse b = ebb_bsr(VECTOR(s, EBB_I64, 0, 2), VECTOR(s, EBB_I64, 1, 0),
                                 ebb_reshape(blocks, 2, 2, 3), 6);
    const scaled_matrix scaled = {100, a};
    const ebb_array out = ebb_acquire(s, EBB_F32, 2);
    float found[3];
    CHECK_OK(ebb_launch(scale_by_column, (ebb_sparse_row_count(a)), a));
    CHECK_OK(ebb_download(found, a.values));
    CHECK(found[0] == 1 && found[1] == 10 && found[2] == 9);
    CHECK_OK(ebb_launch(read_corners, (2), out, b, scaled));
    CHECK_OK(ebb_download(found, out));
    CHECK(found[0] == 108 && found[1] == 1007);

    CHECK_FAILS(ebb_launch(scale_by_column, (1), b), EBB_ERROR_ARGUMENT, "a.row_starts is i64[2]");
    ebb_stream_clear_error(ebb_pool_stream(s.pool));
}
