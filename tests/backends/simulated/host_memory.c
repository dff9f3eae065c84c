/* Pinned and managed memory, which the host shares with a GPU. */
#include "backends/cuda/driver_calls.h"
#include "kernels/basics.h"
#include "sim/sim.h"

#include <unistd.h>

static int64_t host_bytes(void) {
    return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

static void ask_the_driver_for_too_much(void) {
    CUdeviceptr address;
    enter_device(0);
    cuMemAllocManaged(&address, (size_t)1 << 50, CU_MEM_ATTACH_GLOBAL);
}

TEST(simulator_ends_a_process_that_asks_for_more_than_the_machine_has) {
    CHECK(run_in_child(ask_the_driver_for_too_much, false) != 0);
    CHECK_CONTAINS(child_output, "than the machine has");
}

static void check_refused_every_way(const char *place, int64_t bytes, const char *reason) {
    for (ebb_mode mode = EBB_MODE_FAST; mode <= EBB_MODE_OFF; mode++) {
        test_device = place;
        ebb_cache *cache = cache_in(mode);
        EBB_SCOPE_ON(s, pool_in(mode));
        CHECK_REFUSED(ebb_try_new(s, char, bytes), EBB_ERROR_MEMORY, reason);
        CHECK_FAILS(ebb_pool_reserve(ebb_local_pool(place), (size_t)bytes), EBB_ERROR_MEMORY,
                    reason);
        CHECK_REFUSED(ebb_cache_malloc(cache, (size_t)bytes), EBB_ERROR_MEMORY, reason);
        CHECK_REFUSED(ebb_is_alive(ebb_array_create(place, EBB_U8, bytes)), EBB_ERROR_MEMORY,
                      reason);
    }
}

static void ask_for_one_piece_too_large(void) {
    check_refused_every_way("cuda:pinned", host_bytes() + 1, "the host has only");
    check_refused_every_way("cuda:1:managed", host_bytes() + (int64_t)SIM_MEMORY + 1,
                            "the host and the device together have only");
}

TEST(piece_beyond_the_machines_memory_never_reaches_the_driver) {
    CHECK_IN_NEW_PROCESS(ask_for_one_piece_too_large);
}

/* Nothing touches the memory, so the simulator needs only address space. */
static void ask_for_too_much_in_all(void) {
    sim_control.capacity[0] = sim_control.capacity[1] = SIZE_MAX;
    int64_t most_of_the_host = host_bytes() / 4 * 3;
    int64_t spills = (int64_t)SIM_MEMORY + most_of_the_host;
    ebb_array pinned = ebb_array_create("cuda:0:pinned", EBB_U8, most_of_the_host);
    CHECK(ebb_is_alive(pinned));
    check_refused_every_way("cuda:1:pinned", most_of_the_host, "the host has only");
    check_refused_every_way("cuda:0:managed", spills, "the host has only");
    CHECK_OK(ebb_array_destroy(pinned));

    ebb_array first = ebb_array_create("cuda:0:managed", EBB_U8, spills);
    CHECK(ebb_is_alive(first));
    CHECK_REFUSED(ebb_is_alive(ebb_array_create("cuda:0:managed", EBB_U8, most_of_the_host)),
                  EBB_ERROR_MEMORY, "the host has only");
    ebb_array second = ebb_array_create("cuda:1:managed", EBB_U8, (int64_t)SIM_MEMORY);
    CHECK(ebb_is_alive(second));
    CHECK(ebb_array_destroy(first) == EBB_OK && ebb_array_destroy(second) == EBB_OK);
}

TEST(pieces_that_add_up_to_more_than_the_machine_has_never_reach_the_driver) {
    CHECK_IN_NEW_PROCESS(ask_for_too_much_in_all);
}

static void leave_a_kernel_running(ebb_scope s) {
    CHECK_OK(ebb_launch(number_1d, (4), ebb_zeros(s, EBB_I32, 4)));
}

static void touch_managed_memory_beside_kernels(void) {
    sim_control.exclusive_managed = true;
    EBB_SCOPE_ON(s, ebb_local_pool("cuda:managed"));
    EBB_SCOPE_ON(other_stream, ebb_pool_create("cuda:0"));
    EBB_SCOPE_ON(other_gpu, ebb_local_pool("cuda:1"));
    ebb_array a = ebb_ones(s, EBB_F64, 100);
    leave_a_kernel_running(other_stream);
    leave_a_kernel_running(other_gpu);
    const volatile double *values = ebb_host_pointer(a);
    CHECK_EQUAL(values[99], 1);
    leave_a_kernel_running(other_stream);
    CHECK_OK(ebb_stream_wait(ebb_array_stream(a)));
    CHECK_EQUAL(values[0], 1);

    /* Mode check must not write its poison from the host here. */
    leave_a_kernel_running(other_stream);
    test_device = "cuda:managed";
    take_and_rewind(pool_in(EBB_MODE_CHECK), KIB);

    /* A stream without managed memory still waits only for itself. */
    uint64_t before = sim_count.waits;
    CHECK_OK(ebb_stream_wait(ebb_pool_stream(other_stream.pool)));
    CHECK_EQUAL(sim_count.waits, before + 1);

    CUstream capturing = ebb_stream_native(ebb_pool_stream(other_stream.pool));
    CUgraph graph;
    enter_device(0);
    CHECK_CUDA(cuStreamBeginCapture(capturing, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CHECK_RAISES(ebb_host_pointer(a), EBB_ERROR_STATE, "capturing a graph");
    CHECK_CUDA(cuStreamEndCapture(capturing, &graph));
}

TEST(host_gets_managed_memory_only_once_no_kernel_runs_where_the_gpu_needs_that) {
    CHECK_IN_NEW_PROCESS(touch_managed_memory_beside_kernels);
}

TEST(host_gets_managed_memory_after_one_wait_elsewhere) {
    EBB_SCOPE_ON(s, ebb_local_pool("cuda:managed"));
    ebb_array a = ebb_ones(s, EBB_F64, 100);
    uint64_t before = sim_count.waits;
    CHECK(ebb_host_pointer(a) && sim_count.waits == before + 1);
}
