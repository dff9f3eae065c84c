/* Cached blocks, in whichever mode EBB_MODE names. */
#include "support/test.h"

#include <pthread.h>
#include <setjmp.h>

static ebb_array filled(int64_t length, double value) {
    ebb_array array = ebb_array_create(test_device, EBB_I64, length);
    CHECK_OK(ebb_fill(array, value));
    return array;
}

TEST(cached_arrays_end_with_their_block) {
    ebb_cache *cache = any_cache();
    ebb_array kept;
    ebb_array empty;
    {
        EBB_CACHED(cache);
        kept = ebb_slice(filled(1000, 1), 0, 5, 9);
        empty = ebb_array_create(test_device, EBB_I64, 0, 100);
        CHECK(all_equal(kept, 1) && ebb_is_alive(empty));
        CHECK_BETWEEN(cache_used(cache), 8000, 8192 + MAX_PADDING); /* Rounded up to 8 KiB. */
    }
    CHECK(cache_used(cache) == 0 && !ebb_is_alive(empty));
    CHECK_FAILS(ebb_fill(kept, 2), EBB_ERROR_LIFETIME, "inside EBB_UNCACHED");
    CHECK_FAILS(ebb_array_destroy(kept), EBB_ERROR_LIFETIME, "its cached block has ended");
}

TEST(array_destroyed_early_is_reused_at_once) {
    ebb_cache *cache = cache_in(EBB_MODE_FAST);
    EBB_CACHED(cache);
    for (int i = 0; i < 100; i++)
        CHECK_OK(ebb_array_destroy(ebb_array_create(test_device, EBB_U8, 8 * MIB)));
    CHECK_BETWEEN(cache_held(cache), 8 * MIB, 16 * MIB);
    CHECK_EQUAL(cache_allocations(cache), 1);
}

TEST(array_destroyed_early_is_not_recycled_again) {
    ebb_cache *cache = any_cache();
    {
        EBB_CACHED(cache);
        CHECK_OK(ebb_array_destroy(filled(1000, 1)));
    }
    EBB_CACHED(cache);
    ebb_array a = filled(1000, 2);
    ebb_array b = filled(1000, 3);
    CHECK(all_equal(a, 2) && all_equal(b, 3));
}

TEST(inner_block_leaves_the_outer_ones_arrays_alive) {
    ebb_cache *cache = any_cache();
    EBB_CACHED(cache);
    ebb_array outer = filled(1000, 1);
    ebb_array doomed = filled(1000, 2);
    for (int i = 0; i < 3; i++) {
        EBB_CACHED(cache);
        filled(1000, 3);
        if (i == 1)
            CHECK_OK(ebb_array_destroy(doomed));
    }
    CHECK(all_equal(outer, 1) && !ebb_is_alive(doomed));
}

TEST(uncached_array_outlives_the_block) {
    ebb_cache *cache = any_cache();
    ebb_array lasting;
    ebb_array cached_again;
    {
        EBB_CACHED(cache);
        EBB_UNCACHED();
        lasting = filled(1000, 1);
        CHECK_EQUAL(cache_used(cache), 0);
        EBB_CACHED(cache);
        cached_again = filled(1000, 2);
    }
    CHECK(all_equal(lasting, 1) && !ebb_is_alive(cached_again));
    CHECK_OK(ebb_array_destroy(lasting));
}

TEST(block_serves_only_its_own_device) {
    SKIP_IF(device_is("cpu"), "it needs a device besides the CPU");
    ebb_cache *cache = any_cache();
    ebb_array on_host;
    {
        EBB_CACHED(cache);
        on_host = ebb_array_create("cpu", EBB_I64, 10);
        CHECK_EQUAL(cache_used(cache), 0);
        EBB_CACHED(ebb_global_cache("cpu"));
        filled(10, 1);
        CHECK(cache_used(cache) > 0);
    }
    CHECK_OK(ebb_array_destroy(on_host));
}

TEST(cache_reuses_across_shapes_and_types_without_waiting) {
    ebb_cache *cache = cache_in(EBB_MODE_FAST);
    const ebb_dtype types[] = {EBB_I64, EBB_F32, EBB_I16, narrowed(EBB_C128),
                               ebb_dtype_opaque(4096, 4096)};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        EBB_CACHED(cache);
        int64_t length = (i ? 2 : 8) * MIB / (int64_t)ebb_dtype_size(types[i]);
        for (int64_t rows = 1; rows <= (i ? 4 : 1); rows *= 2) {
            ebb_array array = ebb_array_create(test_device, types[i], rows, length / rows);
            CHECK_EQUAL(position_of(array) % ebb_dtype_size(types[i]), 0);
        }
    }
    CHECK_EQUAL(cache_allocations(cache), 1);
    CHECK_EQUAL(ebb_stream_stat(ebb_local_stream(test_device), EBB_STAT_WAITS), 0);
}

