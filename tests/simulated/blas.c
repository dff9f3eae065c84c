/* What the device itself sees of the operations. */
#include "cg.h"
#include "sim/sim.h"
#include "support/test.h"

TEST(warm_conjugate_gradients_neither_allocate_nor_wait) {
    EBB_SCOPE_ON(s, any_pool());
    cg_state cg = cg_start(s, ebb_ones(s, EBB_F64, 20, 20));
    cg_step(s.pool, &cg);
    sim_counts warm = sim_count;
    for (int i = 0; i < 30; i++)
        cg_step(s.pool, &cg);
    CHECK(sim_count.allocations == warm.allocations && sim_count.waits == warm.waits);
    CHECK_EQUAL(sim_count.blas_calls - warm.blas_calls, 60);
    CHECK_BETWEEN(ebb_item(cg.squared_residual), 0, 1e-6);
}

TEST(vendor_takes_the_products_that_it_can_and_its_handle_ends_with_the_stream) {
    int64_t objects = sim_count.live_objects;
    ebb_pool *pool = ebb_pool_create("cuda:1");
    ebb_scope s = ebb_checkpoint(pool);
    ebb_array a = ebb_ones(s, EBB_F64, 8, 8);
    ebb_array c = ebb_ones(s, EBB_F64, 8, 8);
    uint64_t before = sim_count.blas_calls;
    CHECK_OK(ebb_gemm(ebb_transpose(c), 2, a, ebb_transpose(a), ebb_scalar(s, EBB_F64, 3)));
    CHECK(sim_count.blas_calls == before + 1 && all_equal(c, 19));
    CHECK_OK(ebb_matmul(c, ebb_every(a, 1, 2), ebb_every(a, 0, 2)));
    CHECK(sim_count.blas_calls == before + 1 && all_equal(c, 4));
    ebb_rewind(s);
    CHECK(ebb_pool_destroy(pool) == EBB_OK && sim_count.live_objects == objects);
}
