/* What launching and compiling ask of the C library and of the driver. */
#include "kernels/floats.h"
#include "kernels/structs.h"
#include "support/spy.h"
#include "support/test.h"

static model ones_in(ebb_scope s) {
    return (model){
        1, {1, ebb_ones(s, EBB_F32, 8), ebb_ones(s, EBB_F32, 8, 2)}, ebb_zeros(s, EBB_F32, 8)};
}

TEST(launches_with_a_nested_struct_allocate_nothing) {
    EBB_SCOPE(host);
    EBB_SCOPE_ON(s, any_pool());
    model original = ones_in(host);
    model adapted = ebb_adapt(s, model, &original);
    CHECK_OK(ebb_compile(accumulate, ebb_pool_stream(s.pool)));
    spy_counts before = spy;
    for (int i = 0; i < 10000; i++)
        CHECK_OK(ebb_launch(accumulate, (8), adapted));
    CHECK_EQUAL(spy.host_calls, before.host_calls);
    CHECK_EQUAL(spy.driver_allocations, before.driver_allocations);
    CHECK_EQUAL(spy.driver_waits, before.driver_waits);
    CHECK_EQUAL(spy.driver_copies, before.driver_copies);
    CHECK(device_is("cpu") || before.driver_copies >= 3);
    CHECK(all_equal(adapted.total, 10000));
}

TEST(empty_range_never_reaches_the_driver) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array out = ebb_acquire(s, EBB_F32, 4);
    spy_counts before = spy;
    CHECK_OK(ebb_launch(narrow_down, (0), out, 1));
    CHECK_EQUAL(spy.driver_calls + spy.host_calls, before.driver_calls + before.host_calls);
}

/* Once a step has worked it is not made again, so going round twice fails each of them. */
TEST(launch_works_after_any_call_has_failed) {
    EBB_SCOPE_ON(s, any_pool());
    model m = ones_in(s);
    ebb_array out = ebb_zeros(s, EBB_F32, 8);
    int failures = 0;
    for (int round = 0; round < 2; round++) {
        for (int64_t calls = 0;; calls++, failures++) {
            CHECK_OK(ebb_fill(out, 0));
            spy_fail_after(calls);
            ebb_status status = ebb_launch(read_model, (8), out, m);
            CHECK_EQUAL(spy_disarm(), status != EBB_OK);
            CHECK_EQUAL(ebb_stream_wait(ebb_pool_stream(s.pool)), status);
            CHECK(all_equal(out, status == EBB_OK));
            if (status == EBB_OK)
                break;
        }
    }
    CHECK(device_is("cpu") || failures > 10);
}

TEST(struct_that_cannot_be_created_leaves_no_array_behind) {
    EBB_SCOPE(host);
    model original = ones_in(host);
    model owned;
    ebb_stream *stream = ebb_pool_stream(any_pool());
    CHECK(ebb_struct_create_on(stream, EBB_MEMORY_DEVICE, model, &owned, &original) == EBB_OK &&
          ebb_struct_destroy(model, &owned) == EBB_OK);
    uint64_t held_before = ebb_stream_stat(stream, EBB_STAT_HELD);
    for (int64_t calls = 0, came = true; came; calls++) {
        spy_fail_after(calls);
        ebb_status status =
            ebb_struct_create_on(stream, EBB_MEMORY_DEVICE, model, &owned, &original);
        came = spy_disarm();
        CHECK_EQUAL(ebb_is_alive(owned.total), status == EBB_OK);
        CHECK_OK(ebb_struct_destroy(model, &owned));
        CHECK_EQUAL(ebb_stream_stat(stream, EBB_STAT_HELD), held_before);
    }
}

static void launch_without_f64(void) {
    spy_hides_f64 = true;
    EBB_SCOPE_ON(s, ebb_local_pool(test_device));
    ebb_array out = ebb_ones(s, EBB_F32, 1);
    CHECK(ebb_launch(tell_f64, (1), out) == EBB_OK && ebb_item(out) == 0);
    CHECK_FAILS(ebb_launch(narrow_down, (1), out, 1), EBB_ERROR_UNSUPPORTED,
                "value is f64: the device has no f64");
    CHECK_RAISES(ebb_acquire(s, EBB_F64, 8), EBB_ERROR_UNSUPPORTED, "has no f64. Use f32");
}

TEST(device_without_f64_refuses_it_by_name) {
    SKIP_IF(!device_is("opencl"), "only an OpenCL device can be made to lack f64");
    CHECK_IN_NEW_PROCESS(launch_without_f64);
}
