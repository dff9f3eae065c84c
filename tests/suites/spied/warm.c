/* "Nothing is allocated and nothing waits", as seen from outside the library. */
#include "suites/spied/trials.h"
#include "support/spy.h"
#include "support/test.h"

static void busy_step(ebb_pool *pool, int64_t n) {
    EBB_SCOPE_ON(s, pool);
    ebb_array a = ebb_ones(s, EBB_I64, n, n);
    ebb_array b = ebb_zeros(s, EBB_F32, n + 1, 3);
    EBB_SCRATCH(scratch, s);
    CHECK_OK(ebb_copy(ebb_similar(scratch, b), b));
    CHECK_OK(ebb_copy(ebb_select(a, 1, 0), ebb_select(a, 1, n - 1)));
    CHECK_OK(ebb_upload(ebb_select(b, 0, n), (float[]){1, 2, 3}));
}

TEST(warm_loop_neither_allocates_nor_waits) {
    for (ebb_mode mode = EBB_MODE_FAST; mode <= EBB_MODE_TRACK; mode++) {
        ebb_pool *pool = pool_in(mode);
        spy_counts cold = spy;
        busy_step(pool, 100);
        CHECK(spy.host_calls > cold.host_calls);
        CHECK(device_is("cpu") || spy.driver_allocations > cold.driver_allocations);

        spy_counts warm = spy;
        for (int step = 0; step < 600; step++)
            busy_step(pool, 100 - step % 50);
        CHECK_EQUAL(spy.host_calls, warm.host_calls);
        CHECK_EQUAL(spy.driver_allocations, warm.driver_allocations);
        CHECK_EQUAL(spy.driver_waits, warm.driver_waits);
    }
}

TEST(warm_scopes_call_nothing_at_all) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    random_program(pool, 3);
    spy_counts warm = spy;
    for (int run = 0; run < 100; run++)
        random_program(pool, 3);
    CHECK_EQUAL(spy.host_calls + spy.driver_calls, warm.host_calls + warm.driver_calls);
}

TEST(counters_agree_with_the_driver) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    spy_counts before = spy;
    random_program(pool, 5);
    CHECK_OK(ebb_stream_wait(ebb_pool_stream(pool)));
    CHECK_EQUAL(waits(pool), spy.driver_waits - before.driver_waits);
    CHECK_EQUAL(device_is("cpu") ? 0 : allocations(pool),
                spy.driver_allocations - before.driver_allocations);
}

TEST(empty_arrays_never_reach_the_driver) {
    for (ebb_mode mode = EBB_MODE_FAST; mode <= EBB_MODE_OFF; mode++) {
        ebb_pool *pool = pool_in(mode);
        ebb_stream *stream = ebb_local_stream(test_device);
        spy_counts before = spy;
        {
            EBB_SCOPE_ON(s, pool);
            ebb_array a = ebb_ones(s, EBB_I64, 0, 100);
            ebb_array owned = ebb_array_create_on(stream, EBB_MEMORY_DEVICE, EBB_I64, 100, 0);
            CHECK_OK(ebb_fill(ebb_slice(a, 1, 50, 70), 2));
            CHECK_OK(ebb_fill(ebb_zeros(s, EBB_BIT, 0, 100), 1));
            CHECK_OK(ebb_copy(ebb_similar(s, a), ebb_transpose(owned)));
            CHECK_OK(ebb_upload(ebb_reshape(a, 5, 0), NULL));
            CHECK_OK(ebb_download(NULL, ebb_reinterpret(ebb_select(a, 1, 99), EBB_I64)));
            CHECK_OK(ebb_array_destroy(owned));
        }
        CHECK_EQUAL(spy.driver_calls, before.driver_calls);
        CHECK_EQUAL(held(pool), 0);
    }
}

static void *use_local_pools(void *unused) {
    busy_step(ebb_local_pool(test_device), 300);
    ebb_ones(ebb_checkpoint(ebb_local_pool("cpu")), EBB_I64, 10);
    CHECK(!ebb_local_pool("abacus"));
    return unused;
}

TEST(exiting_threads_give_everything_back) {
    fill_queues_of_spares();
    run_on_thread(use_local_pools, NULL); /* Makes the records that are reused for ever. */
    spy_counts before = spy;
    for (int i = 0; i < 20; i++)
        run_on_thread(use_local_pools, NULL);
    CHECK_EQUAL(spy.live_objects, before.live_objects);
    CHECK_EQUAL(spy.mapped_bytes, before.mapped_bytes);
}
