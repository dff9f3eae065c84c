#include "support/test.h"

#include <pthread.h>

TEST(upload_has_consumed_its_source_on_return) {
    const int64_t lengths[] = {1, 8 * KIB, 8 * KIB + 1, 200 * KIB};
    EBB_SCOPE_ON(s, any_pool());
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        ebb_array uploaded = ebb_acquire(s, EBB_I64, lengths[i]);
        ebb_array copied = ebb_similar(s, uploaded);
        ebb_pool *host = ebb_local_pool("cpu");
        {
            EBB_SCOPE_ON(source, host);
            CHECK_OK(ebb_upload(uploaded, ebb_ones(source, EBB_I64, lengths[i]).data));
            CHECK_OK(ebb_copy(copied, ebb_ones(source, EBB_I64, lengths[i])));
        }
        EBB_SCOPE_ON(overwriter, host);
        ebb_zeros(overwriter, EBB_I64, lengths[i]);
        ebb_zeros(overwriter, EBB_I64, lengths[i]);
        CHECK(all_equal(uploaded, 1) && all_equal(copied, 1));
    }
}

TEST(small_uploads_do_not_wait_and_survive_a_full_ring) {
    enum {
        ROWS = 100,
        COLUMNS = 8000
    };
    static int64_t row[COLUMNS];
    ebb_pool *pool = any_pool();
    EBB_SCOPE_ON(s, pool);
    ebb_array a = ebb_acquire(s, EBB_I64, ROWS, COLUMNS);
    for (int i = 0; i < ROWS; i++) {
        for (int j = 0; j < COLUMNS; j++)
            row[j] = i;
        CHECK_OK(ebb_upload(ebb_select(a, 0, i), row));
        CHECK_BETWEEN(waits(pool), 0, (uint64_t)(i / 12));
    }
    for (int i = 0; i < ROWS; i++)
        CHECK(all_equal(ebb_select(a, 0, i), i));
}

TEST(copy_between_streams_is_ordered_both_ways_without_waiting) {
    ebb_pool *source = pool_in(EBB_MODE_FAST);
    ebb_pool *target = pool_in(EBB_MODE_FAST);
    EBB_SCOPE_ON(t, target);
    ebb_array copy = ebb_zeros(t, EBB_I64, MIB);
    {
        EBB_SCOPE_ON(s, source);
        CHECK_OK(ebb_copy(copy, ebb_ones(s, EBB_I64, MIB)));
    }
    EBB_SCOPE_ON(s, source);
    ebb_array reused = ebb_zeros(s, EBB_I64, MIB);
    CHECK_EQUAL(waits(source) + waits(target), 0);
    CHECK(all_equal(reused, 0) && all_equal(copy, 1));
}

TEST(copy_reaches_every_other_device_and_comes_back) {
    EBB_SCOPE_ON(s, any_pool());
    for (int i = 0; i < ebb_device_count(); i++) {
        EBB_SCOPE_ON(other, ebb_local_pool(ebb_device_name(i)));
        ebb_array there = ebb_zeros(other, EBB_I64, 70, 300);
        ebb_array back = ebb_zeros(s, EBB_I64, 300, 70);
        ebb_array original = ebb_similar(s, back);
        CHECK_OK(ebb_fill(original, 2));
        CHECK_OK(ebb_fill(ebb_select(original, 1, 5), 3));
        CHECK_OK(ebb_copy(there, ebb_transpose(original)));
        CHECK_OK(ebb_copy(ebb_transpose(back), there));
        CHECK(all_equal(ebb_select(there, 0, 5), 3) && all_equal(ebb_select(back, 1, 5), 3));
        CHECK(all_equal(ebb_slice(back, 1, 6, 70), 2));
    }
}

TEST(mismatched_copy_shows_both_sides_and_writes_nothing) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array a = ebb_ones(s, EBB_I64, 2, 3);
    CHECK_FAILS(ebb_copy(a, ebb_zeros(s, EBB_I64, 3, 2)), EBB_ERROR_ARGUMENT, "copy i64[3][2] on ");
    CHECK_CONTAINS(ebb_last_error(), "to i64[2][3] on ");
    CHECK_FAILS(ebb_copy(a, ebb_zeros(s, EBB_I64, 6)), EBB_ERROR_ARGUMENT, "dims differ");
    CHECK_FAILS(ebb_copy(a, ebb_zeros(s, EBB_U64, 2, 3)), EBB_ERROR_ARGUMENT, "types differ");
    CHECK_FAILS(ebb_upload(a, NULL), EBB_ERROR_ARGUMENT, "NULL");
    CHECK_FAILS(ebb_download(NULL, a), EBB_ERROR_ARGUMENT, "NULL");
    CHECK_FAILS(ebb_fill_exact(a, NULL), EBB_ERROR_ARGUMENT, "NULL");
    ebb_stream_clear_error(ebb_array_stream(a));
    CHECK(all_equal(a, 1));
}

