#include "suites/primitives/common.h"

/* The floats round at each step, so another order would give other bits. */
TEST(add_at_has_the_bits_of_a_plain_loop) {
    static const ebb_dtype types[] = {EBB_F32, EBB_F64, EBB_I8,  EBB_U16,
                                      EBB_I32, EBB_C64, EBB_C128};
    ebb_pool *pool = any_pool();
    for (int trial = 0; trial < trials(); trial++) {
        OPEN_BENCH(b, pool, trial);
        const ebb_dtype dtype = trial % 4 == 3 ? EBB_I64 : CHOOSE_TYPE(b, types);
        const int64_t count = choose_length(b, trial, 3000), limit = 1 + choose(b, 60);
        shape of = choose_shape_around(b, count, false);
        const sample values = choose_sample(b, dtype, of);
        of.dims[0] = limit;
        const sample x = choose_sample(b, dtype, of), indices = choose_indices(b, count, limit);
        CHECK_OK(ebb_add_at(x.view, indices.view, values.view));
        const int64_t width = x.length / limit;
        for (int64_t i = 0; i < values.length; i++) {
            exact *sum = &x.values[(int64_t)indices.values[i / width] * width + i % width];
            *sum = plus(dtype, *sum, values.values[i]);
        }
        check_values(b, x);
    }
}

TEST(add_at_skips_and_names_a_bad_index) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array indices = ebb_zeros(s, EBB_I32, 700);
    for (int trial = 0; trial < 4; trial++) {
        const ebb_array frame = ebb_zeros(s, trial % 2 ? EBB_I64 : EBB_F32, 3);
        const ebb_array one = ebb_broadcast(ebb_ones(s, frame.dtype), 700);
        CHECK_OK(ebb_fill(ebb_select(indices, 0, 613), trial < 2 ? 1 : -1));
        CHECK_FAULT(ebb_add_at(ebb_slice(frame, 0, 1, 2), indices, one), s.pool,
                    trial < 2 ? "indices[613] is 1," : "indices[613] is -1,");
        CHECK_CONTAINS(ebb_last_error(), "cannot add at indices");
        CHECK(all_equal(ebb_select(frame, 0, 1), 699) && all_equal(ebb_every(frame, 0, 2), 0));
    }
}

TEST(add_at_refuses_what_does_not_fit) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = ebb_zeros(s, EBB_I64, 4), indices = ebb_zeros(s, EBB_I32, 4);
    CHECK_FAILS(ebb_add_at(x, x, ebb_ones(s, EBB_I64, 4)), EBB_ERROR_ARGUMENT,
                "x overlaps indices");
    CHECK_FAILS(ebb_add_at(x, indices, ebb_ones(s, EBB_I64)), EBB_ERROR_ARGUMENT, "ebb_broadcast");
    CHECK_FAILS(ebb_add_at(x, indices, ebb_ones(s, EBB_F32, 4)), EBB_ERROR_ARGUMENT,
                "values must be i64[4]. Use ebb_convert");
    ebb_stream_clear_error(ebb_pool_stream(s.pool));
    CHECK(all_equal(x, 0));
}
