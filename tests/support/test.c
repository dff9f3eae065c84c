#include "support/test.h"

#include <pthread.h>
#include <stdarg.h>
#include <unistd.h>

/* The exit status. CTest takes it for a failure, and gpu-check, which splits suites, does not. */
#define NOTHING_RAN 77

const char *test_device = "cpu";
char child_output[16384];
bool in_child;

static const char *program;
static test_case *tests;
static pthread_t test_thread;
static bool failed;
static const char *skip_reason;

static ebb_pool *pools[8];
static size_t pool_count;
static ebb_cache *caches[8];
static size_t cache_count;

static _Thread_local bool expecting_raise;
static _Thread_local ebb_status raised;

/* Tests run in the order of their sources, which on Windows is not that of their constructors. */
static bool comes_before(const test_case *test, const test_case *added) {
#ifdef _WIN32
    const int order = strcmp(test->file, added->file);
    return order ? order < 0 : test->line < added->line;
#else
    (void)test, (void)added;
    return true;
#endif
}

void test_add(test_case *test) {
    test_case **end = &tests;
    while (*end && comes_before(*end, test))
        end = &(*end)->next;
    test->next = *end;
    *end = test;
}

void test_fail(const char *site, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: failed: ", site);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "\n  last error: %s\n", ebb_last_error());
    va_end(arguments);
    failed = true;
    if (in_child || !pthread_equal(pthread_self(), test_thread))
        _exit(1);
    pthread_exit(NULL);
    abort(); /* Not every header says that it does not return. */
}

void test_skip(const char *reason) {
    skip_reason = reason;
}

void test_compare(const char *site, const char *text, long double actual, long double least,
                  long double most) {
    if (!(actual >= least && actual <= most))
        test_fail(site, "%s is %.20Lg, not from %.20Lg to %.20Lg", text, actual, least, most);
}

void test_contains(const char *site, const char *text, const char *part) {
    if (!strstr(text, part))
        test_fail(site, "\"%s\" is not in:\n%s", part, text);
}

static void on_error(ebb_status status, const char *message, void *context) {
    (void)context;
    if (!expecting_raise)
        test_fail("the error handler", "%s", message);
    expecting_raise = false;
    raised = status;
}

void test_expect_raise(void) {
    expecting_raise = true;
    raised = EBB_OK;
}

void test_check_raised(const char *site, ebb_status status, const char *part) {
    test_equal(site, "the status raised", raised, status);
    test_contains(site, ebb_last_error(), part);
}

bool device_is(const char *backend) {
    return strncmp(test_device, backend, strlen(backend)) == 0;
}

bool has_addresses(void) {
    return device_is("cpu") || device_is("cuda");
}

bool is_open_to_the_host(void) {
    return device_is("cpu") || device_is("metal") || test_memory() != EBB_MEMORY_DEVICE;
}

ebb_memory test_memory(void) {
    if (strstr(test_device, "pinned"))
        return EBB_MEMORY_PINNED;
    return strstr(test_device, "managed") ? EBB_MEMORY_MANAGED : EBB_MEMORY_DEVICE;
}

bool is_sanitized(void) {
    const char *setting = getenv("EBB_SANITIZE");
    return setting && strcmp(setting, "auto") == 0;
}

ebb_dtype narrowed(ebb_dtype dtype) {
    return ebb_device_supports(test_device, dtype) ? dtype : dtype == EBB_F64 ? EBB_F32 : EBB_C64;
}

ebb_pool *any_pool(void) {
    ebb_pool *pool = ebb_pool_create(test_device);
    CHECK(pool && pool_count < COUNT_OF(pools));
    pools[pool_count++] = pool;
    return pool;
}

ebb_pool *pool_in(ebb_mode mode) {
    ebb_pool *pool = any_pool();
    CHECK_OK(ebb_pool_set_mode(pool, mode));
    return pool;
}

ebb_cache *any_cache(void) {
    ebb_cache *cache = ebb_cache_create(test_device);
    CHECK(cache && cache_count < COUNT_OF(caches));
    caches[cache_count++] = cache;
    return cache;
}

ebb_cache *cache_in(ebb_mode mode) {
    ebb_cache *cache = any_cache();
    CHECK_OK(ebb_cache_set_mode(cache, mode));
    return cache;
}

