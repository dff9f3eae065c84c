/* Forking and exiting with a device open. */
#include "support/test.h"

static ebb_pool *pool;
static ebb_array array;
static ebb_cache *cache;

static void open_device(void) {
    pool = ebb_pool_create(test_device);
    take_and_rewind(pool, MIB);
    array = ebb_array_create(test_device, EBB_I64, 100);
    CHECK(ebb_fill(array, 1) == EBB_OK && all_equal(array, 1));
    cache = ebb_cache_create(test_device);
    EBB_CACHED(cache);
    CHECK(ebb_is_alive(ebb_array_create(test_device, EBB_I64, 100)));
}

static void try_inherited_device(void) {
    CHECK_REFUSED(ebb_local_pool(test_device), EBB_ERROR_UNAVAILABLE, "forked");
    CHECK_REFUSED(ebb_pool_create(test_device), EBB_ERROR_UNAVAILABLE, "forked");
    CHECK_RAISES(take_and_rewind(pool, 1), EBB_ERROR_UNAVAILABLE, "forked");
    CHECK_FAILS(ebb_fill(array, 2), EBB_ERROR_UNAVAILABLE, "forked");
    CHECK_FAILS(ebb_upload(array, (int64_t[100]){0}), EBB_ERROR_UNAVAILABLE, "forked");
    CHECK_FAILS(ebb_stream_wait(ebb_pool_stream(pool)), EBB_ERROR_UNAVAILABLE, "forked");
    CHECK(ebb_pool_destroy(pool) == EBB_OK && ebb_array_destroy(array) == EBB_OK);
    CHECK_RAISES(ebb_begin_cached(cache), EBB_ERROR_UNAVAILABLE, "forked");
    ebb_cache_destroy(cache);
    EBB_SCOPE(s);
    CHECK(all_equal(ebb_ones(s, EBB_I64, 10), 1));
}

static void open_and_fork(void) {
    open_device();
    CHECK(ebb_local_pool(test_device));
    CHECK_IN_FORK(try_inherited_device);
    CHECK(all_equal(array, 1));
}

TEST(forked_child_is_refused_the_device_but_not_the_cpu) {
    NEEDS_FORK();
    CHECK_IN_NEW_PROCESS(open_and_fork);
}

/* Registered before the driver opens, so it runs after the driver has shut down. */
static void clean_up_late(void) {
    CHECK_FAILS(ebb_fill(array, 2), EBB_ERROR_UNAVAILABLE, "exiting");
    ebb_cache_destroy(cache);
    CHECK(ebb_pool_destroy(pool) == EBB_OK && ebb_array_destroy(array) == EBB_OK);
}

static void exit_with_live_pools(void) {
    setenv("EBB_REPORT", "1", 1);
    atexit(clean_up_late);
    open_device();
    ebb_acquire(ebb_checkpoint(ebb_local_pool(test_device)), EBB_I64, 128);
}

TEST(exit_with_live_pools_calls_no_driver) {
    /* What the driver holds by then is left to it, and a leak checker would object. */
    setenv("LSAN_OPTIONS", "detect_leaks=0", 1);
    CHECK_IN_NEW_PROCESS(exit_with_live_pools);
    CHECK_CONTAINS(child_output, "1 KiB used");
}
