/* Streams, pools and caches that have ended. */
#include "base/spares.h"
#include "kernels/counting.h"
#include "support/test.h"

TEST(destroyed_stream_is_refused_after_others_were_made) {
    ebb_stream *ended = ebb_stream_create("cpu");
    CHECK_OK(ebb_stream_destroy(ended));
    for (int i = 0; i < EBB_SPARES_HELD_BACK - 1; i++)
        CHECK_OK(ebb_stream_destroy(ebb_stream_create("cpu")));
    ebb_stream *newer = ebb_stream_create("cpu");
    const char *const reason = "the stream was destroyed";
    int64_t count = 0;
    CHECK_FAILS(ebb_stream_wait(ended), EBB_ERROR_LIFETIME, reason);
    CHECK_FAILS(ebb_stream_destroy(ended), EBB_ERROR_LIFETIME, reason);
    CHECK_REFUSED(ebb_pool_create_on(ended, EBB_MEMORY_DEVICE), EBB_ERROR_LIFETIME, reason);
    CHECK_REFUSED(ebb_cache_create_on(ended, EBB_MEMORY_DEVICE), EBB_ERROR_LIFETIME, reason);
    CHECK_REFUSED(ebb_cache_malloc_on(any_cache(), ended, 8), EBB_ERROR_LIFETIME, reason);
    CHECK_REFUSED(ebb_array_create_on(ended, EBB_MEMORY_DEVICE, EBB_F32).dtype, EBB_ERROR_LIFETIME,
                  reason);
    CHECK_RAISES(ebb_stream_stat(ended, EBB_STAT_HELD), EBB_ERROR_LIFETIME, reason);
    CHECK_RAISES(ebb_wrap_on(ended, EBB_MEMORY_DEVICE, &count, 0, EBB_I64, 0, NULL, NULL),
                 EBB_ERROR_LIFETIME, reason);
    const ebb_array counts = ebb_wrap(&count, EBB_I64, 1);
    CHECK_FAILS(ebb_launch_on(ended, count_up, (1), counts), EBB_ERROR_LIFETIME, reason);
    ebb_stream_clear_error(ebb_local_stream("cpu"));
    CHECK_OK(ebb_stream_destroy(newer));
}

TEST(destroyed_pool_and_cache_are_refused_after_others_were_made) {
    ebb_pool *pool = ebb_pool_create("cpu");
    ebb_cache *cache = ebb_cache_create("cpu");
    take_and_rewind(pool, KIB);
    CHECK_OK(ebb_pool_destroy(pool));
    ebb_cache_destroy(cache);
    for (int i = 0; i < EBB_SPARES_HELD_BACK; i++) {
        ebb_pool *newer_pool = ebb_pool_create("cpu");
        ebb_cache *newer_cache = ebb_cache_create("cpu");
        take_and_rewind(newer_pool, KIB);
        CHECK_REFUSED(ebb_try_checkpoint(pool).pool, EBB_ERROR_LIFETIME, "was destroyed");
        CHECK_FAILS(ebb_pool_destroy(pool), EBB_ERROR_LIFETIME, "was destroyed");
        CHECK_REFUSED(ebb_cache_malloc(cache, 8), EBB_ERROR_LIFETIME, "was destroyed");
        CHECK_OK(ebb_pool_destroy(newer_pool));
        ebb_cache_destroy(newer_cache);
    }
}

TEST(structs_are_reused_in_the_end_and_old_arrays_stay_dead) {
    ebb_pool *first_pool = ebb_pool_create("cpu");
    ebb_cache *first_cache = ebb_cache_create("cpu");
    ebb_scope closed = ebb_checkpoint(first_pool);
    ebb_array dead = ebb_ones(closed, EBB_F32, 4);
    ebb_rewind(closed);
    CHECK_OK(ebb_pool_destroy(first_pool));
    ebb_cache_destroy(first_cache);
    int pool_reuses = 0;
    int cache_reuses = 0;
    for (int i = 0; i < 2 * EBB_SPARES_HELD_BACK; i++) {
        ebb_pool *pool = ebb_pool_create("cpu");
        ebb_cache *cache = ebb_cache_create("cpu");
        pool_reuses += pool == first_pool;
        cache_reuses += cache == first_cache;
        ebb_scope scope = ebb_checkpoint(pool);
        ebb_cache_free(cache, ebb_cache_malloc(cache, 8));
        CHECK(!ebb_is_alive(dead) && !ebb_scope_is_open(closed));
        ebb_rewind(scope);
        CHECK_OK(ebb_pool_destroy(pool));
        ebb_cache_destroy(cache);
    }
    CHECK(pool_reuses > 0 && cache_reuses > 0);
}
