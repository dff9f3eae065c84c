/* Device names and environment variables, as people type them. */
#include "support/test.h"

TEST(device_names_ignore_case_and_spaces) {
    const char *const names[] = {"CPU",     " cpu ", "Cpu:0", "cpu : 0", "cpu:device",
                                 "cpu\r\n", "",      "  ",    NULL};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        CHECK(ebb_local_pool(names[i]) && ebb_local_pool(names[i]) == ebb_local_pool("cpu"));
    EBB_SCOPE(s);
    CHECK(s.pool == ebb_local_pool("cpu"));
}

TEST(bad_device_names_list_the_choices) {
    CHECK_REFUSED(ebb_local_pool("cuad"), EBB_ERROR_ARGUMENT, "gpu, cpu, cuda, metal or opencl");
    CHECK_REFUSED(ebb_pool_create("cpu:1"), EBB_ERROR_UNAVAILABLE, "The last one is cpu");
    CHECK_REFUSED(ebb_stream_create("cpu:pinned"), EBB_ERROR_UNSUPPORTED, "no pinned memory");
    const char *const names[] = {"cpu:",  "cpu:-1",          "cpu:0.5",     "cpu:0:0",
                                 "cpu:x", "cpu:99999999999", "cpu:device:0"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        CHECK_REFUSED(ebb_local_pool(names[i]), EBB_ERROR_ARGUMENT, "device, pinned or managed");
}

static int mode_from(const char *value) {
    setenv("EBB_MODE", value, 1);
    ebb_pool *pool = ebb_pool_create("cpu");
    int mode = pool ? (int)ebb_pool_mode(pool) : -1;
    ebb_pool_destroy(pool);
    unsetenv("EBB_MODE");
    return mode;
}

TEST(mode_is_read_as_typed) {
    CHECK_EQUAL(mode_from(" Check "), EBB_MODE_CHECK);
    CHECK_EQUAL(mode_from("TRACK\r"), EBB_MODE_TRACK);
    CHECK_EQUAL(mode_from("off"), EBB_MODE_OFF);
    CHECK_EQUAL(mode_from(""), EBB_MODE_FAST);
    CHECK_EQUAL(mode_from("tracks"), -1);
    CHECK_CONTAINS(ebb_last_error(), "EBB_MODE is \"tracks\". Set it to fast, track, check or off");
}

static bool gives_memory_back(const char *idle_seconds) {
    setenv("EBB_IDLE_SECONDS", idle_seconds, 1);
    ebb_pool *pool = any_pool();
    take_and_rewind(pool, 8 * MIB);
    for (int i = 0; i < 1000; i++)
        take_and_rewind(pool, 1);
    return held(pool) < MIB;
}

TEST(idle_time_is_read_as_typed) {
    CHECK(gives_memory_back(" 0.0 ") && !gives_memory_back("86400") && !gives_memory_back("Never"));
    CHECK(gives_memory_back("0s") && gives_memory_back("0 ms") && !gives_memory_back("1 Day"));
    const char *const refused[] = {"-1", "1,5",  "soon", ".",       "1.2.3",
                                   "s",  "5 MB", "1h30", "5 months"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        setenv("EBB_IDLE_SECONDS", refused[i], 1);
        CHECK_REFUSED(ebb_pool_create("cpu"), EBB_ERROR_ARGUMENT, "60 or 0.5, or never");
    }
    setenv("EBB_IDLE_SECONDS", "never", 1);
}

static uint64_t held_after_a_scope(const char *idle_bytes) {
    setenv("EBB_IDLE_BYTES", idle_bytes, 1);
    ebb_pool *pool = any_pool();
    unsetenv("EBB_IDLE_BYTES");
    take_and_rewind(pool, 8 * MIB);
    return held(pool);
}

TEST(cap_on_idle_bytes_is_read_as_typed) {
    CHECK_EQUAL(held_after_a_scope("0"), 0);
    CHECK_EQUAL(held_after_a_scope("65536"), 64 * KIB);
    CHECK_EQUAL(held_after_a_scope(" 512k "), 512 * KIB);
    CHECK_EQUAL(held_after_a_scope("1.5 MiB"), 1536 * KIB);
    CHECK(held_after_a_scope("1G") >= 8 * MIB && held_after_a_scope("Unlimited") >= 8 * MIB);
    CHECK(held_after_a_scope("99999999999999999999T") >= 8 * MIB);
    const char *const refused[] = {"-1", "M", "1,5M", "64MBs", "64s", "1M1", "1 2", "1e6"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        setenv("EBB_IDLE_BYTES", refused[i], 1);
        CHECK_REFUSED(ebb_cache_create("cpu"), EBB_ERROR_ARGUMENT, "64M or 1.5GiB, or unlimited");
    }
    unsetenv("EBB_IDLE_BYTES");
}

TEST(megabytes_are_mebibytes_in_any_spelling) {
    const char *const spellings[] = {"2MB", "2 mb", "2Mi", "2048 kB", "2 megabytes", "2097152 B"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        CHECK_EQUAL(held_after_a_scope(spellings[i]), 2 * MIB);
}

static bool is_accepted(const char *variable, const char *value) {
    setenv(variable, value, 1);
    ebb_pool *pool = ebb_pool_create("cpu");
    unsetenv(variable);
    ebb_pool_destroy(pool);
    return pool != NULL;
}

static void set_switches(void) {
    CHECK(is_accepted("EBB_HUGE_PAGES", "off") && is_accepted("EBB_HUGE_PAGES", "0"));
    CHECK(is_accepted("EBB_SANITIZE", "No") && is_accepted("EBB_SANITIZE", "1"));
    CHECK(!is_accepted("EBB_HUGE_PAGES", "on") && !is_accepted("EBB_MODE", "0"));
}

TEST(switches_take_the_usual_words_where_those_have_one_meaning) {
    CHECK_IN_NEW_PROCESS(set_switches);
}

TEST(huge_pages_are_chosen_by_name_and_before_any_memory_is_held) {
    setenv("EBB_HUGE_PAGES", "yes", 1);
    CHECK_REFUSED(ebb_cache_create("cpu"), EBB_ERROR_ARGUMENT, "auto, always or never");
    unsetenv("EBB_HUGE_PAGES");
    ebb_pool *pool = any_pool();
    CHECK_FAILS(ebb_pool_set_huge_pages(pool, (ebb_huge_pages)3), EBB_ERROR_ARGUMENT,
                "not a choice");
    take_and_rewind(pool, 1);
    CHECK_FAILS(ebb_pool_set_huge_pages(pool, EBB_HUGE_PAGES_NEVER), EBB_ERROR_STATE,
                "holds 64 KiB");
    CHECK(ebb_pool_trim(pool) == EBB_OK &&
          ebb_pool_set_huge_pages(pool, EBB_HUGE_PAGES_NEVER) == EBB_OK);
}

static void *take_doubles(void *count) {
    EBB_SCOPE(s);
    ebb_new(s, double, *(int *)count);
    return NULL;
}

static void work_on_three_threads(void) {
    setenv("EBB_MODE", "track", 1);

    take_doubles(&(int){8});
    run_on_thread(take_doubles, &(int){128});
    run_on_thread(take_doubles, &(int){16});
}

TEST(report_at_exit_covers_live_and_ended_pools) {
    setenv("EBB_REPORT", "1", 1);
    CHECK_IN_NEW_PROCESS(work_on_three_threads);
    CHECK_CONTAINS(child_output, "ebbpool: pool on cpu, mode track\n  0 B used, 64 B peak");
    CHECK_CONTAINS(child_output, "2 ended\n  0 B used, 1 KiB peak, 64 KiB held, 2 allocations");
    CHECK_CONTAINS(child_output, "f64: 1 array, 0 active, 128 elements, 1 KiB");
    setenv("EBB_REPORT", " JSON", 1);
    CHECK_IN_NEW_PROCESS(work_on_three_threads);
    CHECK_CONTAINS(child_output,
                   "{\"kind\": \"pool\", \"device\": \"cpu\", \"mode\": \"track\", \"ended\": 2, ");
    setenv("EBB_REPORT", "0", 1);
    CHECK_IN_NEW_PROCESS(work_on_three_threads);
    CHECK(child_output[0] == '\0');
}

static void open_scope_with_bad_setting(void) {
    ebb_set_error_handler(NULL, NULL);
    setenv("EBB_REPORT", "xml", 1);
    EBB_SCOPE(s);
}

TEST(default_handler_prints_and_aborts) {
    int status = run_in_child(open_scope_with_bad_setting, false);
    CHECK(has_aborted(status));
    CHECK_CONTAINS(child_output, "settings.c:");
    CHECK_CONTAINS(child_output, "cannot open a scope: the pool is NULL");
    CHECK_CONTAINS(child_output, "text or json");
}

static void allocate_with_bad_setting(void) {
    setenv("EBB_MODE", "chek", 1);
    CHECK(!ebb_global_malloc(800) && !ebb_global_calloc(1, 1));
}

TEST(global_malloc_says_once_why_it_has_no_cache) {
    CHECK_IN_NEW_PROCESS(allocate_with_bad_setting);
    CHECK(strcmp(child_output, "ebbpool: cannot create a cache on cpu: EBB_MODE is \"chek\". "
                               "Set it to fast, track, check or off\n") == 0);
}
