/* The pages of a vast array that the program does not write take no memory, whatever lay there. */
#include "suites/footprint/common.h"

#include <sys/mman.h>

#define VAST (256 * MIB)

typedef struct {
    ebb_cache *cache; /* NULL for a scope. */
    ebb_scope scope;
    char *bytes;
} temporary;

static temporary begin(ebb_cache *cache, int64_t size) {
    if (cache)
        return (temporary){.cache = cache, .bytes = ebb_cache_malloc(cache, (size_t)size)};
    const ebb_scope scope = ebb_checkpoint(ebb_local_pool("cpu"));
    return (temporary){.scope = scope, .bytes = ebb_new(scope, char, size)};
}

static void end(temporary array) {
    if (array.cache)
        ebb_cache_free(array.cache, array.bytes);
    else
        ebb_rewind(array.scope);
}

static void use(ebb_cache *cache, int64_t size, int64_t stride) {
    const temporary array = begin(cache, size);
    touch(array.bytes, size, stride);
    end(array);
}

TEST_IN_NEW_PROCESS(vast_array_of_a_new_size_does_not_keep_the_pages_of_a_dense_one) {
    ebb_cache *cache = any_cache();
    const int64_t before = resident_bytes();
    use(cache, VAST, VAST);
    use(cache, 16 * MIB, PAGE);
    touch(begin(cache, VAST / 2).bytes, VAST / 2, MIB);
    CHECK_BETWEEN(resident_bytes() - before, 0, 2 * MIB);
}

TEST_IN_NEW_PROCESS(vast_array_that_makes_a_pool_grow_does_not_keep_the_pages_of_a_dense_one) {
    const int64_t before = resident_bytes();
    use(NULL, 16 * MIB, PAGE);
    touch(begin(NULL, VAST / 2).bytes, VAST / 2, MIB);
    CHECK_BETWEEN(resident_bytes() - before, 0, 2 * MIB);
}

/* 21 is MADV_PAGEOUT, which older C libraries do not name. */
#define TEST_WITH_LAZY_PAGES(name) \
    TEST_IN_NEW_PROCESS_IF(name, madvise(NULL, 0, 21) == 0, "Linux 5.4 or later")

typedef struct {
    bool uses_cache;
    int arrays; /* In each phase. */
    bool are_zeros;
    int written_quarters; /* A bit for each quarter of the second phase's arrays. */
    int earlier_phases;   /* Dense ones, each with arrays of another size. */
    int64_t stride;       /* Between the second phase's writes, if that is not 1 MiB. */
} phases;

static char *take(ebb_cache *cache, ebb_scope scope, int64_t size, bool is_zeros) {
    if (cache)
        return is_zeros ? ebb_cache_calloc(cache, 1, (size_t)size)
                        : ebb_cache_malloc(cache, (size_t)size);
    return is_zeros ? ebb_zeros(scope, EBB_U8, size).data : ebb_new(scope, char, size);
}

static void use_dense_arrays(ebb_cache *cache, int count, int64_t size) {
    char *arrays[count];
    EBB_SCOPE(s);
    for (int i = 0; i < count; i++)
        arrays[i] = memset(take(cache, s, size, false), 9, (size_t)size);
    for (int i = 0; cache && i < count; i++)
        ebb_cache_free(cache, arrays[i]);
}

/* Dense arrays, then ones of the same size that are hardly written, and beside those a dense one.
 */
