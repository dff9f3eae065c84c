#include "support/test.h"

#include <math.h>

TEST(reserved_memory_needs_no_more_allocation) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    EBB_SCOPE_ON(s, pool);
    ebb_array kept = ebb_ones(s, EBB_I64, 100);
    CHECK_OK(ebb_pool_reserve(pool, 10 * MIB));
    uint64_t before = allocations(pool);
    for (int i = 0; i < 10; i++)
        ebb_acquire(s, EBB_U8, MIB - MAX_PADDING);
    CHECK_EQUAL(allocations(pool), before);
    CHECK(all_equal(kept, 1));
    CHECK_FAILS(ebb_pool_reserve(pool, SIZE_MAX), EBB_ERROR_ARGUMENT, "more than any");
}

TEST(reserved_memory_is_not_taken_for_idle) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    CHECK_OK(ebb_pool_set_idle_seconds(pool, 0));
    CHECK_OK(ebb_pool_reserve(pool, 10 * MIB));
    take_and_rewind(pool, 10 * MIB);
    CHECK_EQUAL(allocations(pool), 1);
}

TEST(limit_is_not_spent_on_slack) {
    EBB_SCOPE_ON(s, any_pool());
    CHECK_OK(ebb_pool_set_limit(s.pool, 100 * MIB));
    for (int i = 0; i < 4; i++)
        CHECK(ebb_is_alive(ebb_acquire(s, EBB_U8, 25 * MIB - MAX_PADDING)));
}

TEST(trim_gives_back_idle_memory_and_keeps_live_arrays) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    {
        EBB_SCOPE_ON(s, pool);
        ebb_array kept = ebb_ones(s, EBB_I64, 100);
        take_and_rewind(pool, 32 * MIB);
        CHECK_OK(ebb_pool_trim(pool));
        CHECK_BETWEEN(held(pool), 800, 64 * KIB);
        CHECK(all_equal(ebb_zeros(s, EBB_I64, MIB), 0) && all_equal(kept, 1));
    }
    take_and_rewind(ebb_pool_twin(pool), MIB);
    CHECK_OK(ebb_pool_trim(pool));
    CHECK_EQUAL(held(pool), 0);
    CHECK_EQUAL(ebb_stream_stat(ebb_pool_stream(pool), EBB_STAT_HELD), 0);
}

TEST(failed_acquire_leaves_pool_unchanged) {
    ebb_pool *pool = any_pool();
    CHECK_OK(ebb_pool_set_limit(pool, 96 * MIB));
    EBB_SCOPE_ON(s, pool);
    ebb_acquire(s, EBB_U8, 48 * MIB - MAX_PADDING);
    uint64_t before[] = {used(pool), held(pool), peak(pool)};
    CHECK_RAISES(ebb_acquire(s, EBB_F32, 4096, 4096), EBB_ERROR_LIMIT,
                 "cannot acquire f32[4096][4096] (64 MiB) on ");
    CHECK_CONTAINS(ebb_last_error(), "limit is 96 MiB, and 48 MiB is in use");
    CHECK(used(pool) == before[0] && held(pool) == before[1] && peak(pool) == before[2]);
    CHECK_OK(ebb_pool_set_limit(pool, EBB_NO_LIMIT));
    CHECK(ebb_is_alive(ebb_acquire(s, EBB_F32, 4096, 4096)));
}

TEST(whole_limit_can_be_used_by_either_stack) {
    ebb_pool *pool = any_pool();
    CHECK_OK(ebb_pool_set_limit(pool, 4 * MIB));
    take_and_rewind(pool, 3 * MIB);
    take_and_rewind(pool, 4 * MIB);
    EBB_SCOPE_ON(s, ebb_pool_twin(pool));
    ebb_acquire(s, EBB_U8, 4 * MIB);
    CHECK_EQUAL(held(pool), 4 * MIB);
    EBB_SCOPE_ON(t, pool);
    CHECK_RAISES(ebb_acquire(t, EBB_U8, 1), EBB_ERROR_LIMIT, "limit");
}

TEST(lowering_the_limit_trims_or_fails) {
    ebb_pool *pool = any_pool();
    take_and_rewind(pool, 8 * MIB);
    CHECK_OK(ebb_pool_set_limit(pool, 2 * MIB));
    CHECK_BETWEEN(held(pool), 0, 2 * MIB);
    EBB_SCOPE_ON(s, pool);
    ebb_acquire(s, EBB_U8, MIB);
    CHECK_FAILS(ebb_pool_set_limit(pool, KIB), EBB_ERROR_LIMIT, "live arrays");
    ebb_acquire(s, EBB_U8, 64 * KIB);
}

