/* Expressions that are captured once, and replayed. */
#include "backends/cuda/capturing.h"
#include "support/plans.h"

static void take_step(ebb_array x, ebb_array total, ebb_array scale, double rate) {
    CHECK_OK(ebb_assign("x += scale * rate; total += sum(x)", x, total, scale, rate));
    CHECK_OK(ebb_assign("x[1:] = minimum(x[1:], x[:-1])", x));
}

TEST(expressions_are_replayed_with_their_numbers_and_the_latest_scalars) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = ebb_zeros(s, EBB_F32, 10000), total = ebb_zeros(s, EBB_F32);
    const ebb_array scale = ebb_ones(s, EBB_F32);
    take_step(x, total, scale, 0);
    begin_capture(s.pool);
    take_step(x, total, scale, 2);
    CHECK_FAILS(ebb_assign("x = cbrt(x) - 7", x), EBB_ERROR_STATE, "capturing");
    ebb_stream_clear_error(ebb_pool_stream(s.pool));
    CUgraphExec graph = end_capture(s.pool);
    replay(graph, s.pool, 2);
    CHECK_OK(ebb_fill(scale, 3));
    replay(graph, s.pool, 1);
    CHECK(all_equal(x, 10) && all_equal(total, (2 + 4 + 10) * 10000));
}

TEST(graph_keeps_the_kernel_of_a_text_that_is_dropped) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = ebb_ones(s, EBB_F32, 4);
    CHECK_OK(ebb_assign("x += x + x", x));
    begin_capture(s.pool);
    CHECK_OK(ebb_assign("x += x + x", x));
    CUgraphExec graph = end_capture(s.pool);
    crowd_out_plans();
    CHECK_OK(ebb_assign("x *= x * x", x));
    replay(graph, s.pool, 1);
    CHECK(all_equal(x, 81));
}
