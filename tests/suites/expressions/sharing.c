/* What calls share: streams, and the plans that are kept for their texts. */
#include "suites/expressions/common.h"
#include "support/plans.h"

#include <pthread.h>

#define THREADS 4

TEST(operands_on_other_streams_are_read_and_written_in_order) {
    ebb_stream *streams[] = {ebb_stream_create(test_device), ebb_stream_create(test_device)};
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = ebb_array_create_on(streams[0], test_memory(), EBB_F32, 10000);
    const ebb_array total = ebb_array_create_on(streams[1], test_memory(), EBB_F32);
    const ebb_array y = ebb_zeros(s, EBB_F32, 10000);
    for (int step = 1; step <= 5; step++) {
        CHECK_OK(ebb_fill(x, step));
        CHECK_OK(ebb_assign("y += x; total = sum(y)", y, total, x));
    }
    const ebb_array doubled = ebb_eval(s, "x + x", x);
    CHECK_OK(ebb_fill(x, -1));
    CHECK(all_equal(x, -1) && all_equal(total, 150000) && all_equal(y, 15) &&
          all_equal(doubled, 10));
    CHECK(ebb_array_destroy(x) == EBB_OK && ebb_array_destroy(total) == EBB_OK);
    CHECK(ebb_stream_destroy(streams[0]) == EBB_OK && ebb_stream_destroy(streams[1]) == EBB_OK);
}

TEST(text_that_is_rewritten_in_place_is_read_again) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = VECTOR(s, float, 6);
    char text[] = "x + 2";
    for (int round = 0; round < 2; round++) {
        text[2] = '+';
        CHECK_HOLDS(ebb_eval(s, text, x), float, 8);
        text[2] = '-';
        CHECK_HOLDS(ebb_eval(s, text, x), float, 4);
        text[2] = '\0';
        CHECK_HOLDS(ebb_eval(s, text, x), float, 6);
    }
}

static ebb_array sum_of_rest(ebb_scope s, ebb_array x, int n) {
    return ebb_eval(s, "sum(x[n:])", x, n);
}

TEST(one_call_serves_any_type_rank_and_bound) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = VECTOR(s, float, 1, 2, 4, 8), i = VECTOR(s, int8_t, 1, 2, 4, 8);
    for (int round = 0; round < 2; round++) {
        CHECK_HOLDS(sum_of_rest(s, x, 1), float, 14);
        CHECK_HOLDS(sum_of_rest(s, x, 9), float, 0);
        CHECK_HOLDS(sum_of_rest(s, x, -1), float, 8);
        CHECK_HOLDS(sum_of_rest(s, i, 1), int64_t, 14);
        CHECK_HOLDS(sum_of_rest(s, ebb_reshape(x, 2, 2), 1), float, 12);
    }
}

static void step(ebb_array a, ebb_array b, ebb_array c) {
    CHECK_OK(ebb_assign("a += 1; b = c * 10", a, b, c));
}

TEST(one_call_serves_operands_that_are_apart_or_the_same) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array a = VECTOR(s, float, 1, 2), b = VECTOR(s, float, 0, 0);
    const ebb_array c = VECTOR(s, float, 5, 6);
    step(a, b, a);
    CHECK_HOLDS(b, float, 20, 30);
    step(a, b, c);
    CHECK_HOLDS(b, float, 50, 60);
    step(a, a, a);
    CHECK_HOLDS(a, float, 40, 50);
}

/* The threads' texts are the same, and are more than the library keeps. A device compiles one
 * kernel for them all. */
static void *evaluate_many_texts(void *unused) {
    ebb_pool *pool = ebb_local_pool(test_device);
    for (int i = 0; i < 1500; i++) {
        EBB_SCOPE_ON(s, pool);
        const ebb_array x = ebb_ones(s, EBB_F32, 70);
        char text[32];
        snprintf(text, sizeof text, "x + %d.5", i);
        CHECK(all_equal(ebb_eval(s, text, x), i + 1.5));
        CHECK(i % 50 || all_equal(ebb_eval(s, "x - mean(x) + i", x, i), i));
    }
    return unused;
}

TEST(threads_share_plans_while_those_are_dropped) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, evaluate_many_texts, NULL), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

TEST(text_that_was_dropped_with_work_queued_runs_again) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = ebb_ones(s, EBB_F32, 100000);
    CHECK_OK(ebb_assign("x += x * x", x));
    crowd_out_plans();
    CHECK_OK(ebb_assign("x *= x + x", x));
    CHECK_OK(ebb_assign("x += x * x", x));
    CHECK(all_equal(x, 72));
}