/* A new process finds the function by its distance from one of ours. */
int run_in_child(void (*body)(void), bool forked) {
    char distance[32];
    snprintf(distance, sizeof distance, "%zu", (size_t)((uintptr_t)body - (uintptr_t)test_add));
    const char *const words[] = {program, test_device, "--child", distance};
    FILE *output = tmpfile();
    CHECK(output);
    fflush(NULL);
    const int status = forked ? run_in_fork(body, output) : restart_with(words, output);
    rewind(output);
    child_output[fread(child_output, 1, sizeof child_output - 1, output)] = '\0';
    fclose(output);
    return status;
}

void run_on_thread(void *(*body)(void *), void *argument) {
    pthread_t thread;
    pthread_attr_t roomy; /* macOS gives a thread only 512 KiB. */
    CHECK(pthread_attr_init(&roomy) == 0 && pthread_attr_setstacksize(&roomy, 8 * MIB) == 0);
    CHECK(pthread_create(&thread, &roomy, body, argument) == 0);
    pthread_attr_destroy(&roomy);
    CHECK(pthread_join(thread, NULL) == 0);
    await_thread_clean_up();
}

static void *run_test(void *test) {
    test_thread = pthread_self();
    pool_count = cache_count = 0;
    ebb_set_error_handler(on_error, NULL);
    ((test_case *)test)->run();
    while (pool_count > 0) {
        ebb_stream_clear_error(ebb_pool_stream(pools[--pool_count])); /* The test has checked it. */
        CHECK_OK(ebb_pool_destroy(pools[pool_count]));
    }
    while (cache_count > 0)
        ebb_cache_destroy(caches[--cache_count]);
    return NULL;
}

static bool is_chosen(const char *name, int count, char *const *words) {
    bool has_parts = false;
    bool matches = false;
    for (int i = 0; i < count; i++) {
        if (words[i][0] == '-' && strstr(name, words[i] + 1))
            return false;
        has_parts = has_parts || words[i][0] != '-';
        matches = matches || (words[i][0] != '-' && strstr(name, words[i]));
    }
    return matches || !has_parts;
}

static bool is_in_shard(int number) {
    const char *shard = getenv("TEST_SHARD");
    if (!shard)
        return true;
    char *slash;
    long which = strtol(shard, &slash, 10);
    long count = *slash == '/' ? strtol(slash + 1, NULL, 10) : 0;
    if (which < 1 || which > count) {
        fprintf(stderr, "TEST_SHARD is \"%s\", and must be like 2/8\n", shard);
        exit(2);
    }
    return number % count == which - 1;
}

int main(int argc, char **argv) {
    test_device = argc > 1 ? argv[1] : test_device;
    program = argv[0];
    ebb_set_error_handler(on_error, NULL);
    setenv("EBB_KERNEL_CACHE", "off", false); /* A run by hand leaves the user's cache alone. */
    if (argc == 4 && strcmp(argv[2], "--child") == 0) {
        in_child = true;
        prepare_child();
        ((void (*)(void))((uintptr_t)test_add + strtoull(argv[3], NULL, 10)))();
        return 0;
    }
    bool only_lists = strcmp(argv[argc - 1], "--list") == 0;
    int chosen = 0;
    int passes = 0;
    int skips = 0;
    int failures = 0;
    for (test_case *test = tests; test; test = test->next) {
        if (argc > 2 && !is_chosen(test->name, argc - 2, argv + 2))
            continue;
        if (!is_in_shard(chosen++))
            continue;
        if (only_lists) {
            puts(test->name);
            continue;
        }
        failed = false;
        skip_reason = NULL;
        run_on_thread(run_test, test);
        if (failed) {
            printf("FAIL %s\n", test->name);
            failures++;
        } else if (skip_reason) {
            printf("skip %s: %s\n", test->name, skip_reason);
            skips++;
        } else {
            printf("ok   %s\n", test->name);
            passes++;
        }
        fflush(stdout);
    }
    if (only_lists)
        return 0;
    printf("%d passed, %d skipped, %d failed\n", passes, skips, failures);
    if (failures > 0 || chosen == 0)
        return 1;
    return passes > 0 ? 0 : NOTHING_RAN;
}
