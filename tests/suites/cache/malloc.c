/* The malloc family. Memory is read and written by the host where it can be, so "cuda:managed" runs
 * these too. */
#include "support/test.h"

#include <errno.h>
#include <pthread.h>

#define NEEDS_ADDRESSES() SKIP_IF(!has_addresses(), "the device's memory has no addresses")

static void set(ebb_cache *cache, void *memory, int byte, size_t size) {
    CHECK(memory && ebb_stream_wait(ebb_cache_stream(cache)) == EBB_OK);
    memset(memory, byte, size);
}

static bool holds(ebb_cache *cache, const unsigned char *memory, int byte, size_t size) {
    CHECK(memory && ebb_stream_wait(ebb_cache_stream(cache)) == EBB_OK);
    return memory[0] == byte && memcmp(memory, memory + 1, size - 1) == 0;
}

static const size_t sizes[] = {1, 100, 4096, 70000, 300000, 3 * MIB + 1};

TEST(malloc_is_refused_where_memory_has_no_address) {
    SKIP_IF(has_addresses(), "the device's memory has addresses");
    CHECK_REFUSED(ebb_cache_malloc(any_cache(), 1), EBB_ERROR_UNSUPPORTED, "has no address");
}

TEST(freeing_one_leaves_the_others_intact) {
    NEEDS_ADDRESSES();
    ebb_cache *cache = any_cache();
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        void *a = ebb_cache_malloc(cache, sizes[i]);
        void *b = ebb_cache_malloc(cache, sizes[i]);
        set(cache, b, 2, sizes[i]);
        ebb_cache_free(cache, a);
        void *c = ebb_cache_malloc(cache, sizes[i]);
        set(cache, c, 3, sizes[i]);
        CHECK(holds(cache, b, 2, sizes[i]) && (uintptr_t)c % 64 == 0);
        ebb_cache_free(cache, b);
        ebb_cache_free(cache, c);
    }
    CHECK_EQUAL(cache_used(cache), 0);
}

TEST(calloc_clears_recycled_memory_and_what_it_grew_from) {
    NEEDS_ADDRESSES();
    ebb_cache *cache = any_cache();
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        size_t size = sizes[i / 2];
        void *memory = ebb_cache_calloc(cache, size, 1);
        CHECK(holds(cache, memory, 0, size));
        set(cache, memory, 0xaa, size);
        ebb_cache_free(cache, memory);
    }
}

TEST(realloc_keeps_the_contents) {
    NEEDS_ADDRESSES();
    ebb_cache *cache = any_cache();
    size_t size = 10;
    void *memory = ebb_cache_realloc(cache, NULL, size);
    uint64_t seed = 1;
    for (int step = 0; step < 60; step++) {
        void *in_the_way = ebb_cache_malloc(cache, step % 2 ? size : 0);
        size_t next = 1 + (size_t)random_below(&seed, (int64_t)16 << random_below(&seed, 18));
        set(cache, memory, step, size);
        memory = ebb_cache_realloc(cache, memory, next);
        CHECK(holds(cache, memory, step, next < size ? next : size));
        ebb_cache_free(cache, in_the_way);
        size = next;
    }
    set(cache, memory, 7, size);
    CHECK_REFUSED(ebb_cache_realloc(cache, memory, (size_t)1 << 50), EBB_ERROR_MEMORY, "1 PiB");
    CHECK(holds(cache, memory, 7, size));
    memory = ebb_cache_realloc(cache, memory, 0);
    CHECK(memory);
    ebb_cache_free(cache, memory);
    CHECK_EQUAL(cache_used(cache), 0);
}

