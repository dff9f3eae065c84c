/* Copies between two GPUs. Peer access lasts as long as the process, so each case gets a new one.
 */
#include "backends/cuda/driver_calls.h"
#include "sim/sim.h"

/* Twice each way, and one of those strided. */
static void copy_back_and_forth(const char *first_place) {
    EBB_SCOPE_ON(first, ebb_local_pool(first_place));
    EBB_SCOPE_ON(second, ebb_local_pool("cuda:1"));
    ebb_array here = ebb_zeros(first, EBB_F64, 10, 10);
    ebb_array there = ebb_ones(second, EBB_F64, 10, 10);
    CHECK(ebb_copy(here, there) == EBB_OK && ebb_copy(there, here) == EBB_OK);
    CHECK_OK(ebb_copy(ebb_slice(here, 1, 0, 5), ebb_slice(there, 1, 5, 10)));
    CHECK_OK(ebb_copy(ebb_slice(there, 1, 0, 5), ebb_slice(here, 1, 5, 10)));
    CHECK(all_equal(here, 1) && all_equal(there, 1));
}

static void copy_directly(void) {
    copy_back_and_forth("cuda:0:pinned");
    CHECK_EQUAL(sim_count.peer_requests, 0);
    copy_back_and_forth("cuda:0");
    CHECK(sim_count.copies_through_host == 0 && sim_count.peer_requests == 2);
}

static void copy_after_the_user_enabled_access(void) {
    CUcontext peer = enter_device(1);
    enter_device(0);
    CHECK_CUDA(cuCtxEnablePeerAccess(peer, 0));
    copy_back_and_forth("cuda:0");
    CHECK_EQUAL(sim_count.copies_through_host, 0);
}

TEST(copies_between_gpus_go_directly) {
    CHECK_IN_NEW_PROCESS(copy_directly);
    CHECK_IN_NEW_PROCESS(copy_after_the_user_enabled_access);
}

static void copy_without_a_link(void) {
    sim_control.no_peer_access = true;
    copy_back_and_forth("cuda:0");
    CHECK_EQUAL(sim_count.copies_through_host, 4);
}

static void copy_with_too_many_peers(void) {
    sim_control.peer_error = CUDA_ERROR_TOO_MANY_PEERS;
    copy_back_and_forth("cuda:0");
    CHECK(sim_count.copies_through_host == 4 && sim_count.peer_requests == 2);
}

TEST(copies_between_gpus_work_without_peer_access) {
    CHECK_IN_NEW_PROCESS(copy_without_a_link);
    CHECK_IN_NEW_PROCESS(copy_with_too_many_peers);
}
