/* What needs the simulator's controls: small devices, huge arrays, two GPUs, a fault. */
#include "backends/cuda/driver_calls.h"
#include "sim/sim.h"

static void set_free_memory(int64_t bytes) {
    sim_restore_controls();
    sim_control.capacity[0] = sim_count.held_bytes[0] + (size_t)bytes;
}

TEST(idle_memory_goes_before_the_device_runs_out) {
    set_free_memory(GIB);
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    take_and_rewind(pool, 512 * MIB);
    take_and_rewind(pool, 768 * MIB);
    take_and_rewind(ebb_pool_twin(pool), GIB);
    CHECK_EQUAL(held(pool), GIB);
}

TEST(slack_is_dropped_before_giving_up) {
    set_free_memory(100 * MIB);
    EBB_SCOPE_ON(s, pool_in(EBB_MODE_FAST));
    ebb_acquire(s, EBB_U8, 60 * MIB);
    ebb_acquire(s, EBB_U8, 30 * MIB);
    ebb_acquire(s, EBB_U8, 100 * MIB - (int64_t)held(s.pool));
    CHECK_RAISES(ebb_acquire(s, EBB_U8, MIB), EBB_ERROR_MEMORY, "out of memory");
}

TEST(block_that_a_scalar_kept_from_release_is_gone_at_the_next_try) {
    set_free_memory(GIB);
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    take_and_rewind(pool, 512 * MIB);
    for (int attempt = 0; attempt < 2; attempt++) {
        EBB_SCOPE_ON(s, pool);
        ebb_acquire(s, EBB_F64);
        CHECK(ebb_is_alive(ebb_try_acquire(s, EBB_U8, 768 * MIB)) == (attempt == 1));
        CHECK_CONTAINS(ebb_last_error(), attempt ? "" : "holds 513 MiB, of which 256 B is in use");
    }
}

TEST(small_array_in_an_outer_scope_does_not_pin_a_very_large_block) {
    for (int64_t survivor = 8; survivor <= 16 * MIB; survivor *= 8) {
        set_free_memory(16 * GIB);
        ebb_pool *pool = pool_in(EBB_MODE_FAST);
        take_and_rewind(pool, 6 * GIB);
        {
            EBB_SCOPE_ON(s, pool);
            ebb_acquire(s, EBB_U8, survivor);
            CHECK(ebb_is_alive(ebb_try_acquire(s, EBB_U8, 11 * GIB)));
        }
        CHECK_OK(ebb_pool_trim(pool));
    }
}

TEST(idle_workspace_gives_way) {
    set_free_memory(100 * MIB);
    ebb_array a = ebb_array_create("cuda", EBB_U8, 2, 20 * MIB);
    CHECK_OK(ebb_copy(ebb_slice(a, 1, 1, 20 * MIB), ebb_slice(a, 1, 0, 20 * MIB - 1)));
    CHECK_OK(ebb_array_destroy(a));
    a = ebb_array_create("cuda", EBB_U8, 90 * MIB);
    CHECK(ebb_is_alive(a) && ebb_array_destroy(a) == EBB_OK);
}

TEST(local_pool_gives_way_to_other_pools_and_owned_arrays) {
    set_free_memory(GIB);
    take_and_rewind(ebb_local_pool("cuda"), 800 * MIB);
    ebb_array owned = ebb_array_create("cuda", EBB_U8, 800 * MIB);
    CHECK(ebb_is_alive(owned) && ebb_array_destroy(owned) == EBB_OK);
    take_and_rewind(ebb_local_pool("cuda"), 800 * MIB);
    take_and_rewind(any_pool(), 800 * MIB);
}

TEST(huge_sizes_reach_the_driver_whole) {
    sim_restore_controls();
    sim_control.skip_work = true;
    const int64_t bytes = (int64_t)1024 * 9600 * 120 * 8;
    EBB_SCOPE_ON(s, any_pool());
    uint64_t before = sim_count.bytes_written;
    ebb_array a = ebb_zeros(s, EBB_F64, 1024, 9600, 120);
    CHECK_BETWEEN(sim_count.last_allocation, bytes, 1.01 * (double)bytes);
    CHECK_OK(ebb_copy(ebb_similar(s, a), a));
    CHECK_EQUAL(ebb_length(ebb_ones(s, EBB_U8, 5 * GIB)), 5 * GIB);
    CHECK_EQUAL(sim_count.bytes_written - before, 2 * bytes + 5 * GIB);

    sim_restore_controls();
    ebb_array last = ebb_select(ebb_reshape(a, bytes / 8), 0, bytes / 8 - 1);
    CHECK_OK(ebb_fill(last, 3));
    CHECK(ebb_item(last) == 3 && address_of(last) - address_of(a) == (uint64_t)bytes - 8);

    sim_control.last_group_only = true; /* No driver's fill has eight bytes, so this is a kernel. */
    CHECK(ebb_fill(a, 0.1) == EBB_OK && ebb_item(last) == 0.1);
    sim_restore_controls();
}