TEST(ignored_failure_surfaces_once_at_the_next_wait) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array a = ebb_ones(s, EBB_I32);
    ebb_fill(a, 0.5);
    ebb_upload(a, NULL);
    CHECK_RAISES(ebb_item(a), EBB_ERROR_ARGUMENT, "i32 cannot hold 0.5");
    CHECK_EQUAL(ebb_item(a), 1);
    ebb_fill(a, 0.25);
    CHECK_FAILS(ebb_stream_wait(ebb_array_stream(a)), EBB_ERROR_ARGUMENT, "0.25");
    CHECK_OK(ebb_stream_wait(ebb_array_stream(a)));
}

TEST(ignored_failure_follows_the_data_to_other_streams) {
    EBB_SCOPE_ON(s, any_pool());
    EBB_SCOPE_ON(t, any_pool());
    EBB_SCOPE(host);
    ebb_array a = ebb_ones(s, EBB_I32);
    ebb_array b = ebb_similar(t, a);
    ebb_array c = ebb_similar(host, a);
    ebb_fill(a, 0.5);
    ebb_copy(b, a);
    CHECK_RAISES(ebb_item(b), EBB_ERROR_ARGUMENT, "cannot hold 0.5");

    /* It is reported once, and does not come back with the next round trip. */
    ebb_fill(a, 0.25);
    int reports = 0;
    for (int trip = 0; trip < 3; trip++) {
        reports += ebb_copy(c, a) != EBB_OK;
        reports += ebb_stream_wait(ebb_array_stream(c)) != EBB_OK;
        CHECK_OK(ebb_copy(b, c));
        CHECK_OK(ebb_copy(a, b));
    }
    CHECK_EQUAL(reports, 1);
}

TEST(empty_array_outlives_the_block_that_was_idle_beside_it) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    take_and_rewind(pool, KIB);
    EBB_SCOPE_ON(s, pool);
    ebb_array empty = ebb_acquire(s, EBB_I64, 0, 100);
    CHECK_OK(ebb_pool_trim(pool));
    CHECK(ebb_array_stream(empty) == ebb_pool_stream(pool));
    CHECK_OK(ebb_fill(empty, 1));
}

TEST(only_overlap_needs_the_workspace_and_a_frozen_pool_gets_none) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    EBB_SCOPE_ON(s, pool);
    ebb_array a = ebb_ones(s, EBB_I64, 10, 10);
    ebb_array b = ebb_zeros(s, EBB_I64, 10, 10);
    CHECK_OK(ebb_pool_freeze(pool));
    CHECK_OK(ebb_copy(a, a));
    CHECK_OK(ebb_copy(ebb_select(b, 1, 2), ebb_select(a, 1, 7)));
    CHECK(all_equal(ebb_select(b, 1, 2), 1));
    CHECK_FAILS(ebb_copy(b, ebb_transpose(b)), EBB_ERROR_STATE, "frozen");
    CHECK_EQUAL(ebb_stream_stat(ebb_pool_stream(pool), EBB_STAT_HELD), held(pool));
}

TEST(host_pointer_waits_or_refuses) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array a = ebb_ones(s, EBB_I64, 1000);
    CHECK(is_open_to_the_host() == (a.data != NULL));
    if (!is_open_to_the_host()) {
        CHECK_RAISES(ebb_host_pointer(a), EBB_ERROR_UNSUPPORTED, "ebb_download");
        return;
    }
    int64_t *values = ebb_host_pointer(a);
    CHECK_EQUAL(values[999], 1);
    values[7] = 42;
    CHECK_EQUAL(ebb_item(ebb_select(a, 0, 7)), 42);
}

static void *create_owned(void *array) {
    EBB_SCOPE_ON(s, ebb_local_pool(test_device));
    *(ebb_array *)array = ebb_array_create(test_device, EBB_I64, 20, 5);
    CHECK_OK(ebb_copy(*(ebb_array *)array, ebb_ones(s, EBB_I64, 20, 5)));
    return NULL;
}

