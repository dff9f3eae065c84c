/* How much a cache holds, and the calls that control that. */
#include "support/sequences.h"
#include "support/test.h"

static ebb_array bytes(int64_t count) {
    return ebb_array_create(test_device, EBB_U8, count);
}

static void create_and_destroy(int64_t count) {
    ebb_array array = bytes(count);
    CHECK(ebb_is_alive(array) && ebb_array_destroy(array) == EBB_OK);
}

TEST(growing_request_holds_little_more_than_its_last_size) {
    ebb_cache *cache = cache_in(EBB_MODE_FAST);
    EBB_CACHED(cache);
    for (int64_t k = 1; k <= 4096; k++)
        create_and_destroy(k * 4 * KIB);
    CHECK_BETWEEN(cache_held(cache), 16 * MIB, 24 * MIB);
    CHECK(cache_allocations(cache) < 40);
}

TEST(sequences_stay_within_the_allowance_on_the_cpu) {
    SKIP_IF(!device_is("cpu"), "a device cannot give back part of a block");
    sequence *const all[] = {repeating_sequence, overlapping_rounds, random_sequence,
                             growing_sequence};
    for (int seed = 0; seed < 40; seed++) {
        sequence_result seen = all[seed % 4]("cpu", seed);
        CHECK_BETWEEN(held_over_peak(seen), 0.5, 1.5);
        if (all[seed % 4] == repeating_sequence)
            CHECK_EQUAL(seen.allocations[2] + seen.allocations[3] + seen.allocations[4], 0);
    }
}

TEST(trim_gives_back_the_holes_between_live_arrays) {
    ebb_cache *cache = cache_in(EBB_MODE_FAST);
    EBB_CACHED(cache);
    ebb_array arrays[6];
    for (int i = 0; i < 6; i++)
        arrays[i] = ebb_array_create(test_device, EBB_I64, (i % 2 ? 1 : 8) * MIB / 8);
    for (int i = 0; i < 6; i++)
        CHECK_OK(i % 2 ? ebb_fill(arrays[i], i) : ebb_array_destroy(arrays[i]));
    CHECK_OK(ebb_cache_trim(cache));
    CHECK_BETWEEN(cache_held(cache), 3 * MIB, 3 * MIB + 128 * KIB);
    ebb_array refill = ebb_array_create(test_device, EBB_I64, MIB);
    CHECK(ebb_fill(refill, 9) == EBB_OK && all_equal(refill, 9));
    for (int i = 1; i < 6; i += 2)
        CHECK(all_equal(arrays[i], i) && ebb_array_destroy(arrays[i]) == EBB_OK);
    CHECK(ebb_array_destroy(refill) == EBB_OK && ebb_cache_trim(cache) == EBB_OK);
    CHECK_EQUAL(cache_held(cache), 0);
}

/* An overlapping copy goes through the workspace of the array's stream, which is this thread's. */
static void grow_the_workspace(ebb_cache *cache) {
    EBB_CACHED(cache);
    ebb_array array = bytes(16 * MIB);
    CHECK_OK(ebb_copy(ebb_slice(array, 0, 1, 16 * MIB), ebb_slice(array, 0, 0, 16 * MIB - 1)));
}

static uint64_t held_on_this_threads_stream(void) {
    return ebb_stream_stat(ebb_local_stream(test_device), EBB_STAT_HELD);
}

TEST(trim_gives_back_the_workspace_of_a_stream_that_the_cache_served) {
    ebb_cache *cache = any_cache();
    grow_the_workspace(cache);
    CHECK(held_on_this_threads_stream() >= 16 * MIB - 1);
    CHECK_OK(ebb_cache_trim(cache));
    CHECK_EQUAL(held_on_this_threads_stream(), 0);
}

TEST(unused_workspace_goes_back_at_a_later_allocation) {
    ebb_cache *cache = cache_in(EBB_MODE_FAST);
    grow_the_workspace(cache);
    CHECK_OK(ebb_cache_set_idle_seconds(cache, 0));
    EBB_CACHED(cache);
    for (int i = 0; i < 3; i++)
        create_and_destroy(100);
    CHECK_BETWEEN(held_on_this_threads_stream(), 0, 4 * MIB);
}