TEST(frozen_pool_neither_grows_nor_shrinks) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    take_and_rewind(pool, MIB);
    uint64_t warm = held(pool);
    CHECK_OK(ebb_pool_freeze(pool));
    CHECK_OK(ebb_pool_set_idle_seconds(pool, 0));
    for (int i = 0; i < 1000; i++)
        take_and_rewind(pool, 1);
    take_and_rewind(pool, (int64_t)warm);
    CHECK_RAISES(take_and_rewind(pool, (int64_t)warm + 1), EBB_ERROR_STATE, "frozen");
    CHECK_RAISES(take_and_rewind(ebb_pool_twin(pool), 1), EBB_ERROR_STATE, "frozen");
    CHECK_FAILS(ebb_pool_trim(pool), EBB_ERROR_STATE, "ebb_pool_thaw");
    CHECK_FAILS(ebb_pool_reserve(pool, warm + 1), EBB_ERROR_STATE, "frozen");
    CHECK(held(pool) == warm && allocations(pool) == 1);
    CHECK_OK(ebb_pool_thaw(pool));
    take_and_rewind(pool, (int64_t)warm + 1);
}

TEST(long_unused_memory_goes_back_at_a_checkpoint) {
    for (int outer_bytes = 0; outer_bytes <= 800; outer_bytes += 800) {
        ebb_pool *pool = pool_in(EBB_MODE_FAST);
        CHECK_OK(ebb_pool_set_idle_seconds(pool, EBB_NEVER));
        EBB_SCOPE_ON(outer, pool);
        ebb_array kept = ebb_ones(outer, EBB_I64, outer_bytes / 8);
        take_and_rewind(pool, 32 * MIB);
        take_and_rewind(ebb_pool_twin(pool), 32 * MIB);
        for (int i = 0; i < 1000; i++)
            take_and_rewind(pool, 100 * KIB);
        CHECK(held(pool) >= 64 * MIB);

        CHECK_OK(ebb_pool_set_idle_seconds(pool, 0));
        for (int i = 0; i < 1000; i++)
            take_and_rewind(pool, 100 * KIB);
        CHECK_BETWEEN(held(pool), 100 * KIB, 300 * KIB);
        CHECK(all_equal(kept, 1));
        CHECK_FAILS(ebb_pool_set_idle_seconds(pool, NAN), EBB_ERROR_ARGUMENT, "EBB_NEVER");
    }
}

TEST(cap_on_idle_bytes_applies_as_the_outermost_scope_closes) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    CHECK_OK(ebb_pool_set_idle_bytes(pool, 4 * MIB));
    for (int pass = 0; pass < 3; pass++) {
        ebb_scope outer = ebb_checkpoint(pool);
        ebb_array kept = ebb_ones(outer, EBB_I64, 100);
        take_and_rewind(pool, 32 * MIB);
        take_and_rewind(ebb_pool_twin(pool), 32 * MIB);
        ebb_scope last = ebb_checkpoint(ebb_pool_twin(pool));
        CHECK(all_equal(kept, 1));
        ebb_rewind(outer);
        CHECK(held(pool) >= 64 * MIB);
        ebb_rewind(last);
        CHECK_BETWEEN(held(pool), 0, 4 * MIB);
    }
    CHECK_OK(ebb_pool_trim(pool));
    take_and_rewind(pool, MIB);
    uint64_t warm = allocations(pool);
    for (int pass = 0; pass < 300; pass++)
        take_and_rewind(pool, MIB);
    CHECK_EQUAL(allocations(pool), warm);
}

TEST(cap_on_idle_bytes_spares_reserved_and_frozen_memory_until_later) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    for (int pass = 0; pass < 10; pass++)
        take_and_rewind(pool, MIB);
    CHECK(ebb_pool_set_idle_bytes(pool, 0) == EBB_OK && held(pool) == 0);
    CHECK(ebb_pool_reserve(pool, 8 * MIB) == EBB_OK && held(pool) >= 8 * MIB);
    take_and_rewind(pool, 1);
    CHECK_EQUAL(held(pool), 0);
    CHECK(ebb_pool_reserve(pool, 8 * MIB) == EBB_OK && ebb_pool_freeze(pool) == EBB_OK);
    take_and_rewind(pool, 8 * MIB);
    CHECK(held(pool) >= 8 * MIB && ebb_pool_thaw(pool) == EBB_OK && held(pool) == 0);
}

TEST(memory_in_use_is_never_taken_for_idle) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    CHECK_OK(ebb_pool_set_idle_seconds(pool, 0));
    for (int i = 0; i < 3000; i++)
        take_and_rewind(pool, 8 * MIB);
    CHECK_EQUAL(allocations(pool), 1);
}

TEST(reset_closes_scopes_and_restarts_the_peak) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    ebb_array a = ebb_acquire(ebb_checkpoint(pool), EBB_U8, MIB);
    ebb_array b = ebb_acquire(ebb_checkpoint(ebb_pool_twin(pool)), EBB_U8, MIB);
    uint64_t warm = held(pool);
    CHECK_OK(ebb_pool_reset(pool));
    CHECK(!ebb_is_alive(a) && !ebb_is_alive(b));
    CHECK(used(pool) == 0 && peak(pool) == 0 && held(pool) == warm);
    take_and_rewind(pool, 512);
    CHECK_EQUAL(peak(pool), 512);
}