TEST(calls_leave_the_current_device_alone) {
    size_t before = sim_count.held_bytes[0];
    ebb_pool *pool = ebb_pool_create("cuda:0");
    take_and_rewind(pool, MIB);
    CUcontext current;
    CHECK(cuCtxGetCurrent(&current) == CUDA_SUCCESS && !current);
    CHECK(sim_count.held_bytes[0] > before);

    CUcontext second = enter_device(1);
    CHECK_REFUSED(ebb_stream_borrow("cuda:0", new_stream()), EBB_ERROR_ARGUMENT, "another device");
    CHECK_OK(ebb_pool_destroy(pool));
    CHECK(cuCtxGetCurrent(&current) == CUDA_SUCCESS && current == second);
    CHECK_EQUAL(sim_count.held_bytes[0], before);
}

TEST(two_gpus_copy_and_share_managed_memory_without_waiting) {
    EBB_SCOPE_ON(first, ebb_local_pool("cuda:0:managed"));
    EBB_SCOPE_ON(second, ebb_local_pool("gpu:1"));
    uint64_t before = sim_count.waits;
    ebb_array there = ebb_acquire(second, EBB_F64, 1000);
    CHECK_OK(ebb_copy(there, ebb_ones(first, EBB_F64, 1000)));
    CHECK_EQUAL(sim_count.waits, before);
    CHECK(all_equal(there, 1));
    CHECK_REFUSED(ebb_local_pool("cuda:2"), EBB_ERROR_UNAVAILABLE, "The last one is cuda:1");
}

static void fill_and_copy_without_a_compiler(void) {
    sim_control.architectures[0] = 70; /* NVRTC has dropped it. */
    for (int refuses_pitches = 0; refuses_pitches < 2; refuses_pitches++) {
        sim_control.refuse_pitches = refuses_pitches;
        EBB_SCOPE_ON(s, ebb_local_pool("cuda:0"));
        ebb_array a = ebb_zeros(s, EBB_F64, 9, 7);
        ebb_array b = ebb_ones(s, EBB_F64, 7, 9);
        CHECK_OK(ebb_fill(ebb_select(a, 1, 3), 0.1));
        CHECK_OK(ebb_copy(b, ebb_transpose(a)));
        CHECK(all_equal(ebb_select(b, 0, 3), 0.1) && all_equal(ebb_slice(b, 0, 4, 7), 0));
    }
    CHECK_EQUAL(sim_count.launches, 0);
}

TEST(views_are_filled_and_copied_by_the_driver_alone_even_if_it_refuses_pitches) {
    CHECK_IN_NEW_PROCESS(fill_and_copy_without_a_compiler);
}

static void lose_the_device(CUresult error) {
    char code[32];
    snprintf(code, sizeof code, "CUDA error %d", (int)error);
    ebb_pool *pool = ebb_pool_create(test_device);
    ebb_scope s = ebb_checkpoint(pool);
    ebb_array a = ebb_ones(s, EBB_F64);
    sim_control.lost = true;
    sim_control.lost_error = error;
    ebb_status statuses[] = {ebb_stream_wait(ebb_array_stream(a)),
                             ebb_stream_wait(ebb_array_stream(a))};
    bool names_the_code = strstr(ebb_last_error(), code);
    ebb_rewind(s);
    ebb_status destroyed = ebb_pool_destroy(pool);
    sim_restore_controls();
    CHECK(statuses[0] == EBB_ERROR_DEVICE_LOST && statuses[1] == EBB_ERROR_DEVICE_LOST);
    CHECK(names_the_code && destroyed == EBB_OK);
}

/* After each of these, cuda.h says that the process must be started again. */
TEST(lost_device_fails_every_wait_and_its_pool_can_be_destroyed) {
    static const int errors[] = {226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911};
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        lose_the_device((CUresult)errors[i]);
}

TEST(caches_and_local_pools_give_way_to_each_other) {
    set_free_memory(GIB);
    ebb_cache *caches[] = {cache_in(EBB_MODE_FAST), cache_in(EBB_MODE_OFF),
                           cache_in(EBB_MODE_FAST)};
    for (size_t i = 0; i < 2 * COUNT_OF(caches); i++) {
        if (i >= COUNT_OF(caches))
            take_and_rewind(ebb_local_pool("cuda"), 800 * MIB);
        void *memory = ebb_cache_malloc(caches[i % COUNT_OF(caches)], 800 * MIB);
        CHECK(memory);
        ebb_cache_free(caches[i % COUNT_OF(caches)], memory);
    }
}