TEST(limit_is_kept_and_idle_memory_makes_way) {
    for (ebb_mode mode = EBB_MODE_FAST; mode <= EBB_MODE_OFF; mode++) {
        ebb_cache *cache = cache_in(mode);
        CHECK_OK(ebb_cache_set_limit(cache, 8 * MIB));
        EBB_CACHED(cache);
        create_and_destroy(100);
        create_and_destroy(5 * MIB);
        create_and_destroy(8 * MIB);
        CHECK_OK(ebb_cache_trim(cache));
        ebb_array kept = bytes(5 * MIB);
        CHECK_REFUSED(ebb_is_alive(bytes(4 * MIB)), EBB_ERROR_LIMIT, "limit is 8 MiB");
        CHECK_FAILS(ebb_cache_set_limit(cache, MIB), EBB_ERROR_LIMIT, "live memory keeps");
        CHECK_FAILS(ebb_cache_set_mode(cache, mode), EBB_ERROR_STATE, "is in use");
        CHECK(cache_held(cache) <= 8 * MIB && ebb_array_destroy(kept) == EBB_OK);
        CHECK_OK(ebb_cache_set_limit(cache, 0));
    }
}

TEST(unused_memory_goes_back_at_a_later_allocation) {
    ebb_cache *cache = cache_in(EBB_MODE_FAST);
    EBB_CACHED(cache);
    create_and_destroy(64 * MIB);
    for (int i = 0; i < 10; i++)
        create_and_destroy(MIB);
    CHECK(cache_held(cache) >= 64 * MIB);
    CHECK_FAILS(ebb_cache_set_idle_seconds(cache, -1), EBB_ERROR_ARGUMENT, "not a time");
    CHECK_OK(ebb_cache_set_idle_seconds(cache, 0));
    for (int i = 0; i < 3; i++)
        create_and_destroy(MIB);
    CHECK_BETWEEN(cache_held(cache), MIB, 5 * MIB);
    CHECK(ebb_cache_stat(cache, EBB_STAT_PEAK) >= 64 * MIB);
}

TEST(unused_memory_goes_back_beside_much_that_is_live) {
    ebb_cache *cache = cache_in(EBB_MODE_FAST);
    EBB_CACHED(cache);
    bytes(250 * MIB);
    create_and_destroy(100 * MIB);
    CHECK_OK(ebb_cache_set_idle_seconds(cache, 0));
    for (int i = 0; i < 5; i++)
        create_and_destroy(MIB);
    CHECK_BETWEEN(cache_held(cache), 251 * MIB, 300 * MIB);
    uint64_t settled = cache_allocations(cache);
    for (int i = 0; i < 50; i++)
        create_and_destroy(MIB);
    CHECK_EQUAL(cache_allocations(cache), settled);
}

TEST(thread_that_only_reuses_its_own_frees_still_looks_at_the_clock) {
    ebb_cache *cache = ebb_cache_create("cpu");
    CHECK_OK(ebb_cache_set_mode(cache, EBB_MODE_FAST));
    ebb_cache_free(cache, ebb_cache_malloc(cache, 64 * MIB));
    CHECK_OK(ebb_cache_set_idle_seconds(cache, 0));
    for (int i = 0; i < 600; i++)
        ebb_cache_free(cache, ebb_cache_malloc(cache, 100));
    CHECK(cache_held(cache) <= 4 * MIB);
    ebb_cache_destroy(cache);
}

TEST(cap_on_idle_bytes_applies_at_each_free) {
    ebb_cache *cache = cache_in(EBB_MODE_FAST);
    EBB_CACHED(cache);
    create_and_destroy(64 * MIB);
    CHECK_OK(ebb_cache_set_idle_bytes(cache, 4 * MIB));
    CHECK_BETWEEN(cache_held(cache), 0, 4 * MIB);
    bytes(16 * MIB);
    for (int pass = 0; pass < 3; pass++) {
        if (has_addresses())
            ebb_cache_free(cache, ebb_cache_malloc(cache, 32 * MIB));
        CHECK_BETWEEN(cache_held(cache) - cache_used(cache), 0, 4 * MIB);
        create_and_destroy(32 * MIB);
        CHECK_BETWEEN(cache_held(cache) - cache_used(cache), 0, 4 * MIB);
    }
    create_and_destroy(MIB);
    uint64_t warm = cache_allocations(cache);
    for (int pass = 0; pass < 10; pass++)
        create_and_destroy(MIB);
    CHECK_EQUAL(cache_allocations(cache), warm);
}

