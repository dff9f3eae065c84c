/* The malloc family in the shapes that other libraries' allocator hooks take. */
#include "cache/registry.h"

static void *allocate(void *cache, size_t size) {
    return ebb_cache_malloc(cache, size);
}

static void *allocate_zeroed(void *cache, size_t count, size_t size) {
    return ebb_cache_calloc(cache, count, size);
}

static void *reallocate(void *cache, void *memory, size_t size) {
    return ebb_cache_realloc(cache, memory, size);
}

static void *allocate_aligned(void *cache, size_t alignment, size_t size) {
    return ebb_cache_aligned_alloc(cache, alignment, size);
}

static void deallocate(void *cache, void *memory) {
    ebb_cache_free(cache, memory);
}

static size_t usable_size(void *cache, const void *memory) {
    return ebb_cache_usable_size(cache, memory);
}

ebb_allocator ebb_cache_allocator(ebb_cache *cache) {
    return (ebb_allocator){cache,      allocate,   allocate_zeroed, reallocate, allocate_aligned,
                           deallocate, usable_size};
}

/* Callers of these hooks know nothing of ebb_last_error, and many never test for NULL. So the
 * reason why there is no cache, which is most likely a mistyped variable, goes to stderr, once. */
__attribute__((noinline, cold)) static ebb_cache *find_host_cache(void) {
    static atomic_bool has_complained;
    ebb_cache *cache = ebb_global_cache("cpu");
    if (!cache && !atomic_exchange(&has_complained, true))
        fprintf(stderr, "ebbpool: %s\n", ebb_last_error());
    return cache;
}

static ebb_cache *host_cache(void) {
    ebb_cache *cache = ebb_registry_host_global;
    return cache ? cache : find_host_cache();
}

void *ebb_global_malloc(size_t size) {
    return ebb_cache_malloc(host_cache(), size);
}

void *ebb_global_calloc(size_t count, size_t size) {
    return ebb_cache_calloc(host_cache(), count, size);
}

void *ebb_global_realloc(void *memory, size_t size) {
    return ebb_cache_realloc(host_cache(), memory, size);
}

void *ebb_global_aligned_alloc(size_t alignment, size_t size) {
    return ebb_cache_aligned_alloc(host_cache(), alignment, size);
}

void ebb_global_free(void *memory) {
    ebb_cache_free(host_cache(), memory);
}

size_t ebb_global_usable_size(const void *memory) {
    return ebb_cache_usable_size(host_cache(), memory);
}
