/* Reductions of the user's own: what they give, what they cost, and what is refused. */
#include "kernels/reductions.h"
#include "support/test.h"

/* With a step of 2, the result is strided. */
static void check_visits_of(ebb_scope s, ebb_array visits, int kept, int64_t step) {
    ebb_pool *pool = s.pool;
    const int64_t *n = visits.dims;
    int64_t frame[EBB_MAX_RANK] = {n[0], n[1], n[2], step};
    frame[kept] = step;
    ebb_array result = ebb_select(ebb_acquire_nd(s, EBB_I64, kept + 1, frame), kept, step - 1);
    uint64_t before = launches(pool);
    CHECK_OK(ebb_reduce_into(result, visit, (n[0], n[1], n[2]), visits));
    CHECK_BETWEEN(launches(pool) - before, 1, 2);

    EBB_SCOPE(host);
    const int64_t points = n[0] * n[1] * n[2], rows = ebb_length(result);
    int64_t *sums = ebb_new(host, int64_t, rows);
    int32_t *counts = ebb_new(host, int32_t, points);
    CHECK(ebb_download(sums, result) == EBB_OK && ebb_download(counts, visits) == EBB_OK);
    for (int64_t point = 0; point < points; point++) {
        sums[point / (points / rows)] -=
            term_at(point / n[2] / n[1], point / n[2] % n[1], point % n[2]);
        CHECK_EQUAL(counts[point], 1);
    }
    for (int64_t row = 0; row < rows; row++)
        CHECK_EQUAL(sums[row], 0);
}

static void check_visits(ebb_pool *pool, const int64_t n[3], int kept, int64_t step) {
    EBB_SCOPE_ON(s, pool);
    ebb_array visits = ebb_every(ebb_zeros(s, EBB_I32, n[0], n[1], step * n[2]), 2, step);
    check_visits_of(s, visits, kept, step);
}

static void check_every_result_rank(const int64_t (*ranges)[3], size_t count) {
    ebb_pool *pool = any_pool();
    for (size_t i = 0; i < count; i++)
        for (int kept = 0; kept <= 3; kept++)
            check_visits(pool, ranges[i], kept, 1 + (int64_t)((i + (size_t)kept) % 2));
}

TEST(reduction_kernel_runs_each_point_once_and_keeps_the_first_axes) {
    static const int64_t ranges[][3] = {{1, 1, 1}, {3, 5, 7}, {2, 1, 333}, {1, 70, 2}};
    check_every_result_rank(ranges, COUNT_OF(ranges));
}

TEST(reduction_kernel_takes_axes_in_any_order_of_memory) {
    ebb_pool *pool = any_pool();
    for (int order = 0; order < 6; order++) {
        for (int kept = 0; kept <= 3; kept++) {
            EBB_SCOPE_ON(s, pool);
            ebb_array visits = ebb_swap_axes(ebb_zeros(s, EBB_I32, 150, 5, 3), 0, order / 2);
            check_visits_of(s, ebb_swap_axes(visits, 1, 1 + order % 2), kept, 1);
        }
    }
}

/* Around the sizes of a leaf, of a batch of leaves, and of what one launch takes. */
TEST(long_reduction_runs_each_point_once) {
    static const int64_t ranges[][3] = {{1, 1, 2048},  {1, 1, 2049}, {1, 3, 4097}, {2, 130, 131},
                                        {1, 2, 33000}, {1100, 3, 5}, {1, 5000, 1}};
    check_every_result_rank(ranges, COUNT_OF(ranges));
    check_visits(any_pool(), (const int64_t[]){1, 1, 1100001}, 0, 1);
}

TEST(reduction_kernel_takes_every_combiner_and_size_of_term) {
    enum {
        N = 700
    };
    EBB_SCOPE_ON(s, any_pool());
    for (int64_t peak = 0; peak < N; peak += 233)
        CHECK_EQUAL(ebb_item(ebb_reduce(s, highest, (N), peak)), -3);
    CHECK_EQUAL(ebb_item(ebb_reduce(s, highest, (N), N)), -100);

    ebb_c64 sum;
    CHECK_OK(ebb_download(&sum, ebb_reduce(s, complex_total, (N), 2)));
    CHECK(sum.re == N * (N - 1) && sum.im == -2 * N);

    census found;
    CHECK_OK(ebb_download(&found, ebb_reduce(s, count_remainders, (N), 63)));
    for (int i = 0; i < 64; i++)
        CHECK_EQUAL(found.counts[i], i == 63 ? 0 : N / 63 + (i < N % 63));
}

TEST(minimum_is_found_anywhere_and_a_nan_wins) {
    enum {
        N = 9001
    };
    EBB_SCOPE_ON(s, any_pool());
    ebb_array x = ebb_ones(s, EBB_F32, N);
    for (int64_t at = 0; at < N; at += 1000) {
        CHECK_OK(ebb_fill(ebb_select(x, 0, at), NAN));
        CHECK(isnan(ebb_item(ebb_reduce(s, lowest, (N), x))));
        CHECK_OK(ebb_fill(ebb_select(x, 0, at), (double)-at));
        CHECK_EQUAL(ebb_item(ebb_reduce(s, lowest, (N), x)), -at);
    }
}

