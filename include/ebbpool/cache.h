/* Caches: reuse for code that frees in any order, or was not written for scopes.
 *
 *     for (int step = 0; step < steps; step++) {
 *         EBB_CACHED(cache);
 *         train(model);          // its ebb_array_create calls now reuse memory
 *     }                          // and what it left alive is recycled here
 *
 * Any thread may use a cache at any time, and so may a forked child if the cache is the CPU's. On a
 * device, memory is reused in stream order, so a warm cache never waits. */
#ifndef EBBPOOL_CACHE_H
#define EBBPOOL_CACHE_H

#include <ebbpool/array.h>
#include <ebbpool/internal/counter.h>

typedef struct ebb_cache ebb_cache;

/** The process's cache on a device, made on first use and never destroyed. NULL on failure. */
EBB_INTERNAL_API ebb_cache *ebb_global_cache(const char *device);

/** A cache with a stream of its own, or on a given one. NULL on failure. */
EBB_INTERNAL_API ebb_cache *ebb_cache_create(const char *device);
EBB_INTERNAL_API ebb_cache *ebb_cache_create_on(ebb_stream *stream, ebb_memory memory);

/** Gives up a created cache, which keeps nothing idle from now on. It works on for as long as any
 *  of its memory is live, and then ends. NULL is ignored. */
EBB_INTERNAL_API void ebb_cache_destroy(ebb_cache *cache);

EBB_INTERNAL_API ebb_stream *ebb_cache_stream(const ebb_cache *cache);

/** An uninitialised array from the cache, on this thread's stream, that lives until
 *  ebb_array_destroy. It belongs to no cached block. The null array on failure. */
EBB_INTERNAL_API ebb_array ebb_cache_create_array(ebb_cache *cache, ebb_dtype dtype, int rank,
                                                  const int64_t *dims);

/* Cached blocks. */

/** A declaration. Until its block is left, the arrays that this thread creates on the cache's
 *  device and kind of memory come from the cache. Those that still live then are destroyed. Blocks
 *  nest, and an array belongs to the innermost one that can serve it. */
#define EBB_CACHED(cache) EBB_INTERNAL_CACHED(EBB_INTERNAL_COUNTER) = ebb_begin_cached(cache)

/** The same, for arrays that must outlive the cached blocks around it. */
#define EBB_UNCACHED() EBB_INTERNAL_CACHED(EBB_INTERNAL_COUNTER) = ebb_begin_uncached()

/** A plain value, for its own thread. All zeros is the null block, which needs no end. */
typedef struct ebb_cached_block {
    uint64_t internal_number;
} ebb_cached_block;

/** The same two by hand. Ending a block also ends any inside it that are still open. */
EBB_INTERNAL_API ebb_cached_block ebb_begin_cached(ebb_cache *cache);
EBB_INTERNAL_API ebb_cached_block ebb_begin_uncached(void);
EBB_INTERNAL_API void ebb_end_cached(ebb_cached_block block);

/* The malloc family, wherever memory has an address. Memory is aligned as a pool's is, and belongs
 * to no cached block. A size of 0 gives a pointer that must be freed. A failure gives NULL, sets
 * errno, and leaves what was allocated as it was. On a device, calloc's fill and realloc's copy are
 * queued on the memory's stream. */

EBB_INTERNAL_API void *ebb_cache_malloc(ebb_cache *cache, size_t size);
EBB_INTERNAL_API void *ebb_cache_calloc(ebb_cache *cache, size_t count, size_t size);
EBB_INTERNAL_API void *ebb_cache_realloc(ebb_cache *cache, void *memory, size_t size);

/** The alignment is a power of two. The size need not be a multiple of it. */
EBB_INTERNAL_API void *ebb_cache_aligned_alloc(ebb_cache *cache, size_t alignment, size_t size);

/** Work that is queued on the memory's stream may still use it. A pointer that is not a live
 *  allocation of this cache goes to the error handler. NULL is ignored. */
EBB_INTERNAL_API void ebb_cache_free(ebb_cache *cache, void *memory);

/** At least the size that was asked for. 0 for NULL. Any other pointer that is not a live
 *  allocation goes to the error handler. */
EBB_INTERNAL_API size_t ebb_cache_usable_size(const ebb_cache *cache, const void *memory);

/** Whether that is the start of a live allocation of this cache, and so the cache's to free. Takes
 *  no lock, and reads nothing at the pointer, which may be any. For memory that was freed to the
 *  cache, it may say either. */
EBB_INTERNAL_API bool ebb_cache_owns(const ebb_cache *cache, const void *memory);

/** Memory for another stream of the cache's device. That stream lasts until the memory is freed. */
EBB_INTERNAL_API void *ebb_cache_malloc_on(ebb_cache *cache, ebb_stream *stream, size_t size);

