#include "suites/primitives/common.h"

TEST(take_matches_a_plain_loop) {
    ebb_pool *pool = any_pool();
    for (int trial = 0; trial < trials(); trial++) {
        OPEN_BENCH(b, pool, trial);
        const int64_t count = choose_length(b, trial, 3000), limit = 1 + choose(b, 60);
        shape of = choose_shape_around(b, count, false);
        const sample out = choose_sample(b, choose_moved_type(b), of);
        of.dims[0] = limit;
        const sample x = choose_sample(b, out.view.dtype, of);
        const sample indices = choose_indices(b, count, limit);
        CHECK_OK(ebb_take(out.view, x.view, indices.view));
        const int64_t width = x.length / limit;
        for (int64_t i = 0; i < out.length; i++)
            out.values[i] = x.values[(int64_t)indices.values[i / width] * width + i % width];
        check_values(b, out);
    }
}

TEST(take_moves_structs) {
    typedef struct {
        int32_t parts[5];
    } record;
    const record given[] = {{{1, 2, 3, 4, 5}}, {{6, 7, 8, 9, 10}}};
    record taken[3];
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = ebb_acquire(s, EBB_DTYPE_OF(record), 2);
    const ebb_array out = ebb_acquire(s, x.dtype, 3), indices = ebb_acquire(s, EBB_I32, 3);
    CHECK(ebb_upload(x, given) == EBB_OK && ebb_upload(indices, ((int32_t[]){1, 0, 1})) == EBB_OK);
    CHECK(ebb_take(out, x, indices) == EBB_OK && ebb_download(taken, out) == EBB_OK);
    for (int i = 0; i < 3; i++)
        CHECK(memcmp(&taken[i], &given[1 - i % 2], sizeof(record)) == 0);
}

TEST(take_skips_and_names_a_bad_index) {
    static const int64_t bad[] = {10, -1, (int64_t)1 << 32, INT64_MIN};
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = ebb_ones(s, EBB_F32, 10), indices = ebb_zeros(s, EBB_I64, 700);
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        const ebb_array out = ebb_zeros(s, EBB_F32, 700);
        char text[64];
        snprintf(text, sizeof text, "indices[613] is %lld,", (long long)bad[i]);
        CHECK_OK(ebb_fill_exact(ebb_select(indices, 0, 613), &bad[i]));
        CHECK_FAULT(ebb_take(out, x, indices), s.pool, text);
        CHECK_CONTAINS(ebb_last_error(), "cannot take elements");
        CHECK(all_equal(ebb_slice(out, 0, 0, 613), 1) && all_equal(ebb_select(out, 0, 613), 0) &&
              all_equal(ebb_slice(out, 0, 614, 700), 1));
    }
    CHECK_FAULT(ebb_take(ebb_zeros(s, EBB_F32, 700), ebb_zeros(s, EBB_F32, 0), indices), s.pool,
                "x's first dim, which is 0");
}

TEST(download_returns_the_fault_of_an_earlier_take) {
    float taken[2];
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = ebb_ones(s, EBB_F32, 1), out = ebb_zeros(s, EBB_F32, 2);
    ebb_take(out, x, ebb_ones(s, EBB_I32, 2));
    CHECK_OK(ebb_take(out, x, ebb_zeros(s, EBB_I32, 2)));
    CHECK_FAILS(ebb_download(taken, out), EBB_ERROR_ARGUMENT, "] is 1, and must be");
    CHECK(ebb_download(taken, out) == EBB_OK && taken[1] == 1);
}

TEST(take_refuses_what_does_not_fit) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = ebb_ones(s, EBB_F32, 4, 3), indices = ebb_zeros(s, EBB_I32, 4);
    const ebb_array out = ebb_zeros(s, EBB_F32, 4, 3);
    CHECK_FAILS(ebb_take(x, x, indices), EBB_ERROR_ARGUMENT, "out overlaps x");
    CHECK_FAILS(ebb_take(out, x, ebb_slice(indices, 0, 0, 2)), EBB_ERROR_ARGUMENT,
                "out must be f32[2][3]");
    CHECK_FAILS(ebb_take(out, x, ebb_zeros(s, EBB_F32, 4)), EBB_ERROR_ARGUMENT, "i32 or i64");
    CHECK_FAILS(ebb_take(out, x, ebb_reshape(indices, 2, 2)), EBB_ERROR_ARGUMENT,
                "indices must have rank 1. Use ebb_reshape");
    CHECK_FAILS(ebb_take(out, ebb_ones(s, EBB_F32), indices), EBB_ERROR_ARGUMENT, "x has no axis");
    CHECK_FAILS(ebb_take(ebb_trues(s, 4), ebb_trues(s, 4), indices), EBB_ERROR_UNSUPPORTED,
                "packed bits");
    ebb_stream_clear_error(ebb_pool_stream(s.pool));
    CHECK(all_equal(out, 0));
}
