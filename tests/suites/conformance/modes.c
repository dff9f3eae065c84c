#include "support/test.h"

TEST(mode_changes_only_between_scopes) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    take_and_rewind(pool, MIB);
    {
        EBB_SCOPE_ON(s, pool);
        CHECK_FAILS(ebb_pool_set_mode(pool, EBB_MODE_OFF), EBB_ERROR_STATE, "a scope is open");
    }
    CHECK_FAILS(ebb_pool_set_mode(pool, (ebb_mode)9), EBB_ERROR_ARGUMENT, "EBB_MODE_TRACK");
    CHECK_OK(ebb_pool_set_mode(pool, EBB_MODE_OFF));
    take_and_rewind(pool, 100);
    CHECK_EQUAL(allocations(pool), 2);
    CHECK_OK(ebb_pool_set_mode(pool, EBB_MODE_FAST));
    take_and_rewind(pool, 100);
    CHECK_EQUAL(allocations(pool), 2);
}

TEST(mode_off_allocates_each_array_and_frees_it_at_the_rewind) {
    ebb_pool *pool = pool_in(EBB_MODE_OFF);
    for (int pass = 0; pass < 5; pass++) {
        EBB_SCOPE_ON(s, pool);
        ebb_ones(s, EBB_I64, 100);
        ebb_ones(s, EBB_F32, 25);
        CHECK(used(pool) == 900 && held(pool) == 900);
    }
    CHECK(allocations(pool) == 10 && held(pool) == 0 && peak(pool) == 900);
}

TEST(report_counts_the_arrays_of_each_type) {
    ebb_pool *pool = pool_in(EBB_MODE_TRACK);
    for (int pass = 0; pass < 10; pass++) {
        EBB_SCOPE_ON(s, pool);
        for (int i = 0; i < 3; i++)
            ebb_acquire(s, EBB_I64, 100, 100);
    }
    EBB_SCOPE_ON(s, pool);
    ebb_acquire(s, EBB_BIT, 65);
    const char *text = report_of(pool, EBB_FORMAT_TEXT);
    CHECK_CONTAINS(text, "mode track");
    CHECK_CONTAINS(text, "i64: 3 arrays, 0 active, 30000 elements, 234.375 KiB\n");
    CHECK_CONTAINS(text, "bit: 1 array, 1 active, 65 elements, 16 B\n");
    CHECK_CONTAINS(report_of(pool, EBB_FORMAT_JSON),
                   "{\"type\": \"i64\", \"arrays\": 3, \"active\": 0, \"elements\": 30000, "
                   "\"bytes\": 240000}");
}

TEST(report_gives_the_counters) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    take_and_rewind(pool, 2048);
    EBB_SCOPE_ON(s, pool);
    ebb_item(ebb_select(ebb_ones(s, EBB_U8, 512), 0, 0));
    const char *text = report_of(pool, EBB_FORMAT_TEXT);
    CHECK_CONTAINS(text, "512 B used, 2 KiB peak, 64 KiB held, 1 allocation, ");
    CHECK_CONTAINS(text, device_is("cpu") ? "0 waits\n" : "1 wait\n");
    CHECK_CONTAINS(
        report_of(pool, EBB_FORMAT_JSON),
        "\"used_bytes\": 512, \"peak_bytes\": 2048, \"held_bytes\": 65536, \"allocations\": 1");
    CHECK_FAILS(ebb_pool_report(pool, EBB_FORMAT_TEXT, stdin), EBB_ERROR_ARGUMENT, "cannot write");
    CHECK_RAISES(ebb_pool_stat(pool, (ebb_stat)99), EBB_ERROR_ARGUMENT, "99");
}

TEST(json_report_is_utf8_whatever_the_names_of_files) {
    static const char *const sites[][2] = {
        {"caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x8c\x8a",
         "\"caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x8c\x8a\""},
        {"caf\xe9.c", "\"caf\\u00e9.c\""},
        {"cut \xe2\x82", "\"cut \\u00e2\\u0082\""},
        {"overlong \xc0\xaf", "\"overlong \\u00c0\\u00af\""},
        {"surrogate \xed\xa0\x80", "\"surrogate \\u00ed\\u00a0\\u0080\""},
        {"too high \xf4\x90\x80\x80", "\"too high \\u00f4\\u0090\\u0080\\u0080\""},
    };
    EBB_SCOPE_ON(s, pool_in(EBB_MODE_TRACK));
    for (size_t i = 0; i < COUNT_OF(sites); i++) {
        ebb_internal_acquire(s, EBB_U8, 1, &(int64_t){1}, EBB_INTERNAL_MUST, sites[i][0]);
        CHECK_CONTAINS(report_of(s.pool, EBB_FORMAT_JSON), sites[i][1]);
    }
}

TEST(report_of_several_pages_is_whole) {
    static char sites[150][32];
    EBB_SCOPE_ON(s, pool_in(EBB_MODE_TRACK));
    for (size_t i = 0; i < COUNT_OF(sites); i++) {
        snprintf(sites[i], sizeof sites[i], "one_of_many_files.c:%zu", i + 1);
        ebb_internal_acquire(s, EBB_U8, 1, &(int64_t){1}, EBB_INTERNAL_MUST, sites[i]);
    }
    const char *text = report_of(s.pool, EBB_FORMAT_TEXT);
    for (size_t i = 0; i < COUNT_OF(sites); i++)
        CHECK_CONTAINS(text, sites[i]);
}

static void rise_and_fall(ebb_pool *pool);

TEST(report_names_the_sites_of_the_peak_and_no_others) {
    ebb_pool *pool = pool_in(EBB_MODE_TRACK);
    rise_and_fall(pool);
    const char *text = report_of(pool, EBB_FORMAT_TEXT);
    CHECK_CONTAINS(
        text, "at the peak:\n    a\\\"b.c:11: 2 arrays, 8 KiB\n    a\\\"b.c:3: 1 array, 1 KiB\n");
    CHECK(!strstr(text, ".c:6") && !strstr(text, ".c:13"));
    CHECK_CONTAINS(report_of(pool, EBB_FORMAT_JSON),
                   "[{\"site\": \"a\\u005c\\u0022b.c:11\", \"arrays\": 2, \"bytes\": 8192}, ");
    CHECK_OK(ebb_pool_reset(pool));
    CHECK(!strstr(report_of(pool, EBB_FORMAT_TEXT), "array"));
}

#line 1 "a\\\"b.c"
static void rise_and_fall(ebb_pool *pool) {
    EBB_SCOPE_ON(s, pool);
    ebb_acquire(s, EBB_U8, KIB);
    {
        EBB_SCOPE_ON(before, pool);
        ebb_acquire(before, EBB_U8, 6 * KIB);
    }
    {
        EBB_SCRATCH(top, s);
        for (int i = 0; i < 2; i++)
            ebb_acquire(top, EBB_F32, KIB);
    }
    ebb_acquire(s, EBB_U8, 7 * KIB);
}
