/* Telling a cache's pointers, and the hooks that pass small sizes on to malloc. */
#include "support/test.h"

#include <pthread.h>
#include <stdatomic.h>

TEST(cache_owns_only_the_starts_of_its_own_allocations) {
    ebb_cache *other = any_cache();
    for (ebb_mode mode = EBB_MODE_FAST; mode <= EBB_MODE_OFF; mode++) {
        ebb_cache *cache = cache_in(mode);
        CHECK(!ebb_cache_owns(cache, &mode));
        char *memory = ebb_cache_aligned_alloc(cache, 4096, 1000);
        CHECK(ebb_cache_owns(cache, memory));
        CHECK(!ebb_cache_owns(cache, memory + 64) && !ebb_cache_owns(other, memory));
        CHECK(!ebb_cache_owns(cache, NULL) && !ebb_cache_owns(NULL, memory));
        CHECK(!ebb_cache_owns(cache, (void *)1) && !ebb_cache_owns(cache, (void *)UINTPTR_MAX));
        ebb_cache_free(cache, memory);
    }
}

static atomic_bool has_churned;

/* The table grows, loses pieces and shrinks, again and again. */
static void *churn(void *cache) {
    static void *many[5000];
    for (int round = 0; round < 20; round++) {
        for (size_t i = 0; i < COUNT_OF(many); i++)
            many[i] = ebb_cache_malloc(cache, 64);
        for (size_t i = 0; i < COUNT_OF(many); i++)
            ebb_cache_free(cache, many[i]);
        CHECK_OK(ebb_cache_trim(cache));
    }
    has_churned = true;
    return NULL;
}

TEST(cache_owns_its_live_memory_while_another_thread_changes_the_table) {
    ebb_cache *cache = any_cache();
    char *kept[200];
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        kept[i] = ebb_cache_malloc(cache, 64);
    pthread_t thread;
    CHECK_EQUAL(pthread_create(&thread, NULL, churn, cache), 0);
    size_t wrong = 0;
    for (size_t i = 0; !has_churned; i = (i + 1) % COUNT_OF(kept))
        wrong += !ebb_cache_owns(cache, kept[i]) || ebb_cache_owns(cache, kept[i] + 1);
    pthread_join(thread, NULL);
    CHECK_EQUAL(wrong, 0);
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        ebb_cache_free(cache, kept[i]);
}

static bool is_cached(const void *memory) {
    return ebb_cache_owns(ebb_global_cache("cpu"), memory);
}

/* Windows' free takes no memory that is aligned beyond 16 bytes, so the cache serves that. */
#ifdef _WIN32
#define CAN_FREE_ALIGNED false
#else
#define CAN_FREE_ALIGNED true
#endif

TEST(mixed_hooks_part_at_the_threshold) {
    for (size_t size = EBB_MIXED_THRESHOLD - 1; size <= EBB_MIXED_THRESHOLD; size++) {
        char *all[] = {ebb_mixed_calloc(size, 1), ebb_mixed_aligned_alloc(256, size),
                       ebb_mixed_aligned_alloc(1, size), ebb_mixed_malloc(size),
                       ebb_mixed_realloc(NULL, size)};
        CHECK(all[0][size - 1] == 0 && (uintptr_t)all[1] % 256 == 0);
        for (size_t i = 0; i < COUNT_OF(all); i++) {
            CHECK(is_cached(all[i]) ==
                  (size == EBB_MIXED_THRESHOLD || (i == 1 && !CAN_FREE_ALIGNED)));
            CHECK(ebb_mixed_usable_size(all[i]) >= size);
            ebb_mixed_free(all[i]);
        }
    }
    ebb_mixed_free(NULL);
    CHECK_REFUSED(ebb_mixed_aligned_alloc(48, 100), EBB_ERROR_ARGUMENT, "a power of two");
    CHECK_EQUAL(cache_used(ebb_global_cache("cpu")), 0);
}

TEST(mixed_realloc_crosses_the_threshold_both_ways) {
    char *text = strdup("from the C library");
    const size_t sizes[] = {MIB, 5 * MIB, 100, 200, MIB};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        text = ebb_mixed_realloc(text, sizes[i]);
        CHECK(is_cached(text) == (sizes[i] >= MIB) && strcmp(text, "from the C library") == 0);
        CHECK(!ebb_mixed_realloc(text, SIZE_MAX));
    }
    ebb_mixed_set_threshold(2 * MIB);
    text = ebb_mixed_realloc(text, MIB);
    ebb_mixed_set_threshold(EBB_MIXED_THRESHOLD);
    CHECK(!is_cached(text) && strcmp(text, "from the C library") == 0);
    ebb_mixed_free(ebb_mixed_realloc(text, 0));
    CHECK_EQUAL(cache_used(ebb_global_cache("cpu")), 0);
}

TEST(buffer_that_swings_about_the_threshold_stays_in_the_cache) {
    void *buffer = ebb_mixed_malloc(EBB_MIXED_THRESHOLD);
    for (int step = 0; step < 4; step++) {
        buffer =
            ebb_mixed_realloc(buffer, step % 2 ? EBB_MIXED_THRESHOLD : EBB_MIXED_THRESHOLD / 2 + 1);
        CHECK(ebb_cache_owns(ebb_global_cache("cpu"), buffer));
    }
    ebb_mixed_free(buffer);
}
