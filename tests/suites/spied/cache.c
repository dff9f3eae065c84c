/* A cache, as seen from outside the library. */
#include "suites/spied/trials.h"
#include "support/invariants.h"
#include "support/spy.h"

static void busy_step(ebb_cache *cache) {
    EBB_CACHED(cache);
    void *memory = has_addresses() ? ebb_cache_malloc(cache, 5000) : NULL;
    ebb_array early = ebb_array_create(test_device, EBB_I64, 300, 300);
    CHECK_OK(ebb_fill(ebb_array_create(test_device, EBB_F32, 1000), 1));
    CHECK_OK(ebb_array_destroy(early));
    ebb_cache_free(cache, memory);
    EBB_UNCACHED();
}

TEST(warm_cache_neither_allocates_nor_waits) {
    ebb_cache *cache = cache_in(EBB_MODE_FAST);
    busy_step(cache);
    spy_counts warm = spy;
    for (int step = 0; step < 600; step++)
        busy_step(cache);
    CHECK_EQUAL(spy.host_calls, warm.host_calls);
    CHECK_EQUAL(spy.driver_allocations, warm.driver_allocations);
    CHECK_EQUAL(spy.driver_waits, warm.driver_waits);
}

static void use_a_cache(ebb_mode mode) {
    ebb_cache *cache;
    ebb_cached_block block;
    ebb_array kept, big, other;
    void *memory = NULL;
    void *moved = NULL;
    INSIST((cache = ebb_cache_create(test_device)) != NULL);
    CHECK_OK(ebb_cache_set_mode(cache, mode));
    INSIST((block = ebb_begin_cached(cache)).internal_number);
    INSIST_ALIVE(kept, ebb_array_create(test_device, EBB_I64, 16));
    INSIST_OK(ebb_fill(kept, 1));
    INSIST_ALIVE(big, ebb_array_create(test_device, EBB_I64, 400000));
    INSIST_ALIVE(other, ebb_array_create(test_device, EBB_I64, 200000));
    if (has_addresses()) {
        INSIST((memory = ebb_cache_calloc(cache, 100, 1)) != NULL);
        INSIST((moved = ebb_cache_realloc(cache, memory, 3 * MIB)) != NULL);
        INSIST_ALIVE(other, ebb_array_create(test_device, EBB_I64, 400000)); /* In its way. */
        memory = device_is("cpu") ? memset(moved, 5, 3 * MIB) : moved;
        INSIST((moved = ebb_cache_realloc(cache, memory, 9 * MIB)) != NULL);
    }
    CHECK_OK(ebb_array_destroy(big));
    INSIST_OK(ebb_cache_trim(cache));
    INSIST_ALIVE(big, ebb_array_create(test_device, EBB_I64, 300000));
    ebb_cached_block inner;
    INSIST((inner = ebb_begin_cached(cache)).internal_number);
    INSIST_ALIVE(other, ebb_array_create(test_device, EBB_I64, 16));
    struct DLManagedTensorVersioned *view;
    INSIST((view = ebb_to_dlpack(other)) != NULL);
    ebb_dlpack_release(view);

    end_of_trial();
    check_cache_invariants(cache);
    ebb_stream_clear_error(ebb_array_stream(kept));
    CHECK(all_equal(kept, 1));
    const char *kept_bytes = device_is("cpu") ? moved : NULL;
    CHECK(!kept_bytes ||
          (*kept_bytes == 5 && memcmp(kept_bytes, kept_bytes + 1, 3 * MIB - 1) == 0));
    ebb_cache_free(cache, moved);
    ebb_end_cached(block);
    CHECK_EQUAL(cache_used(cache), 0);
    ebb_cache_destroy(cache);
}

TEST(any_one_failure_in_a_cache_is_reported_and_loses_nothing) {
    fail_each_call_in_each_mode(use_a_cache);
}