TEST(neighbours_in_one_block_copy_with_any_strides) {
    ebb_cache *cache = any_cache();
    EBB_CACHED(cache);
    ebb_array a = ebb_reshape(filled(63, 1), 9, 7);
    ebb_array b = ebb_reshape(filled(45, 2), 9, 5);
    CHECK_OK(ebb_copy(ebb_slice(a, 1, 0, 3), ebb_slice(b, 1, 2, 5)));
    CHECK(all_equal(ebb_slice(a, 1, 0, 3), 2) && all_equal(ebb_slice(a, 1, 3, 7), 1));
}

static void leave_by_return(ebb_cache *cache) {
    EBB_CACHED(cache);
    if (ebb_is_alive(filled(10, 1)))
        return;
    CHECK(false);
}

static jmp_buf way_out;

static void leave_by_longjmp(ebb_cache *cache) {
    EBB_CACHED(cache);
    filled(10, 1);
    longjmp(way_out, 1);
}

static void *leave_by_exit(void *cache) {
    ebb_begin_cached(cache);
    filled(10, 1);
    pthread_exit(NULL);
    return NULL; /* Not every header says that it does not return. */
}

TEST(cached_blocks_unwind_on_every_way_out) {
    ebb_cache *cache = any_cache();
    leave_by_return(cache);
    CHECK_EQUAL(cache_used(cache), 0);
    run_on_thread(leave_by_exit, cache);
    CHECK_EQUAL(cache_used(cache), 0);

    ebb_cached_block outer = ebb_begin_uncached();
    if (!setjmp(way_out))
        leave_by_longjmp(cache);
    CHECK(cache_used(cache) > 0);
    ebb_end_cached(outer);
    CHECK_EQUAL(cache_used(cache), 0);
    CHECK_RAISES(ebb_end_cached(outer), EBB_ERROR_LIFETIME, "has ended already");
    CHECK_RAISES(ebb_end_cached(ebb_begin_cached(NULL)), EBB_ERROR_ARGUMENT, "cache is NULL");
}

static void *destroy_array(void *array) {
    CHECK_OK(ebb_array_destroy(*(ebb_array *)array));
    return NULL;
}

TEST(cached_array_outlives_its_cache_and_ends_on_any_thread) {
    ebb_stream *stream = ebb_local_stream(test_device);
    ebb_cache *cache = ebb_cache_create(test_device);
    {
        EBB_CACHED(cache);
        ebb_array first = filled(100000, 1);
        ebb_array second = filled(100000, 2);
        ebb_cache_destroy(cache);
        run_on_thread(destroy_array, &first);
        CHECK(all_equal(second, 2));
    }
    CHECK_EQUAL(ebb_stream_stat(stream, EBB_STAT_HELD), 0);
    CHECK_FAILS(ebb_cache_trim(cache), EBB_ERROR_LIFETIME, "the cache was destroyed");
    CHECK_RAISES(ebb_cache_destroy(cache), EBB_ERROR_LIFETIME, "the cache was destroyed");
}

TEST(memory_moves_between_streams_only_after_its_last_use) {
    enum {
        LENGTH = MIB
    };
    ebb_cache *cache = any_cache();
    ebb_stream *streams[] = {ebb_stream_create(test_device), ebb_stream_create(test_device)};
    ebb_array seen[6];
    for (int i = 0; i < 6; i++) {
        seen[i] = ebb_array_create_on(streams[i % 2], EBB_MEMORY_DEVICE, EBB_I64);
        EBB_CACHED(cache);
        ebb_array work = ebb_array_create_on(streams[i % 2], test_memory(), EBB_I64, LENGTH);
        CHECK_OK(ebb_fill(work, i));
        CHECK_OK(ebb_copy(seen[i], ebb_select(work, 0, LENGTH - 1)));
    }
    for (int i = 5; i >= 0; i--)
        CHECK(ebb_item(seen[i]) == i && ebb_array_destroy(seen[i]) == EBB_OK);
    CHECK(cache_held(cache) <= 12 * MIB);
    CHECK(ebb_stream_destroy(streams[0]) == EBB_OK && ebb_stream_destroy(streams[1]) == EBB_OK);
}

TEST(array_from_a_cache_outlives_cached_blocks_and_the_cache) {
    ebb_cache *cache = ebb_cache_create(test_device);
    ebb_array kept, empty;
    {
        EBB_CACHED(cache);
        kept = ebb_cache_create_array(cache, EBB_I64, 1, (int64_t[]){1000});
        empty = ebb_cache_create_array(cache, EBB_I64, 1, (int64_t[]){0});
    }
    CHECK_OK(ebb_fill(kept, 4));
    CHECK_BETWEEN(cache_used(cache), 8000, 8000 + 2 * MAX_PADDING);
    CHECK_REFUSED(ebb_cache_create_array(cache, EBB_I64, 1, (int64_t[]){-1}).dtype,
                  EBB_ERROR_ARGUMENT, "cannot create");
    ebb_cache_destroy(cache);
    CHECK(all_equal(kept, 4));
    CHECK(ebb_array_destroy(kept) == EBB_OK && ebb_array_destroy(empty) == EBB_OK);
    CHECK(!ebb_is_alive(kept));
}