/* Added one after another, these terms would be off by a few percent. */
TEST(long_sum_is_accurate_and_repeats_its_bits) {
    enum {
        N = 3000000
    };
    EBB_SCOPE_ON(s, any_pool());
    ebb_array x = ebb_acquire(s, EBB_F32, N);
    CHECK_OK(ebb_fill(x, 0.1F));
    double sum = ebb_item(ebb_reduce(s, total, (N), x));
    CHECK_BETWEEN(sum / (N * (double)0.1F), 1 - 8 * FLT_EPSILON, 1 + 8 * FLT_EPSILON);

    x = ebb_randn(s, EBB_F32, 100000);
    sum = ebb_item(ebb_reduce(s, total, (100000), x));
    ebb_array strided = ebb_every(ebb_acquire(s, EBB_F32, 200000), 0, 2);
    CHECK_OK(ebb_copy(strided, x));
    CHECK_EQUAL(ebb_item(ebb_reduce(s, total, (100000), x)), sum);
    CHECK_EQUAL(ebb_item(ebb_reduce(s, total, (100000), strided)), sum);
}

TEST(reduction_may_write_what_it_reads_and_replace_its_scalar) {
    enum {
        N = 40000
    };
    EBB_SCOPE_ON(s, any_pool());
    ebb_array x = ebb_ones(s, EBB_F32, N);
    ebb_array out = ebb_zeros(s, EBB_F32, N);
    ebb_array scalar = ebb_scalar(s, EBB_F32, 2);
    CHECK_OK(ebb_reduce_into(scalar, double_in_place, (N), out, x, scalar));
    CHECK(ebb_item(scalar) == 3 * N && all_equal(out, 2));
    SKIP_IF(device_is("metal"),
            "on Metal, a point may not read by one name what it wrote by another");
    CHECK_EQUAL(ebb_item(ebb_reduce(s, double_in_place, (N), x, x, ebb_scalar(s, EBB_F32, 0))),
                2 * N);
}

TEST(warm_reduction_neither_allocates_nor_waits) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    EBB_SCOPE_ON(s, pool);
    ebb_stream *stream = ebb_pool_stream(pool);
    ebb_array x = ebb_ones(s, EBB_F32, 100000);
    ebb_array sum = ebb_reduce(s, total, (100000), x);
    const uint64_t allocated = ebb_stream_stat(stream, EBB_STAT_ALLOCATIONS), waited = waits(pool);
    for (int64_t n = 1; n <= 100000; n *= 10)
        CHECK_OK(ebb_reduce_into(sum, total, (n), x));
    CHECK(ebb_stream_stat(stream, EBB_STAT_ALLOCATIONS) == allocated && waits(pool) == waited);
    CHECK_EQUAL(ebb_item(sum), 100000);
}

TEST(only_a_sum_has_a_value_for_an_empty_range) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array x = ebb_ones(s, EBB_F32, 3);
    CHECK_EQUAL(ebb_item(ebb_reduce(s, total, (0), x)), 0);
    CHECK_OK(ebb_reduce_into(x, row_totals, (3, 0), ebb_acquire(s, EBB_F32, 3, 0)));
    CHECK(all_equal(x, 0));
    CHECK_OK(ebb_reduce_into(ebb_acquire(s, EBB_F32, 0), lowest, (0), x));
    CHECK_RAISES(ebb_reduce(s, lowest, (0), x), EBB_ERROR_ARGUMENT, "the range (0) is empty");
    CHECK_RAISES(ebb_reduce(s, count_remainders, (0), 2), EBB_ERROR_ARGUMENT, "only EBB_SUM");
}

TEST(reduction_refuses_a_wrong_result_before_it_runs) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array x = ebb_ones(s, EBB_F32, 3, 4);
    ebb_array dead;
    {
        EBB_SCOPE_ON(inner, s.pool);
        dead = ebb_acquire(inner, EBB_F32, 3);
    }
    const struct {
        ebb_array result;
        const char *message;
    } wrong[] = {{ebb_acquire(s, EBB_I32, 3), "must be f32[3]"},
                 {ebb_acquire(s, EBB_F32, 4), "must be f32[3]"},
                 {ebb_acquire(s, EBB_F32, 3, 5), "must be f32[3][4]"},
                 {ebb_acquire(s, EBB_F32, 3, 4, 1), "the result is f32[3][4][1]"},
                 {ebb_select(x, 1, 2), "the result overlaps x"},
                 {dead, "the result is"},
                 {{0}, "the result is"}};
    uint64_t before = launches(s.pool);
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        CHECK(ebb_reduce_into(wrong[i].result, row_totals, (3, 4), x) != EBB_OK);
        CHECK_CONTAINS(ebb_last_error(), wrong[i].message);
    }
    CHECK_RAISES(ebb_reduce(s, total, (3), x), EBB_ERROR_ARGUMENT, "cannot launch total");
    CHECK_RAISES(ebb_reduce(s, row_totals, (-1, 4), x), EBB_ERROR_ARGUMENT, "negative");
    CHECK_EQUAL(launches(s.pool), before);
    CHECK(ebb_stream_wait(ebb_pool_stream(s.pool)) != EBB_OK && all_equal(x, 1));
}

TEST(reduction_kernel_gives_the_same_bits_for_any_strides) {
    ebb_pool *pool = any_pool();
    ebb_seed(3);
    for (int64_t length = 2; length < 9000; length += 1 + length / 4) {
        EBB_SCOPE_ON(s, pool);
        ebb_array view = ebb_every(ebb_rand(s, EBB_F32, 2 * length), 0, 2);
        ebb_array copy = ebb_similar(s, view);
        CHECK_OK(ebb_copy(copy, view));
        CHECK_EQUAL(ebb_item(ebb_reduce(s, squares, (length), view)),
                    ebb_item(ebb_reduce(s, squares, (length), copy)));
    }
}