TEST(pool_with_an_open_scope_is_not_destroyed) {
    ebb_pool *pool = ebb_pool_create(test_device);
    ebb_scope s = ebb_checkpoint(ebb_pool_twin(pool));
    ebb_array a = ebb_ones(s, EBB_I64, 100);
    CHECK_FAILS(ebb_pool_destroy(pool), EBB_ERROR_STATE, "a scope is open");
    CHECK(all_equal(a, 1));
    ebb_rewind(s);
    CHECK_FAILS(ebb_pool_destroy(ebb_pool_twin(pool)), EBB_ERROR_ARGUMENT, "twin");
    CHECK_OK(ebb_pool_destroy(pool));
    CHECK_FAILS(ebb_pool_destroy(pool), EBB_ERROR_LIFETIME, "was destroyed");
    CHECK_RAISES(ebb_checkpoint(pool), EBB_ERROR_LIFETIME, "was destroyed");
    CHECK_RAISES(ebb_acquire(s, EBB_I64), EBB_ERROR_LIFETIME, "was destroyed");
    CHECK_FAILS(ebb_pool_destroy(ebb_local_pool(test_device)), EBB_ERROR_ARGUMENT,
                "belongs to a thread");
}

static void *leave_scope_open(void *array) {
    if (ebb_pool_mode(ebb_local_pool(test_device)) == EBB_MODE_CHECK) /* Which would report it. */
        CHECK_OK(ebb_pool_set_mode(ebb_local_pool(test_device), EBB_MODE_TRACK));
    *(ebb_array *)array = ebb_ones(ebb_checkpoint(ebb_local_pool(test_device)), EBB_I64, 10);
    return NULL;
}

TEST(arrays_die_with_their_thread_even_if_its_pool_is_reused) {
    ebb_array orphan;
    run_on_thread(leave_scope_open, &orphan);
    EBB_SCOPE_ON(s, ebb_local_pool(test_device));
    ebb_acquire(s, EBB_I64, 10);
    CHECK_FAILS(ebb_fill(orphan, 1), EBB_ERROR_LIFETIME, "closed");
}

static void *go_on_with_task(void *scope) {
    CHECK(all_equal(ebb_ones(*(ebb_scope *)scope, EBB_I64, MIB), 1));
    return NULL;
}

TEST(created_pool_moves_between_threads_with_its_scopes) {
    ebb_scope s = ebb_checkpoint(any_pool());
    ebb_array a = ebb_zeros(s, EBB_I64, 10);
    run_on_thread(go_on_with_task, &s);
    CHECK(all_equal(a, 0) && used(s.pool) > 8 * MIB);
    ebb_rewind(s);
}

TEST(pool_keeps_its_stream_alive) {
    ebb_stream *stream = ebb_stream_create(test_device);
    ebb_pool *pool = ebb_pool_create_on(stream, EBB_MEMORY_DEVICE);
    CHECK(ebb_pool_stream(pool) == stream);
    CHECK_REFUSED(ebb_pool_create_on(stream, (ebb_memory)9), EBB_ERROR_ARGUMENT, "ebb_memory");
    CHECK_OK(ebb_stream_destroy(stream));
    {
        EBB_SCOPE_ON(s, pool);
        CHECK(all_equal(ebb_ones(s, EBB_I64, 10), 1));
    }
    CHECK_OK(ebb_pool_destroy(pool));
}

TEST(null_pool_is_an_error_everywhere) {
    CHECK_FAILS(ebb_pool_trim(NULL), EBB_ERROR_ARGUMENT, "the pool is NULL");
    CHECK_FAILS(ebb_pool_reserve(NULL, 1), EBB_ERROR_ARGUMENT, "the pool is NULL");
    CHECK_FAILS(ebb_pool_set_limit(NULL, 1), EBB_ERROR_ARGUMENT, "the pool is NULL");
    CHECK_FAILS(ebb_pool_set_mode(NULL, EBB_MODE_OFF), EBB_ERROR_ARGUMENT, "the pool is NULL");
    CHECK_FAILS(ebb_pool_freeze(NULL), EBB_ERROR_ARGUMENT, "the pool is NULL");
    CHECK_FAILS(ebb_pool_reset(NULL), EBB_ERROR_ARGUMENT, "the pool is NULL");
    CHECK_FAILS(ebb_pool_report(NULL, EBB_FORMAT_TEXT, stdout), EBB_ERROR_ARGUMENT,
                "the pool is NULL");
    CHECK_RAISES(ebb_pool_stat(NULL, EBB_STAT_USED), EBB_ERROR_ARGUMENT, "the pool is NULL");
    CHECK_RAISES(ebb_pool_twin(NULL), EBB_ERROR_ARGUMENT, "the pool is NULL");
    CHECK_REFUSED(ebb_pool_create_on(NULL, EBB_MEMORY_DEVICE), EBB_ERROR_ARGUMENT,
                  "the stream is NULL");
    CHECK_OK(ebb_pool_destroy(NULL));
}