static void check_that_unwritten_pages_go_back(phases plan) {
    const int64_t total = 96 * MIB;
    setenv("EBB_IDLE_SECONDS", "1000", 1);
    ebb_cache *cache = plan.uses_cache ? any_cache() : NULL;
    const int64_t size = total / plan.arrays, stride = plan.stride ? plan.stride : MIB;
    const int64_t before = peak_resident_bytes();
    for (int phase = plan.earlier_phases; phase >= 0; phase--)
        use_dense_arrays(cache, plan.arrays << phase, size >> phase);

    char *arrays[plan.arrays];
    const ebb_scope scope = ebb_checkpoint(ebb_local_pool("cpu"));
    int64_t written = total / stride * PAGE;
    for (int i = 0; i < plan.arrays; i++) {
        arrays[i] = touch(take(cache, scope, size, plan.are_zeros), size, stride);
        for (int quarter = 0; quarter < 4; quarter++) {
            if (!(plan.written_quarters >> quarter & 1))
                continue;
            touch(arrays[i] + quarter * size / 4, size / 4, PAGE);
            written += size / 4;
        }
    }
    touch(take(cache, scope, total, false), total, PAGE);
    CHECK_BETWEEN(peak_resident_bytes() - before, total,
                  1.2 * (double)(total + written) + 16 * MIB);
    for (int i = 0; i < plan.arrays; i++) {
        for (int64_t at = 0; at < size; at += PAGE) {
            if (at % stride == 0 || plan.written_quarters >> (4 * at / size) & 1)
                CHECK_EQUAL(arrays[i][at], 1);
            CHECK(!plan.are_zeros || arrays[i][at + 1] == 0);
        }
    }
}

TEST_WITH_LAZY_PAGES(unwritten_array_gives_up_the_pages_of_a_dense_one_as_its_cache_grows) {
    check_that_unwritten_pages_go_back((phases){.uses_cache = true, .arrays = 1});
}

TEST_WITH_LAZY_PAGES(unwritten_array_gives_up_the_pages_of_a_dense_one_as_its_pool_grows) {
    check_that_unwritten_pages_go_back((phases){.arrays = 1});
}

TEST_WITH_LAZY_PAGES(unwritten_callocs_give_up_the_pages_of_dense_arrays) {
    check_that_unwritten_pages_go_back(
        (phases){.uses_cache = true, .arrays = 4, .are_zeros = true});
}

TEST_WITH_LAZY_PAGES(partly_written_zeros_give_up_only_their_unwritten_pages) {
    check_that_unwritten_pages_go_back(
        (phases){.arrays = 1, .are_zeros = true, .written_quarters = 8});
}

/* Arrays of 4 MiB, 1 MiB and 192 KiB. */
#define TESTS_OF_SMALL_ARRAYS(count)                                                         \
    TEST_WITH_LAZY_PAGES(each_of_##count##_unwritten_arrays_gives_up_its_pages_in_a_cache) { \
        check_that_unwritten_pages_go_back((phases){.uses_cache = true, .arrays = (count)}); \
    }                                                                                        \
    TEST_WITH_LAZY_PAGES(each_of_##count##_unwritten_zeros_gives_up_its_pages_in_a_pool) {   \
        check_that_unwritten_pages_go_back((phases){.arrays = (count), .are_zeros = true});  \
    }
TESTS_OF_SMALL_ARRAYS(24)
TESTS_OF_SMALL_ARRAYS(96)
TESTS_OF_SMALL_ARRAYS(512)

TEST_WITH_LAZY_PAGES(partly_written_small_callocs_keep_what_was_written) {
    check_that_unwritten_pages_go_back(
        (phases){.uses_cache = true, .arrays = 96, .are_zeros = true, .written_quarters = 6});
}

TEST_WITH_LAZY_PAGES(unwritten_arrays_give_up_their_pages_after_several_dense_phases) {
    check_that_unwritten_pages_go_back((phases){.arrays = 96, .earlier_phases = 2});
}

TEST_WITH_LAZY_PAGES(arrays_with_every_fourth_page_written_give_up_the_others) {
    check_that_unwritten_pages_go_back(
        (phases){.uses_cache = true, .arrays = 6, .stride = 4 * PAGE});
}

TEST_IN_NEW_PROCESS(many_sparse_zeros_of_a_scope_stay_sparse_and_become_warm) {
    enum {
        TABLES = 100
    };
    const int64_t before = resident_bytes();
    int64_t faults = 0;
    for (int pass = 0; pass < 5; pass++) {
        faults = pass == 2 ? page_faults() : faults;
        EBB_SCOPE(s);
        for (int i = 0; i < TABLES; i++) {
            char *table = ebb_zeros(s, EBB_U8, 300 * KIB + i).data;
            CHECK(table[0] == 0 && table[200 * KIB] == 0);
            touch(table, 300 * KIB, 200 * KIB);
        }
    }
    CHECK_BETWEEN(page_faults() - faults, 0, 20);
    CHECK_BETWEEN(resident_bytes() - before, 0, 4 * PAGE * TABLES + MIB);
}

