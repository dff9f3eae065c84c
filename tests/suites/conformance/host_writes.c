/* A program that has queued nothing may write fresh memory from the host at once, wherever the host
 * can address it. Mode check queues poison that the program knows nothing of, which must not land
 * on top of those writes. */
#include "support/test.h"

enum {
    COUNT = 4096
};

static void check_that_writes_last(int32_t *values, ebb_stream *stream) {
    for (int i = 0; i < COUNT; i++)
        values[i] = i;
    CHECK_OK(ebb_stream_wait(stream));
    for (int i = 0; i < COUNT; i++)
        CHECK_EQUAL(values[i], i);
}

static void write_a_fresh_array(ebb_pool *pool) {
    EBB_SCOPE_ON(s, pool);
    ebb_array array = ebb_acquire(s, EBB_I32, COUNT);
    check_that_writes_last(array.data, ebb_pool_stream(pool));
}

/* A frozen pool poisons its own stack, at each acquire and again at each rewind. */
TEST(poison_spares_the_hosts_writes_to_a_fresh_array) {
    SKIP_IF(!is_open_to_the_host(), "the host cannot address the device's memory");
    ebb_pool *pool = pool_in(EBB_MODE_CHECK);
    write_a_fresh_array(pool);
    CHECK_OK(ebb_pool_freeze(pool));
    write_a_fresh_array(pool);
    write_a_fresh_array(pool);
}

TEST(poison_spares_the_hosts_writes_to_fresh_cached_memory) {
    SKIP_IF(!is_open_to_the_host(), "the host cannot address the device's memory");
    ebb_cache *cache = cache_in(EBB_MODE_CHECK);
    EBB_CACHED(cache);
    ebb_array array = ebb_array_create(test_device, EBB_I32, COUNT);
    check_that_writes_last(array.data, ebb_array_stream(array));
    if (!has_addresses())
        return;
    int32_t *values = ebb_cache_malloc(cache, COUNT * sizeof *values);
    check_that_writes_last(values, ebb_cache_stream(cache));
    ebb_cache_free(cache, values);
}