/* A limit stands for the device's memory here. */
TEST(small_survivors_do_not_pin_a_large_block) {
    for (int64_t survivor = KIB; survivor <= 8 * MIB; survivor *= 8) {
        ebb_cache *cache = cache_in(EBB_MODE_FAST);
        CHECK_OK(ebb_cache_set_limit(cache, 160 * MIB));
        EBB_CACHED(cache);
        for (int step = 0; step < 3; step++) {
            create_and_destroy(110 * MIB);
            for (int i = 0; i < 3; i++)
                CHECK(ebb_is_alive(bytes(survivor)));
        }
    }
}

TEST(program_that_needs_its_large_block_cut_up_stops_allocating) {
    ebb_cache *cache = cache_in(EBB_MODE_FAST);
    CHECK_OK(ebb_cache_set_limit(cache, 160 * MIB));
    uint64_t settled = 0;
    for (int step = 0; step < 8; step++) {
        settled = step == 5 ? cache_allocations(cache) : settled;
        EBB_CACHED(cache);
        create_and_destroy(110 * MIB);
        for (int i = 0; i < 25; i++)
            CHECK(ebb_is_alive(bytes(4 * MIB)));
    }
    CHECK_EQUAL(cache_allocations(cache), settled);
}

TEST(mode_off_allocates_each_array_and_keeps_nothing) {
    ebb_cache *cache = cache_in(EBB_MODE_OFF);
    EBB_CACHED(cache);
    for (int i = 0; i < 5; i++)
        create_and_destroy(1000);
    CHECK(cache_allocations(cache) == 5 && cache_held(cache) == 0);
    CHECK(ebb_cache_mode(cache) == EBB_MODE_OFF && ebb_cache_stat(cache, EBB_STAT_PEAK) == 1000);
}

TEST(report_names_types_and_call_sites) {
    ebb_cache *cache = cache_in(EBB_MODE_TRACK);
    EBB_CACHED(cache);
    ebb_array_create(test_device, EBB_F32, 16, 16);
    const char *text = cache_report_of(cache, EBB_FORMAT_TEXT);
    CHECK_CONTAINS(text, "ebbpool: cache on ");
    CHECK_CONTAINS(text, "1 KiB used, 1 KiB peak, 1 MiB held, 1 allocation");
    CHECK_CONTAINS(text, "f32: 1 array, 1 active, 256 elements, 1 KiB");
    CHECK_CONTAINS(text, "holding.c:");
    CHECK_CONTAINS(cache_report_of(cache, EBB_FORMAT_JSON), "{\"kind\": \"cache\", ");
    CHECK_FAILS(ebb_cache_report(cache, EBB_FORMAT_TEXT, NULL), EBB_ERROR_ARGUMENT, "is NULL");
    CHECK_RAISES(ebb_cache_stat(cache, (ebb_stat)99), EBB_ERROR_ARGUMENT, "99");
}

TEST(mode_check_poisons_and_guards_cached_arrays) {
    SKIP_IF(is_sanitized(), "the sanitizer's guards replace those of mode check");
    ebb_cache *cache = cache_in(EBB_MODE_CHECK);
    EBB_CACHED(cache);
    ebb_array array = bytes(100);
    CHECK_EQUAL(ebb_item(ebb_select(array, 0, 99)), 255);
    array.dims[0]++;
    CHECK_OK(ebb_fill(array, 1));
    CHECK_FAILS(ebb_array_destroy(array), EBB_ERROR_BOUNDS, "byte 100 was written");
    CHECK(!ebb_is_alive(array) && cache_used(cache) == 0);
}

static void end_caches_and_exit(void) {
    setenv("EBB_REPORT", "1", 1);
    ebb_cache_destroy(ebb_cache_create("cpu"));
    ebb_cache_destroy(ebb_cache_create("cpu"));
    take_and_rewind(ebb_local_pool("cpu"), 1);
    ebb_global_free(ebb_global_malloc(1024));
}

TEST(report_at_exit_covers_caches_beside_pools) {
    CHECK_IN_NEW_PROCESS(end_caches_and_exit);
    CHECK_CONTAINS(child_output, "0 B used, 1 KiB peak");
    CHECK_CONTAINS(child_output, "2 ended");
    CHECK_CONTAINS(child_output, "pool on cpu");
}
