/* Failures of programs that read their results by a pointer, and never wait. */
#include "support/test.h"

static int32_t counts[4];

static void fail_on_wrapped_memory(void) {
    ebb_fill(ebb_wrap(counts, EBB_I32, 4), 0.5);
}

static void fail_and_exit(void) {
    fail_on_wrapped_memory();
    exit(0);
}

static void fail_on_a_pool_that_ends(void) {
    ebb_scope s = ebb_checkpoint(ebb_pool_create("cpu"));
    ebb_fill(ebb_acquire(s, EBB_I32, 4), 0.25);
    ebb_rewind(s);
    CHECK_OK(ebb_pool_destroy(s.pool));
}

static void fail_on_a_dead_array(void) {
    EBB_SCOPE(s);
    ebb_array old = ebb_ones(s, EBB_F32, 4);
    ebb_resize(s, old, 2);
    ebb_scal(old, 2);
    exit(0);
}

static void fail_and_take_notice(void) {
    fail_on_wrapped_memory();
    CHECK(ebb_stream_wait(ebb_local_stream("cpu")) != EBB_OK);
    fail_on_wrapped_memory();
    ebb_stream_clear_error(ebb_local_stream("cpu"));
    exit(0);
}

TEST(failure_that_no_wait_returned_is_printed_at_the_end) {
    CHECK_IN_NEW_PROCESS(fail_and_exit);
    CHECK_CONTAINS(child_output, "no wait returned its failure");
    CHECK_CONTAINS(child_output, "i32 cannot hold 0.5");
    CHECK_IN_NEW_PROCESS(fail_on_a_pool_that_ends);
    CHECK_CONTAINS(child_output, "i32 cannot hold 0.25");
    CHECK_IN_NEW_PROCESS(fail_on_a_dead_array);
    CHECK_CONTAINS(child_output, "the array was resized");
}

TEST(failure_that_was_returned_or_cleared_is_not_printed) {
    CHECK_IN_NEW_PROCESS(fail_and_take_notice);
    CHECK(!strstr(child_output, "ebbpool:"));
}
