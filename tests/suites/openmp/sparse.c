/* Sparse products on several threads. */
#include "support/test.h"

#include <omp.h>

enum {
    ROWS = 20000,
    LONG_ROW = 12345
};

/* The first half is a stencil's. The other rows are uneven, and one is long. */
static ebb_sparse make_matrix(ebb_scope s, int64_t side) {
    const ebb_array row_starts = ebb_zeros(s, EBB_I32, ROWS + 1);
    int32_t *starts = row_starts.data;
    for (int row = 0; row < ROWS; row++)
        starts[row + 1] = starts[row] + (row < ROWS / 2    ? 7
                                         : row == LONG_ROW ? 9000
                                                           : row * row % 13);
    const ebb_array columns = ebb_acquire(s, EBB_I32, starts[ROWS]);
    for (int row = 0; row < ROWS; row++)
        for (int32_t k = starts[row]; k < starts[row + 1]; k++)
            ((int32_t *)columns.data)[k] = (row + 31 * (k - starts[row])) % ROWS;
    return ebb_bsr(row_starts, columns, ebb_randn(s, EBB_F32, starts[ROWS], side, side),
                   ROWS * side);
}

TEST(sparse_products_give_the_same_bits_on_any_threads) {
    const int usual = omp_get_max_threads();
    for (int64_t kind = 0; kind < 4; kind++) {
        EBB_SCOPE(s);
        const ebb_sparse a = make_matrix(s, kind % 2 ? 3 : 1);
        const ebb_array b = ebb_randn(s, EBB_F32, a.column_count, kind / 2 ? 5 : 1);
        const ebb_array first = ebb_similar(s, b), later = ebb_similar(s, b);
        for (int threads = 1; threads < 8; threads++) {
            omp_set_num_threads(threads);
            CHECK(ebb_copy(later, b) == EBB_OK && ebb_spmm(later, 0.3, a, b, 0.7) == EBB_OK);
            if (threads == 1)
                CHECK_OK(ebb_copy(first, later));
            CHECK(memcmp(first.data, later.data, (size_t)ebb_length(b) * sizeof(float)) == 0);
        }
    }
    omp_set_num_threads(usual);
}

/* The search for each thread's share looks at the middle first. */
TEST(the_first_bad_row_start_is_named_on_any_threads) {
    const int usual = omp_get_max_threads();
    EBB_SCOPE(s);
    const ebb_sparse a = make_matrix(s, 1);
    const ebb_array x = ebb_ones(s, EBB_F32, ROWS), y = ebb_similar(s, x);
    int32_t *starts = a.row_starts.data;
    starts[ROWS / 2] = -5;
    starts[ROWS] = INT32_MAX;
    for (int threads = 1; threads < 8; threads++) {
        omp_set_num_threads(threads);
        CHECK_FAILS(ebb_spmv(y, 1, a, x, 0), EBB_ERROR_ARGUMENT, "row_starts[10000] is -5,");
        ebb_stream_clear_error(ebb_array_stream(y));
    }
    omp_set_num_threads(usual);
}
