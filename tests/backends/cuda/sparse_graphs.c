/* Sparse products that are captured once, and replayed. */
#include "backends/cuda/capturing.h"

TEST(a_sparse_product_is_replayed_with_the_latest_scalars_and_checks_the_latest_indices) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array starts = ebb_acquire(s, EBB_I32, 3), columns = ebb_zeros(s, EBB_I32, 6);
    const ebb_array y = ebb_zeros(s, EBB_F32, 2), x = ebb_ones(s, EBB_F32, 4);
    const ebb_array alpha = ebb_ones(s, EBB_F32);
    CHECK_OK(ebb_upload(starts, ((int32_t[]){0, 3, 6})));
    const ebb_sparse a = ebb_csr(starts, columns, ebb_ones(s, EBB_F32, 6), 4);
    CHECK_OK(ebb_spmv(y, alpha, a, x, 1));
    begin_capture(s.pool);
    CHECK_OK(ebb_spmv(y, alpha, a, x, 1));
    CUgraphExec graph = end_capture(s.pool);
    CHECK_OK(ebb_fill(alpha, 10));
    replay(graph, s.pool, 2);
    CHECK(all_equal(y, 3 + 30 + 30));

    CHECK_OK(ebb_fill(ebb_select(columns, 0, 5), 4));
    replay(graph, s.pool, 1);
    CHECK_FAILS(ebb_stream_wait(ebb_pool_stream(s.pool)), EBB_ERROR_ARGUMENT, "columns[5] is 4");
}
