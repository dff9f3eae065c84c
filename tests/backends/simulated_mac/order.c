/* Order between queues, when the work and the event lie in different command buffers. */
#include "backends/metal/messages.h"
#include "sim/sim.h"

/* An array of this length is long enough for each fill or copy to be committed by itself. */
#define LONG (2 * MIB)

TEST(signal_follows_work_in_earlier_command_buffers) {
    EBB_SCOPE_ON(leader, pool_in(EBB_MODE_FAST));
    EBB_SCOPE_ON(follower, pool_in(EBB_MODE_FAST));
    ebb_array copy = ebb_acquire(follower, EBB_F32, LONG);
    CHECK_OK(ebb_copy(copy, ebb_ones(leader, EBB_F32, LONG)));
    CHECK(all_equal(copy, 1));
}

TEST(wait_holds_back_work_in_later_command_buffers) {
    EBB_SCOPE_ON(leader, pool_in(EBB_MODE_FAST));
    EBB_SCOPE_ON(follower, pool_in(EBB_MODE_FAST));
    ebb_array source = ebb_ones(leader, EBB_F32, LONG);
    ebb_array copy = ebb_acquire(follower, EBB_F32, LONG);
    CHECK_OK(ebb_stream_wait(ebb_pool_stream(leader.pool)));
    ebb_stream_native(ebb_pool_stream(leader.pool)); /* Now it commits each command. */
    CHECK(ebb_copy(copy, source) == EBB_OK && ebb_fill(source, 2) == EBB_OK);
    CHECK(all_equal(source, 2) && all_equal(copy, 1));
}

TEST(wrapped_buffers_are_ordered_between_queues_and_are_not_kept) {
    ebb_stream *streams[] = {ebb_stream_create("metal"), ebb_stream_create("metal")};
    size_t held_before = 0;
    for (int round = 0; round < 3; round++) {
        void *buffers[2];
        ebb_array arrays[2];
        for (int i = 0; i < 2; i++) {
            buffers[i] = new_buffer_on("metal", LONG * sizeof(float), 0);
            arrays[i] = ebb_wrap_on(streams[i], EBB_MEMORY_DEVICE, buffers[i], 0, EBB_F32, 1,
                                    (int64_t[]){LONG}, NULL);
        }
        CHECK(ebb_fill(arrays[0], 1) == EBB_OK && ebb_copy(arrays[1], arrays[0]) == EBB_OK);
        CHECK(ebb_fill(arrays[0], 2) == EBB_OK && all_equal(arrays[1], 1) &&
              all_equal(arrays[0], 2));
        CHECK(ebb_host_pointer(arrays[1]) == ask(buffers[1], "contents"));
        ask(buffers[0], "release");
        ask(buffers[1], "release");
        held_before = round == 0 ? sim_count.held_bytes[0] : held_before;
    }
    CHECK_EQUAL(sim_count.held_bytes[0], held_before);
    CHECK(ebb_stream_destroy(streams[0]) == EBB_OK && ebb_stream_destroy(streams[1]) == EBB_OK);
}

TEST(command_buffer_that_fails_before_its_signal_stalls_no_follower) {
    EBB_SCOPE_ON(leader, any_pool());
    EBB_SCOPE_ON(follower, any_pool());
    ebb_array source = ebb_ones(leader, EBB_F32);
    ebb_array copy = ebb_acquire(follower, EBB_F32);
    sim_control.command_fault = 3;
    CHECK_OK(ebb_copy(copy, source));
    sim_restore_controls();
    CHECK_RAISES(ebb_item(copy), EBB_ERROR_DEVICE, "a simulated fault");
    CHECK_FAILS(ebb_stream_wait(ebb_array_stream(source)), EBB_ERROR_DEVICE, "a simulated fault");
}

/* The simulator's watchdog fails any command buffer that has to wait for an event. */
TEST(streams_far_behind_each_other_trip_no_watchdog_and_the_host_does_not_wait) {
    EBB_SCOPE_ON(leader, pool_in(EBB_MODE_FAST));
    EBB_SCOPE_ON(follower, pool_in(EBB_MODE_FAST));
    ebb_array count = ebb_zeros(leader, EBB_F32);
    ebb_array one = ebb_ones(leader, EBB_F32);
    ebb_array seen = ebb_zeros(follower, EBB_F32, 200);
    uint64_t waits_before = sim_count.waits;
    for (int i = 0; i < 200; i++) {
        CHECK(ebb_add(count, count, one) == EBB_OK &&
              ebb_copy(ebb_select(seen, 0, i), count) == EBB_OK);
        CHECK(i >= 8 || sim_count.waits == waits_before);
    }
    for (int i = 0; i < 200; i++)
        CHECK_EQUAL(ebb_item(ebb_select(seen, 0, i)), i + 1);
}
