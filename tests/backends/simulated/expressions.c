/* What an expression compiles. */
#include "support/plans.h"
#include "support/sim/sim.h"
#include "support/test.h"

TEST(expression_compiles_nothing_for_new_numbers_bounds_names_or_layouts) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = ebb_ones(s, EBB_F32, 4, 4, 4, 4), y = ebb_transpose(x);
    const int64_t before = sim_count.modules;
    for (int n = 1; n < 4; n++) {
        CHECK(all_equal(ebb_eval(s, "x[n:] * $3 + 0.25", x, n, n * 2.0), n * 2 + 0.25));
        CHECK(all_equal(ebb_eval(s, "y[n:]*$3 + 0.75", y, n, 0.5), 1.25));
    }
    CHECK_EQUAL(sim_count.modules, before + 1);
}

TEST(kernels_of_dropped_texts_are_unloaded_at_the_next_compilation) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = ebb_ones(s, EBB_F32, 4);
    crowd_out_plans();
    CHECK_OK(ebb_assign("x += x * x", x));
    const int64_t with_one = sim_count.modules;
    CHECK_OK(ebb_assign("x *= x + x", x));
    crowd_out_plans();
    CHECK_EQUAL(sim_count.modules, with_one + 1);
    CHECK_OK(ebb_assign("x -= x / x", x));
    CHECK_EQUAL(sim_count.modules, with_one);
    CHECK(all_equal(x, 7));
}