TEST(owned_array_outlives_its_thread_and_dies_once) {
    ebb_array owned;
    run_on_thread(create_owned, &owned);
    CHECK(all_equal(owned, 1));
    CHECK_OK(ebb_array_destroy(ebb_transpose(owned)));
    ebb_array successor = ebb_array_create(test_device, EBB_I64, 20, 5);
    CHECK_FAILS(ebb_fill(owned, 2), EBB_ERROR_LIFETIME, "was destroyed");
    CHECK_FAILS(ebb_array_destroy(owned), EBB_ERROR_LIFETIME, "was destroyed");
    CHECK_OK(ebb_array_destroy(successor));
    CHECK_OK(ebb_array_destroy((ebb_array){0}));
}

TEST(owned_arrays_are_checked_aligned_and_counted) {
    ebb_stream *stream = ebb_stream_create(test_device);
    ebb_array wide =
        ebb_array_create_on(stream, EBB_MEMORY_DEVICE, ebb_dtype_opaque(8192, 8192), 3);
    CHECK_EQUAL(position_of(wide) % 8192, 0);
    CHECK_OK(ebb_fill(wide, 0));
    CHECK_EQUAL(ebb_stream_stat(stream, EBB_STAT_ALLOCATIONS), 1);
    CHECK_OK(ebb_array_destroy(wide));
    CHECK_EQUAL(ebb_stream_stat(stream, EBB_STAT_HELD), 0);
    CHECK_OK(ebb_stream_destroy(stream));

    CHECK_REFUSED(ebb_is_alive(ebb_array_create(test_device, EBB_I64, -4)), EBB_ERROR_ARGUMENT,
                  "i64[-4]");
    EBB_SCOPE_ON(s, any_pool());
    CHECK_FAILS(ebb_array_destroy(ebb_acquire(s, EBB_I64)), EBB_ERROR_ARGUMENT,
                "belongs to a scope");
    CHECK_FAILS(ebb_stream_destroy(ebb_local_stream(test_device)), EBB_ERROR_ARGUMENT,
                "belongs to a thread");
}

static void *work_on_own_rows(void *rows) {
    ebb_array mine = *(ebb_array *)rows;
    for (int i = 0; i < 200; i++) {
        CHECK_OK(ebb_upload(ebb_select(mine, 1, 0), (int64_t[]){i, i}));
        CHECK_OK(ebb_copy(ebb_select(mine, 1, 1), ebb_select(mine, 1, 0)));
    }
    return NULL;
}

TEST(threads_share_one_stream) {
    ebb_array shared = ebb_array_create(test_device, EBB_I64, 4, 2, 2);
    ebb_array parts[4];
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        parts[i] = ebb_select(shared, 0, i);
        CHECK(pthread_create(&threads[i], NULL, work_on_own_rows, &parts[i]) == 0);
    }
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    CHECK(all_equal(shared, 199));
    CHECK_OK(ebb_array_destroy(shared));
}

TEST(pointer_to_another_type_of_number_is_refused) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array floats = ebb_ones(s, EBB_F32, 2);
    uint32_t bits[2];
    CHECK(ebb_download(bits, floats) == EBB_OK && bits[1] == 0x3f800000);
    CHECK_FAILS(ebb_upload(floats, (const double[]){1, 2}), EBB_ERROR_ARGUMENT, "is to f64");
    CHECK_FAILS(ebb_download(bits, ebb_ones(s, EBB_I64, 2)), EBB_ERROR_ARGUMENT, "is to u32");
    CHECK_FAILS(ebb_download(bits, ebb_ones(s, EBB_F16, 2)), EBB_ERROR_ARGUMENT, "is to u32");
    CHECK_FAILS(ebb_upload(floats, (const int[]){1, 0}), EBB_ERROR_ARGUMENT, "is to i32");
    CHECK_FAILS(ebb_upload(floats, (const short[]){1, 0}), EBB_ERROR_ARGUMENT, "is to i16");
    CHECK_FAILS(ebb_upload(floats, (const long long[]){1, 0}), EBB_ERROR_ARGUMENT, "is to i64");
    int grid[2][2];
    CHECK_FAILS(ebb_download(grid, ebb_ones(s, EBB_I64, 2, 1)), EBB_ERROR_ARGUMENT, "is to i32");
    CHECK_FAILS(ebb_upload(floats, (const bool[8]){true}), EBB_ERROR_ARGUMENT, "is to bool");
    CHECK_FAILS(ebb_upload(floats, (const double _Complex[]){1}), EBB_ERROR_ARGUMENT, "is to c128");
    double count;
    CHECK_FAILS(ebb_download(&count, ebb_ones(s, EBB_U64, 1)), EBB_ERROR_ARGUMENT, "is to f64");
    CHECK_FAILS(ebb_download(bits, ebb_ones(s, EBB_BOOL, 2)), EBB_ERROR_ARGUMENT, "is to u32");
}