TEST(large_calloc_clears_every_byte_and_none_beside) {
    SKIP_IF(!device_is("cpu"), "only the CPU clears by giving pages back");
    ebb_cache *cache = any_cache();
    const size_t size = 32 * MIB + 12345;
    void *before = ebb_cache_malloc(cache, MIB + 1);
    void *dirty = ebb_cache_malloc(cache, size);
    void *after = ebb_cache_malloc(cache, MIB);
    set(cache, before, 1, MIB + 1);
    set(cache, after, 2, MIB);
    for (size_t less = 0; less <= 8192; less += 8192) {
        set(cache, dirty, 3, size);
        ebb_cache_free(cache, dirty);
        dirty = ebb_cache_calloc(cache, size - less, 1);
        CHECK(holds(cache, dirty, 0, size - less));
    }
    CHECK(holds(cache, before, 1, MIB + 1) && holds(cache, after, 2, MIB));
    ebb_cache_free(cache, before);
    ebb_cache_free(cache, dirty);
    ebb_cache_free(cache, after);
}

TEST(growing_buffer_stays_where_it_is_on_the_cpu) {
    SKIP_IF(!device_is("cpu"), "only the CPU's blocks grow in place");
    SKIP_IF(is_sanitized(), "under a sanitizer, realloc always moves");
    for (ebb_mode mode = EBB_MODE_FAST; mode <= EBB_MODE_TRACK; mode++) {
        ebb_cache *cache = cache_in(mode);
        void *memory = ebb_cache_malloc(cache, MIB);
        const uintptr_t start = (uintptr_t)memory;
        CHECK_OK(ebb_cache_set_limit(cache, 66 * MIB));
        for (size_t size = 2 * MIB; size <= 64 * MIB; size += MIB)
            memory = ebb_cache_realloc(cache, memory, size);
        CHECK((uintptr_t)memory == start);
        CHECK_BETWEEN(cache_allocations(cache), 2, 30);
        ebb_cache_free(cache, memory);
    }
}

static void check_words(const size_t *words, size_t bytes, size_t salt) {
    for (size_t i = 0; i < bytes / sizeof *words; i++)
        CHECK(words[i] == i + salt);
}

TEST(large_buffers_that_grow_in_turn_keep_every_word) {
    SKIP_IF(!device_is("cpu"), "only the CPU moves pages");
    ebb_cache *cache = any_cache();
    size_t *buffers[3] = {NULL};
    for (size_t old = 0, size = MIB + 72; size < 12 * MIB; old = size, size += size / 24 * 8) {
        for (size_t k = 0; k < COUNT_OF(buffers); k++) {
            buffers[k] = ebb_cache_realloc(cache, buffers[k], size);
            CHECK(buffers[k] && (uintptr_t)buffers[k] % 64 == 0);
            check_words(buffers[k], old, k);
            for (size_t i = old / sizeof(size_t); i < size / sizeof(size_t); i++)
                buffers[k][i] = i + k;
        }
    }
    for (size_t k = 0; k < COUNT_OF(buffers); k++)
        ebb_cache_free(cache, buffers[k]);
    CHECK(ebb_cache_trim(cache) == EBB_OK && cache_held(cache) == 0);
}

TEST(all_of_the_usable_size_is_kept_by_realloc) {
    NEEDS_ADDRESSES();
    ebb_cache *cache = any_cache();
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        void *memory = ebb_cache_malloc(cache, sizes[i]);
        size_t usable = ebb_cache_usable_size(cache, memory);
        CHECK_BETWEEN(usable, sizes[i], 1.125 * (double)sizes[i] + 128);
        set(cache, memory, 4, usable);
        memory = ebb_cache_realloc(cache, memory, 3 * usable);
        CHECK(holds(cache, memory, 4, usable));
        ebb_cache_free(cache, memory);
        CHECK_RAISES(ebb_cache_usable_size(cache, memory), EBB_ERROR_ARGUMENT, "not a live");
    }
    CHECK_EQUAL(ebb_cache_usable_size(cache, NULL), 0);
}

TEST(mode_check_guards_the_very_end_of_aligned_memory) {
    NEEDS_ADDRESSES();
    SKIP_IF(is_sanitized(), "the sanitizer's guards replace those of mode check");
    ebb_cache *cache = cache_in(EBB_MODE_CHECK);
    char *memory = ebb_cache_aligned_alloc(cache, 4096, 100);
    set(cache, memory, 0, 101);
    CHECK_RAISES(ebb_cache_free(cache, memory), EBB_ERROR_BOUNDS, "byte 100 was written");
}

