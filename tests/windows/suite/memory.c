/* The commit charge and the address space, as Windows sees them from outside. */
#include "suites/idle/common.h"

#include <windows.h>

#define SLACK (8 * MIB) /* For what the C library and the threads' stacks take meanwhile. */

static int64_t bytes_in_state(DWORD state) {
    int64_t total = 0;
    MEMORY_BASIC_INFORMATION region;
    for (char *at = NULL; VirtualQuery(at, &region, sizeof region); at += region.RegionSize)
        total += region.State == state ? (int64_t)region.RegionSize : 0;
    return total;
}

static int64_t committed(void) {
    return bytes_in_state(MEM_COMMIT);
}

TEST(pool_commits_only_what_it_holds_and_trim_lowers_the_charge) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    const int64_t before = committed();
    take_and_rewind(pool, 200 * MIB);
    CHECK_BETWEEN(committed() - before, 200 * MIB, held(pool) + SLACK);
    CHECK_OK(ebb_pool_trim(pool));
    CHECK_BETWEEN(committed() - before, -SLACK, SLACK);
}

TEST(trim_lowers_the_charge_by_small_gaps_between_live_arrays) {
    ebb_cache *cache = cache_in(EBB_MODE_FAST);
    const int64_t before = committed();
    char *all[100];
    for (int i = 0; i < 100; i++)
        all[i] = memset(ebb_cache_malloc(cache, MIB), i, MIB);
    for (int i = 0; i < 100; i += 2)
        ebb_cache_free(cache, all[i]);
    CHECK_OK(ebb_cache_trim(cache));
    CHECK_BETWEEN(committed() - before, 50 * MIB - SLACK, 50 * MIB + SLACK);
    for (int i = 0; i < 100; i += 2)
        all[i] = memset(ebb_cache_malloc(cache, MIB), i, MIB);
    for (int i = 0; i < 100; i++) {
        CHECK(all[i][0] == i && all[i][MIB - 1] == i);
        ebb_cache_free(cache, all[i]);
    }
}

TEST(idle_memory_lowers_the_charge_when_no_call_comes) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    ebb_cache *cache = cache_in(EBB_MODE_FAST);
    const int64_t before = committed();
    CHECK_OK(ebb_pool_set_idle_seconds(pool, SHORT_PERIOD));
    CHECK_OK(ebb_cache_set_idle_seconds(cache, SHORT_PERIOD));
    {
        EBB_SCOPE_ON(s, pool);
        ebb_new(s, char, LARGE);
        void *memory = ebb_cache_malloc(cache, LARGE);
        CHECK(committed() - before >= 2 * LARGE - SLACK);
        ebb_cache_free(cache, memory);
    }
    CHECK_SOON(committed() - before < SLACK);
}

TEST(ended_pools_and_caches_release_their_reservations) {
    const int64_t before = bytes_in_state(MEM_FREE);
    ebb_pool *pool = ebb_pool_create("cpu");
    ebb_cache *cache = ebb_cache_create("cpu");
    take_and_rewind(pool, MIB);
    use_cache(cache, MIB);
    CHECK(before - bytes_in_state(MEM_FREE) > GIB);
    CHECK_OK(ebb_pool_destroy(pool));
    ebb_cache_destroy(cache);
    CHECK_BETWEEN(before - bytes_in_state(MEM_FREE), -64 * MIB, 64 * MIB);
}
