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
