/* Which memory gets huge pages. */
#include "suites/footprint/common.h"

#include <pthread.h>
#include <sys/mman.h>

enum {
    PASSES = 40, /* Enough for a survey, however fast they are. */
    ADVICE_TO_COLLAPSE = 25
};

/* Only then does the library alone decide. */
static bool system_gives_huge_pages_on_request(void) {
    char setting[64] = "";
    FILE *file = fopen("/sys/kernel/mm/transparent_hugepage/enabled", "r");
    bool is_on_request =
        file && fgets(setting, sizeof setting, file) && strstr(setting, "[madvise]");
    if (file)
        fclose(file);
    return is_on_request && PAGE == 4096 && madvise(NULL, 0, ADVICE_TO_COLLAPSE) == 0;
}

#define TEST_HUGE_PAGES(name)                                                           \
    static void name##_body(void);                                                      \
    TEST(name) {                                                                        \
        NEEDS_MACHINE(system_gives_huge_pages_on_request(),                             \
                      "Linux 6.1, 4 KiB pages, and transparent huge pages on madvise"); \
        CHECK_IN_NEW_PROCESS(name##_body);                                              \
    }                                                                                   \
    static void name##_body(void)

/* Each pass writes one byte in every `stride`, in a pool's array and in a cache's. */
static void run_passes(ebb_pool *pool, ebb_cache *cache, int64_t bytes, int64_t stride,
                       int passes) {
    for (int pass = 0; pass < passes; pass++) {
        EBB_SCOPE_ON(s, pool);
        touch(ebb_new(s, char, bytes), bytes, stride);
        ebb_cache_free(cache, touch(ebb_cache_malloc(cache, (size_t)bytes), bytes, stride));
    }
}

TEST_HUGE_PAGES(dense_memory_earns_huge_pages_and_keeps_its_contents) {
    ebb_pool *pool = any_pool();
    ebb_cache *cache = any_cache();
    EBB_SCOPE_ON(s, pool);
    ebb_array kept = ebb_ones(s, EBB_I64, MIB);
    run_passes(pool, cache, 16 * MIB, PAGE, 1);
    CHECK_EQUAL(huge_page_bytes(), 0);
    run_passes(pool, cache, 16 * MIB, PAGE, PASSES);
    CHECK_BETWEEN(huge_page_bytes(), 36 * MIB, 40 * MIB);
    int64_t faults = page_faults();
    run_passes(pool, cache, 16 * MIB, PAGE, PASSES);
    CHECK_EQUAL(page_faults(), faults);
    CHECK(all_equal(kept, 1));
}

TEST_HUGE_PAGES(loop_over_lent_arrays_earns_huge_pages_and_a_sparse_array_gives_them_up) {
    setenv("EBB_IDLE_SECONDS", "1000", 1);
    const int64_t total = 64 * MIB, before = resident_bytes();
    for (int pass = 0; pass < PASSES; pass++) {
        EBB_SCOPE(s);
        for (int i = 0; i < total / MIB; i++)
            touch(ebb_new(s, char, MIB), MIB, PAGE);
    }
    CHECK_BETWEEN(huge_page_bytes(), total - 4 * MIB, total + 2 * MIB);
    EBB_SCOPE(s);
    touch(ebb_new(s, char, total), total, MIB);
    touch(ebb_new(s, char, total), total, PAGE);
    CHECK_BETWEEN(resident_bytes() - before, total, 1.2 * (double)total + 16 * MIB);
}

TEST_HUGE_PAGES(freezing_a_warm_pool_gives_it_huge_pages) {
    ebb_pool *pool = any_pool();
    run_passes(pool, any_cache(), 16 * MIB, PAGE, 1);
    CHECK_OK(ebb_pool_freeze(pool));
    CHECK_EQUAL(huge_page_bytes(), 16 * MIB);
}

TEST_HUGE_PAGES(sparse_memory_stays_sparse_even_if_all_of_it_is_read) {
    ebb_pool *pool = any_pool();
    int64_t before = resident_bytes();
    {
        EBB_SCOPE_ON(s, pool);
        const char *fresh = ebb_new(s, char, 64 * MIB);
        CHECK(memcmp(fresh, fresh + 1, 64 * MIB - 1) == 0);
    }
    run_passes(pool, any_cache(), 64 * MIB, MIB, PASSES);
    CHECK_BETWEEN(resident_bytes() - before, 128 * PAGE, MIB);
}

/* Small requests, each of a new size, make the cache poll for at least two surveys. */
static void poll_until_huge(ebb_cache *cache, int64_t huge_bytes) {
    for (size_t i = 1; i < 3000 && huge_page_bytes() < huge_bytes; i++) {
        ebb_cache_free(cache, ebb_cache_malloc(cache, 300 * KIB + i % 100 * 4 * KIB));
        usleep(10000);
    }
    CHECK_BETWEEN(huge_page_bytes(), huge_bytes, huge_bytes + 6 * MIB);
}

TEST_HUGE_PAGES(of_two_arrays_on_earlier_pages_only_the_written_one_gets_huge_pages) {
    const int64_t size = 32 * MIB;
    setenv("EBB_IDLE_SECONDS", "1000", 1);
    ebb_cache *cache = any_cache();
    const int64_t before = resident_bytes();
    char *first = touched_malloc(cache, size);
    ebb_cache_free(cache, touched_malloc(cache, size));
    ebb_cache_free(cache, first);
    CHECK(ebb_cache_malloc(cache, (size_t)size));
    const char *written = touched_malloc(cache, size);
    poll_until_huge(cache, size - 2 * MIB);
    CHECK_BETWEEN(resident_bytes() - before, size, size + 8 * MIB);
    for (int64_t at = 0; at < size; at += PAGE)
        CHECK_EQUAL(written[at], 1);
}

static pthread_barrier_t gate;

static void *use_little_of_a_buffer(void *unused) {
    EBB_SCOPE(s);
    touch(ebb_new(s, char, 3 * MIB), 8 * KIB, PAGE);
    pthread_barrier_wait(&gate);
    pthread_barrier_wait(&gate);
    return unused;
}

TEST_HUGE_PAGES(many_threads_take_only_what_they_touch) {
    pthread_t threads[100];
    int64_t before = resident_bytes();
    CHECK(pthread_barrier_init(&gate, NULL, COUNT_OF(threads) + 1) == 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, use_little_of_a_buffer, NULL) == 0);
    pthread_barrier_wait(&gate);
    CHECK_BETWEEN(resident_bytes() - before, 800 * KIB, 4 * MIB);
    pthread_barrier_wait(&gate);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

TEST_HUGE_PAGES(always_gives_huge_pages_at_the_first_touch) {
    setenv("EBB_HUGE_PAGES", " Always", 1);
    ebb_pool *pool = any_pool();
    ebb_cache *cache = any_cache();
    for (int64_t bytes = 8 * MIB; bytes <= 16 * MIB; bytes *= 2) {
        run_passes(pool, cache, bytes, 2 * MIB, 1);
        CHECK_EQUAL(huge_page_bytes(), 2 * bytes);
    }
}

TEST_HUGE_PAGES(never_gives_none) {
    ebb_pool *pool = any_pool();
    ebb_cache *cache = any_cache();
    CHECK_OK(ebb_pool_set_huge_pages(pool, EBB_HUGE_PAGES_NEVER));
    CHECK_OK(ebb_cache_set_huge_pages(cache, EBB_HUGE_PAGES_NEVER));
    run_passes(pool, cache, 16 * MIB, PAGE, PASSES);
    CHECK_EQUAL(huge_page_bytes(), 0);
}
