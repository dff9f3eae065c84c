/* The malloc family for hooks that see every size: large requests go to the CPU's global cache, and
 * small ones to the C library. */
#include "cache/registry.h"
#include "os/heap.h"
#include "os/sizes.h"

#include <stdlib.h>
#include <string.h>

static atomic_size_t threshold = EBB_MIXED_THRESHOLD;

void ebb_mixed_set_threshold(size_t bytes) {
    threshold = bytes;
}

/* A program that has made no large request has no cache, and asking this makes none. */
static bool is_cached(const void *memory) {
    return ebb_cache_owns(ebb_registry_host_global, memory);
}

void *ebb_mixed_malloc(size_t size) {
    return size < threshold ? malloc(size) : ebb_global_malloc(size);
}

void *ebb_mixed_calloc(size_t count, size_t size) {
    return count * size < threshold ? calloc(count, size) /* Which refuses an overflow too. */
                                    : ebb_global_calloc(count, size);
}

void *ebb_mixed_aligned_alloc(size_t alignment, size_t size) {
    if (size >= threshold || __builtin_popcountll(alignment) != 1 ||
        alignment > EBB_MOST_ALIGNMENT_FOR_FREE)
        return ebb_global_aligned_alloc(alignment, size);
    return ebb_aligned_malloc_for_free(alignment, size);
}

void ebb_mixed_free(void *memory) {
    if (is_cached(memory))
        ebb_global_free(memory);
    else
        free(memory);
}

size_t ebb_mixed_usable_size(const void *memory) {
    return is_cached(memory) ? ebb_global_usable_size(memory) : ebb_os_usable_size(memory);
}

/* A size of 0 counts as 1, so that NULL always means a failure, as with the cache's realloc. */
void *ebb_mixed_realloc(void *memory, size_t size) {
    size = ebb_larger(size, 1);
    const bool was_large = is_cached(memory);
    /* A buffer whose size swings about the threshold is not copied at each step. */
    const bool is_large = was_large ? size > threshold / 2 : size >= threshold;
    if (is_large == was_large)
        return is_large ? ebb_global_realloc(memory, size) : realloc(memory, size);
    void *moved = ebb_mixed_malloc(size);
    if (moved && memory) {
        memcpy(moved, memory, ebb_smaller(size, ebb_mixed_usable_size(memory)));
        ebb_mixed_free(memory);
    }
    return moved;
}
