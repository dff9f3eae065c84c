/* The primitives and batches, as seen from outside the library. */
#include "support/spy.h"
#include "support/test.h"

/* Long enough for a device to need its workspace. */
#define LENGTH 33000

static void use_primitives(ebb_pool *pool) {
    EBB_SCOPE_ON(s, pool);
    const ebb_array x = ebb_ones(s, EBB_F32, LENGTH), out = ebb_similar(s, x);
    const ebb_array indices = ebb_zeros(s, EBB_I32, LENGTH);
    CHECK_OK(ebb_take(out, x, indices));
    CHECK_OK(ebb_scan(out, out));
    CHECK_OK(ebb_sort_by_key(ebb_slice(out, 0, 0, 2000), ebb_slice(x, 0, 0, 2000)));
    CHECK_OK(ebb_compact(out, ebb_acquire(s, EBB_I64), x, ebb_ones(s, EBB_BOOL, LENGTH)));
    CHECK_OK(ebb_add_at(out, ebb_slice(indices, 0, 0, 2000), ebb_slice(x, 0, 0, 2000)));
}

TEST(warm_primitives_neither_allocate_nor_wait) {
    SKIP_IF(device_is("opencl"),
            "the kernels take long to compile, and the simulated GPU has them");
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    use_primitives(pool);
    const spy_counts warm = spy;
    for (int pass = 0; pass < 3; pass++)
        use_primitives(pool);
    CHECK_EQUAL(spy.host_calls, warm.host_calls);
    CHECK_EQUAL(spy.driver_allocations, warm.driver_allocations);
    CHECK_EQUAL(spy.driver_waits, warm.driver_waits);
}

TEST(fault_is_reported_after_any_call_has_failed) {
    SKIP_IF(device_is("cpu"), "the CPU keeps no record of faults");
    for (int64_t calls = 0, came = true; came; calls++) {
        ebb_pool *pool = ebb_pool_create(test_device);
        ebb_scope s = ebb_checkpoint(pool);
        const ebb_array x = ebb_ones(s, EBB_F32, 1), out = ebb_similar(s, x);
        const ebb_array beyond = ebb_ones(s, EBB_I32, 1);
        spy_fail_after(calls);
        ebb_take(out, x, beyond);
        CHECK(ebb_stream_wait(ebb_pool_stream(pool)) != EBB_OK);
        came = spy_disarm();
        ebb_stream_wait(ebb_pool_stream(pool));
        CHECK_OK(ebb_take(out, x, beyond));
        CHECK_FAILS(ebb_stream_wait(ebb_pool_stream(pool)), EBB_ERROR_ARGUMENT, "indices[0] is 1");
        ebb_rewind(s);
        CHECK_OK(ebb_pool_destroy(pool));
    }
}