TEST(small_survivor_does_not_tie_up_a_caches_large_block) {
    set_free_memory(GIB);
    ebb_cache *cache = cache_in(EBB_MODE_FAST);
    EBB_CACHED(cache);
    CHECK_OK(ebb_array_destroy(ebb_array_create("cuda", EBB_U8, 512 * MIB)));
    CHECK(ebb_is_alive(ebb_array_create("cuda", EBB_F64)));
    CHECK(ebb_is_alive(ebb_array_create("cuda", EBB_U8, GIB - MIB)));
    CHECK_REFUSED(ebb_cache_malloc(cache, MIB), EBB_ERROR_MEMORY, "The cache holds 1 GiB");
}

TEST(cached_array_with_no_room_for_guards_is_poisoned_at_its_release) {
    ebb_array live = ebb_array_create("cuda", EBB_U8, 1);
    set_free_memory(12 * MIB);
    ebb_cache *cache = cache_in(EBB_MODE_CHECK);
    EBB_CACHED(cache);
    ebb_array array = ebb_array_create("cuda", EBB_U8, 8 * MIB);
    CHECK_EQUAL(ebb_stream_stat(ebb_array_stream(array), EBB_STAT_HELD), cache_held(cache) + 1);
    CHECK(ebb_fill(array, 7) == EBB_OK && ebb_array_destroy(array) == EBB_OK);
    array.internal_lifetime = live.internal_lifetime; /* As a kept pointer would read it. */
    array.internal_generation = live.internal_generation;
    CHECK_EQUAL(ebb_item(ebb_select(array, 0, 8 * MIB - 1)), 255);
    CHECK_OK(ebb_array_destroy(live));
}

static void choose_by_rank(void) {
    static const char *const variables[] = {"SLURM_LOCALID",
                                            "PMI_LOCAL_RANK",
                                            "JSM_NAMESPACE_LOCAL_RANK",
                                            "PALS_LOCAL_RANKID",
                                            "FLUX_TASK_LOCAL_ID",
                                            "MPI_LOCALRANKID",
                                            "MV2_COMM_WORLD_LOCAL_RANK",
                                            "OMPI_COMM_WORLD_LOCAL_RANK"};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        unsetenv(variables[i]);
    CHECK(strcmp(ebb_device_for_rank("cuda"), "cuda:0") == 0);
    for (size_t i = 0; i < COUNT_OF(variables); i++) { /* Each goes before those set so far. */
        setenv(variables[i], i % 2 ? "2" : " 3", 1);
        CHECK(strcmp(ebb_device_for_rank("gpu"), i % 2 ? "cuda:0" : "cuda:1") == 0);
    }
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", "1", 1);
    CHECK(strcmp(ebb_device_for_rank("CUDA:managed"), "cuda:1:managed") == 0);
    CHECK(strcmp(ebb_device_for_rank(NULL), "cpu") == 0);
    CHECK(strcmp(ebb_device_for_rank("cuda:0"), "none") == 0);
    CHECK_CONTAINS(ebb_last_error(), "Leave that out");
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", "-1", 1);
    CHECK_REFUSED(ebb_local_pool(ebb_device_for_rank("cuda")), EBB_ERROR_UNAVAILABLE,
                  "LOCAL_RANK is \"-1\"");
}

TEST(local_rank_chooses_the_gpu) {
    CHECK_IN_NEW_PROCESS(choose_by_rank);
}

/* It is larger than is packed at once. */
TEST(view_of_many_rows_crosses_in_two_packed_halves) {
    const int64_t length = 11251, count = 400 * length;
    sim_restore_controls();
    EBB_SCOPE(host);
    EBB_SCOPE_ON(s, any_pool());
    ebb_array view = ebb_zeros(s, EBB_C128, 21, 21, length + 1);
    view = ebb_slice(ebb_slice(ebb_slice(view, 0, 1, 21), 1, 1, 21), 2, 1, length + 1);
    ebb_c128 *given = ebb_new(host, ebb_c128, count);
    for (int64_t i = 0; i < count; i++)
        given[i] = (ebb_c128){(double)i, -1};
    const uint64_t launches_before = sim_count.launches;
    CHECK_OK(ebb_upload(view, given));
    CHECK_EQUAL(sim_count.launches, launches_before + 2);

    ebb_array back = ebb_every(ebb_zeros(host, EBB_C128, 20, 40, length), 1, 2);
    CHECK_OK(ebb_copy(back, view));
    CHECK_EQUAL(sim_count.launches, launches_before + 4);
    for (int64_t i = 0; i < count; i += 997)
        CHECK_EQUAL(((ebb_c128 *)back.data)[i / length * 2 * length + i % length].re, i);
    ebb_c128 last;
    CHECK_OK(
        ebb_download(&last, ebb_select(ebb_select(ebb_select(view, 0, 19), 0, 19), 0, length - 1)));
    CHECK_EQUAL(last.re, count - 1);
}