/** Frees memory that work on that stream may still use too. The host does not wait. */
EBB_INTERNAL_API ebb_status ebb_cache_free_on(ebb_cache *cache, ebb_stream *stream, void *memory);

/** The family, for the allocator hooks of libraries that pass a context. */
typedef struct ebb_allocator {
    void *context;
    void *(*allocate)(void *context, size_t size);
    void *(*allocate_zeroed)(void *context, size_t count, size_t size);
    void *(*reallocate)(void *context, void *memory, size_t size);
    void *(*allocate_aligned)(void *context, size_t alignment, size_t size);
    void (*deallocate)(void *context, void *memory);
    size_t (*usable_size)(void *context, const void *memory);
} ebb_allocator;

EBB_INTERNAL_API ebb_allocator ebb_cache_allocator(ebb_cache *cache);

/** The family on the CPU's global cache, for hooks that take the C library's signatures. If that
 *  cache cannot be made, as with a mistyped EBB_MODE, the first call says why on stderr. */
EBB_INTERNAL_API void *ebb_global_malloc(size_t size);
EBB_INTERNAL_API void *ebb_global_calloc(size_t count, size_t size);
EBB_INTERNAL_API void *ebb_global_realloc(void *memory, size_t size);
EBB_INTERNAL_API void *ebb_global_aligned_alloc(size_t alignment, size_t size);
EBB_INTERNAL_API void ebb_global_free(void *memory);
EBB_INTERNAL_API size_t ebb_global_usable_size(const void *memory);

/** The same for requests of the threshold or more. Smaller ones go to the C library, which is
 * faster for them, and aligns them as it does. Memory from the C library or from the global cache
 * may be passed to any of these. A realloc leaves the cache only at half the threshold. */
EBB_INTERNAL_API void *ebb_mixed_malloc(size_t size);
EBB_INTERNAL_API void *ebb_mixed_calloc(size_t count, size_t size);
EBB_INTERNAL_API void *ebb_mixed_realloc(void *memory, size_t size);
EBB_INTERNAL_API void *ebb_mixed_aligned_alloc(size_t alignment, size_t size);
EBB_INTERNAL_API void ebb_mixed_free(void *memory);
EBB_INTERNAL_API size_t ebb_mixed_usable_size(const void *memory);

/** The threshold is this many bytes, until it is set. It may be set at any time. */
#define EBB_MIXED_THRESHOLD 32768
EBB_INTERNAL_API void ebb_mixed_set_threshold(size_t bytes);

/* These do what their namesakes in <ebbpool/pool.h> do. */

EBB_INTERNAL_API ebb_status ebb_cache_trim(ebb_cache *cache);
EBB_INTERNAL_API ebb_status ebb_cache_set_limit(ebb_cache *cache, size_t bytes);
EBB_INTERNAL_API ebb_status ebb_cache_set_huge_pages(ebb_cache *cache, ebb_huge_pages choice);

/** Memory unused for this long is given back, even if no call comes. */
EBB_INTERNAL_API ebb_status ebb_cache_set_idle_seconds(ebb_cache *cache, double seconds);

/** Idle memory beyond the cap is given back now, and at each later free. Each thread may keep up to
 *  a sixteenth more, of its small frees. */
EBB_INTERNAL_API ebb_status ebb_cache_set_idle_bytes(ebb_cache *cache, size_t bytes);

/** Setting the mode fails while any of the cache's memory is in use. */
EBB_INTERNAL_API ebb_status ebb_cache_set_mode(ebb_cache *cache, ebb_mode mode);
EBB_INTERNAL_API ebb_mode ebb_cache_mode(const ebb_cache *cache);

/** Waits, launches and copies are those of the cache's own stream. */
EBB_INTERNAL_API uint64_t ebb_cache_stat(const ebb_cache *cache, ebb_stat stat);
EBB_INTERNAL_API ebb_status ebb_cache_report(const ebb_cache *cache, ebb_format format, FILE *file);

/* Internals. */

EBB_INTERNAL_API ebb_cached_block ebb_internal_begin_cached(ebb_cache *cache, const char *site);

EBB_INTERNAL_INLINE void ebb_internal_leave_cached(const ebb_cached_block *block) {
    ebb_end_cached(*block);
}

#define ebb_begin_cached(cache) ebb_internal_begin_cached(cache, EBB_INTERNAL_SITE)
#define EBB_INTERNAL_CACHED(number) EBB_INTERNAL_CACHED_GUARD(number)
#define EBB_INTERNAL_CACHED_GUARD(number)               \
    EBB_INTERNAL_BAR_JUMPS(cached_##number)             \
    const ebb_cached_block ebb_internal_cached_##number \
        __attribute__((cleanup(ebb_internal_leave_cached), unused))

#endif