static void allocate_once(void) {
    ebb_global_free(ebb_global_malloc(5 * MIB));
    CHECK_OK(ebb_cache_trim(ebb_global_cache("cpu")));
}

static void fork_with_handlers_that_allocate(void) {
    pthread_atfork(allocate_once, allocate_once, allocate_once);
    allocate_once();
    CHECK_IN_FORK(allocate_once);
}

TEST(fork_handlers_may_allocate) {
    NEEDS_FORK();
    CHECK_IN_NEW_PROCESS(fork_with_handlers_that_allocate);
}

TEST(aligned_memory_is_aligned_and_reallocates) {
    NEEDS_ADDRESSES();
    ebb_cache *cache = any_cache();
    for (size_t alignment = 1; alignment <= 4 * MIB; alignment *= 4) {
        void *memory = ebb_cache_aligned_alloc(cache, alignment, 1000);
        CHECK_EQUAL((uintptr_t)memory % alignment, 0);
        set(cache, memory, 5, 1000);
        memory = ebb_cache_realloc(cache, memory, 1000 + 2 * alignment);
        CHECK(holds(cache, memory, 5, 1000));
        ebb_cache_free(cache, memory);
    }
}

TEST(aligned_memory_stays_aligned_among_freed_memory_of_its_size) {
    NEEDS_ADDRESSES();
    ebb_cache *cache = any_cache();
    for (size_t size = 40000; size < 4 * MIB; size *= 10) {
        for (int pass = 0; pass < 3; pass++) {
            void *memory[4];
            for (int i = 0; i < 4; i++) {
                size_t alignment = (i + pass) % 2 ? 4096 : 64;
                memory[i] = ebb_cache_aligned_alloc(cache, alignment, size);
                CHECK_EQUAL((uintptr_t)memory[i] % alignment, 0);
                set(cache, memory[i], i, ebb_cache_usable_size(cache, memory[i]));
            }
            for (int i = 0; i < 4; i++) {
                CHECK(holds(cache, memory[i], i, size));
                ebb_cache_free(cache, memory[i]);
            }
        }
    }
}

TEST(alignment_must_be_a_power_of_two) {
    ebb_cache *cache = any_cache();
    CHECK_REFUSED(ebb_cache_aligned_alloc(cache, 48, 1), EBB_ERROR_ARGUMENT, "power of two");
    CHECK_EQUAL(errno, EINVAL);
}

TEST(impossible_sizes_give_null_and_change_nothing) {
    NEEDS_ADDRESSES();
    ebb_cache *cache = any_cache();
    void *a = ebb_cache_malloc(cache, 0);
    void *b = ebb_cache_calloc(cache, 0, 8);
    CHECK(a && b && a != b);
    uint64_t before = cache_held(cache);
    errno = 0;
    CHECK_REFUSED(ebb_cache_malloc(cache, SIZE_MAX), EBB_ERROR_MEMORY, "more than any memory");
    CHECK_EQUAL(errno, ENOMEM);
    CHECK_REFUSED(ebb_cache_calloc(cache, (size_t)1 << 33, (size_t)1 << 31), EBB_ERROR_MEMORY,
                  "more than any memory");
    CHECK_REFUSED(ebb_cache_malloc(NULL, 1), EBB_ERROR_ARGUMENT, "the cache is NULL");
    CHECK_EQUAL(cache_held(cache), before);
    ebb_cache_free(cache, a);
    ebb_cache_free(cache, b);
    ebb_cache_free(cache, NULL);
}