TEST_IN_NEW_PROCESS_IF(zeros_that_were_sparse_have_no_page_faults_in_a_frozen_pool,
                       madvise(NULL, 0, 23) == 0, "Linux 5.14, for MADV_POPULATE_WRITE") {
    ebb_pool *pool = any_pool();
    int64_t faults = 0;
    for (int pass = 0; pass < 3; pass++) {
        if (pass == 1) {
            CHECK_OK(ebb_pool_freeze(pool));
            faults = page_faults();
        }
        EBB_SCOPE_ON(s, pool);
        for (int i = 0; i < 4; i++)
            touch(ebb_zeros(s, EBB_U8, MIB).data, MIB, pass == 0 ? MIB : PAGE);
    }
    CHECK_BETWEEN(page_faults() - faults, 0, 20);
}

TEST_IN_NEW_PROCESS(ones_and_a_frozen_pool_keep_their_pages_when_another_grows) {
    const int64_t size = 32 * MIB;
    setenv("EBB_IDLE_SECONDS", "1000", 1);
    ebb_pool *frozen = any_pool();
    for (int pass = 0; pass < 2; pass++) {
        EBB_SCOPE_ON(s, frozen);
        touch(ebb_new(s, char, size), pass == 0 ? size : 1, PAGE);
    }
    CHECK_OK(ebb_pool_freeze(frozen));
    use(NULL, size, PAGE);
    EBB_SCOPE(s);
    const char *ones = ebb_ones(s, EBB_U8, size).data;
    use(any_cache(), 4 * size, 4 * size);
    const int64_t faults = page_faults();
    EBB_SCOPE_ON(inner, frozen);
    touch(ebb_new(inner, char, size), size, PAGE);
    CHECK_BETWEEN(page_faults() - faults, 0, 50);
    CHECK(!memchr(ones, 0, (size_t)size));
}

/* All the passes together write 48 MiB. The naps let the clock move, however fast the machine. */
static void check_that_moving_writes_do_not_add_up(ebb_cache *cache) {
    uint64_t seed = 1;
    const int64_t before = peak_resident_bytes();
    for (int pass = 0; pass < 48 * MIB / PAGE / 2; pass++) {
        const temporary array = begin(cache, VAST);
        for (int i = 0; i < 2; i++)
            touch(array.bytes + random_below(&seed, VAST), 1, 1);
        end(array);
        if (pass % 256 == 0)
            usleep(2000);
    }
    CHECK_BETWEEN(peak_resident_bytes() - before, 0, 24 * MIB);
}

TEST_IN_NEW_PROCESS(writes_at_moving_places_do_not_add_up_in_a_cache) {
    check_that_moving_writes_do_not_add_up(any_cache());
}

TEST_IN_NEW_PROCESS(writes_at_moving_places_do_not_add_up_in_a_pool) {
    check_that_moving_writes_do_not_add_up(NULL);
}

static void check_that_fixed_writes_stay_warm(ebb_cache *cache) {
    use(cache, VAST, 8 * PAGE);
    const int64_t faults = page_faults();
    for (int pass = 0; pass < 5; pass++) {
        usleep(5000);
        use(cache, VAST, 8 * PAGE);
    }
    CHECK_BETWEEN(page_faults() - faults, 0, 50);
}

TEST_IN_NEW_PROCESS(loop_over_half_filled_buffers_of_new_sizes_soon_has_few_page_faults) {
    ebb_cache *cache = any_cache();
    uint64_t seed = 1;
    const int64_t faults = page_faults();
    for (int pass = 0; pass < 500; pass++) {
        const int64_t size = 12 * MIB + random_below(&seed, 12 * MIB);
        ebb_cache_free(cache, touch(ebb_cache_malloc(cache, (size_t)size), size / 2, PAGE));
    }
    CHECK_BETWEEN((page_faults() - faults) * PAGE, 0, 10 * peak_resident_bytes());
}

TEST_IN_NEW_PROCESS(sparse_loop_that_writes_the_same_pages_stays_warm) {
    check_that_fixed_writes_stay_warm(any_cache());
    check_that_fixed_writes_stay_warm(NULL);
}