TEST(double_free_and_foreign_pointers_are_errors) {
    NEEDS_ADDRESSES();
    ebb_cache *cache = any_cache();
    ebb_cache *other = any_cache();
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        char *memory = ebb_cache_malloc(cache, sizes[i]);
        CHECK_RAISES(ebb_cache_free(other, memory), EBB_ERROR_ARGUMENT, "not from this cache");
        CHECK_RAISES(ebb_cache_free(cache, memory + 1), EBB_ERROR_ARGUMENT,
                     "not a live allocation");
        ebb_cache_free(cache, memory);
        CHECK_RAISES(ebb_cache_free(cache, memory), EBB_ERROR_ARGUMENT, "freed already");
        CHECK_REFUSED(ebb_cache_realloc(cache, memory, 1), EBB_ERROR_ARGUMENT, "freed already");
    }
    CHECK_RAISES(ebb_cache_free(cache, (void *)8), EBB_ERROR_ARGUMENT, "not from this cache");
    CHECK_EQUAL(cache_used(cache), 0);
}

TEST(damage_that_realloc_finds_goes_to_the_error_handler) {
    SKIP_IF(is_sanitized(), "the sanitizer's guards replace those of mode check");
    ebb_cache *cache = ebb_cache_create("cpu");
    CHECK_OK(ebb_cache_set_mode(cache, EBB_MODE_CHECK));
    char *memory = ebb_cache_malloc(cache, 100);
    memory[100] = 0;
    CHECK_RAISES(memory = ebb_cache_realloc(cache, memory, 200), EBB_ERROR_BOUNDS, "byte 100");
    ebb_cache_free(cache, memory);
    CHECK_EQUAL(cache_used(cache), 0);
    ebb_cache_destroy(cache);
}

TEST(destroying_a_cache_frees_no_live_memory) {
    ebb_stream *stream = ebb_stream_create(test_device);
    ebb_cache *cache = ebb_cache_create_on(stream, test_memory());
    if (!has_addresses()) {
        ebb_cache_destroy(cache);
    } else {
        void *kept = ebb_cache_malloc(cache, 1000);
        ebb_cache_free(cache, ebb_cache_malloc(cache, 16 * MIB));
        set(cache, kept, 9, 1000);
        ebb_cache_destroy(cache);
        CHECK(ebb_stream_stat(stream, EBB_STAT_HELD) <= MIB + 2 * KIB);
        kept = ebb_cache_realloc(cache, kept, 2 * MIB);
        CHECK(holds(cache, kept, 9, 1000));
        ebb_cache_free(cache, kept);
    }
    CHECK_EQUAL(ebb_stream_stat(stream, EBB_STAT_HELD), 0);
    CHECK_OK(ebb_stream_destroy(stream));
}

TEST(hooks_reach_their_cache) {
    ebb_cache *cache = ebb_global_cache(" CPU ");
    CHECK(cache && cache == ebb_global_cache(NULL));
    const ebb_allocator with = ebb_cache_allocator(cache);
    unsigned char *first = ebb_global_realloc(ebb_global_calloc(10, 10), 200);
    unsigned char *second =
        with.reallocate(with.context, with.allocate_zeroed(with.context, 10, 10), 200);
    CHECK(holds(cache, first, 0, 100) && holds(cache, second, 0, 100));
    CHECK(ebb_global_usable_size(second) >= 200 && with.usable_size(with.context, first) >= 200);
    void *aligned[] = {ebb_global_aligned_alloc(4096, 1),
                       with.allocate_aligned(with.context, 4096, 1)};
    CHECK_EQUAL(((uintptr_t)aligned[0] | (uintptr_t)aligned[1]) % 4096, 0);
    void *all[] = {first,
                   second,
                   aligned[0],
                   aligned[1],
                   ebb_global_malloc(1),
                   with.allocate(with.context, 1)};
    for (size_t i = 0; i < COUNT_OF(all); i += 2) {
        with.deallocate(with.context, all[i]);
        ebb_global_free(all[i + 1]);
    }
    CHECK_EQUAL(cache_used(cache), 0);
    CHECK_RAISES(ebb_cache_destroy(cache), EBB_ERROR_ARGUMENT, "belongs to the process");
}
