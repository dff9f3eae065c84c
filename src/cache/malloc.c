/* The malloc family. Each call tries its thread cache, and takes the lock only on a miss. */
#include "array/fill.h"
#include "array/move.h"
#include "base/error.h"
#include "base/sparse.h"
#include "cache/allocation.h"
#include "cache/lock.h"
#include "cache/thread_cache.h"

#include <errno.h>

/* The most that an element type can carry. */
#define MAX_ALIGNMENT ((size_t)1 << 39)

static void *refuse(const ebb_cache *cache, const char *verb, size_t size) {
    ebb_text text = {""};
    ebb_text_append(&text, "%s %s in", verb, ebb_bytes_text(size).chars);
    ebb_cache_conclude(ebb_last_status(), text.chars, cache);
    errno = ebb_last_status() == EBB_ERROR_ARGUMENT ? EINVAL : ENOMEM;
    return NULL;
}

static ebb_status check_stream(const ebb_cache *cache, const ebb_stream *stream) {
    if (!cache)
        return ebb_fail_null("the cache");
    EBB_TRY(ebb_stream_check(stream));
    if (stream->device != cache->device)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the stream is on %s. Use a cache on that device",
                        stream->device->name);
    return EBB_OK;
}

static ebb_status check_size(size_t size) {
    return size < EBB_INTERNAL_MAX_BYTES
               ? EBB_OK
               : ebb_fail(EBB_ERROR_MEMORY, "that is more than any memory can hold");
}

/* An allocation keeps a reference to its stream, unless it is in the home arena, whose stream the
 * cache keeps. This gives the stream to retain or release, or NULL. It needs no lock, since a taken
 * piece does not change its arena. */
static ebb_stream *stream_kept_by(const ebb_cache *cache, const ebb_piece *piece) {
    return ebb_arena_of_piece(piece) == ebb_home_arena(cache) ? NULL : ebb_stream_of_piece(piece);
}

static void *address_of(const ebb_allocation *allocation) {
    return ebb_block_address(&allocation->block, allocation->offset);
}

static ebb_status allocate(ebb_cache *cache, ebb_allocation *allocation) {
    if (!cache)
        return ebb_fail_null("the cache");
    EBB_TRY(ebb_device_check_addresses(cache->device));
    EBB_TRY(check_size(allocation->bytes));
    allocation->bytes = ebb_larger(allocation->bytes, 1);
    allocation->site = "ebb_cache_malloc";
    EBB_TRY(ebb_allocation_make(cache, allocation));
    if (allocation->stream && stream_kept_by(cache, allocation->piece))
        ebb_stream_retain(allocation->stream);
    if (!allocation->block.stream->may_capture)
        return EBB_OK;
    ebb_status status =
        ebb_graph_hold_for_program(&allocation->block, allocation->offset, allocation->bytes);
    if (status != EBB_OK)
        ebb_cache_free(cache, address_of(allocation));
    return status;
}

__attribute__((noinline)) static void *malloc_slowly(ebb_cache *cache, ebb_stream *stream,
                                                     size_t alignment, size_t size) {
    ebb_allocation allocation = {.stream = stream, .bytes = size, .alignment = alignment};
    if (allocate(cache, &allocation) != EBB_OK)
        return refuse(cache, "allocate", size);
    ebb_allocation_lend(&allocation);
    return address_of(&allocation);
}

void *ebb_cache_malloc(ebb_cache *cache, size_t size) {
    void *memory = ebb_thread_cache_malloc(cache, size, 1);
    return memory ? memory : malloc_slowly(cache, NULL, 1, size);
}

void *ebb_cache_malloc_on(ebb_cache *cache, ebb_stream *stream, size_t size) {
    if (check_stream(cache, stream) != EBB_OK)
        return refuse(cache, "allocate", size);
    return malloc_slowly(cache, stream, 1, size);
}

void *ebb_cache_aligned_alloc(ebb_cache *cache, size_t alignment, size_t size) {
    if (alignment == 0 || (alignment & (alignment - 1)) || alignment > MAX_ALIGNMENT) {
        ebb_set_error(EBB_ERROR_ARGUMENT,
                      "the alignment is %zu, and must be a power of two up to %s", alignment,
                      ebb_bytes_text(MAX_ALIGNMENT).chars);
        return refuse(cache, "allocate", size);
    }
    if (alignment <= EBB_INTERNAL_CPU_ALIGNMENT)
        return ebb_cache_malloc(cache, size);
    void *memory = ebb_is_cut_to_alignment(size, alignment)
                       ? ebb_thread_cache_malloc(cache, size, alignment)
                       : NULL;
    return memory ? memory : malloc_slowly(cache, NULL, alignment, size);
}

static ebb_status find_live(ebb_cache *cache, const void *memory, ebb_piece **piece) {
    *piece = ebb_table_find(&cache->table, memory, SIZE_MAX);
    if (*piece && !(*piece)->is_parked)
        return EBB_OK;
    return ebb_fail(EBB_ERROR_ARGUMENT, "%p is not a live allocation. It was freed already%s",
                    memory,
                    *piece ? ""
                           : ", is not from this cache, or is not an allocation's start. Free each "
                             "once, where it was allocated");
}

/* Gives a live allocation's piece without the lock, or else NULL. */
static ebb_piece *find_quickly(ebb_cache *cache, const void *memory) {
    ebb_piece *piece =
        cache ? ebb_table_find(&cache->table, memory, EBB_UNLOCKED_TABLE_STEPS) : NULL;
    return piece && !piece->is_parked ? piece : NULL;
}

bool ebb_cache_owns(const ebb_cache *cache, const void *memory) {
    return cache && memory && ebb_table_has(&cache->table, memory);
}

size_t ebb_cache_usable_size(const ebb_cache *cache, const void *memory) {
    if (!memory)
        return 0;
    ebb_cache *locked = (ebb_cache *)cache;
    ebb_piece *piece = find_quickly(locked, memory);
    if (piece && ebb_cache_is_on_host(cache))
        return ebb_piece_usable_size(piece);
    size_t size = 0;
    ebb_status status = ebb_cache_lock(locked);
    if (status == EBB_OK) {
        status = find_live(locked, memory, &piece);
        size = status == EBB_OK ? ebb_piece_usable_size(piece) : 0;
        ebb_cache_unlock(locked);
    }
    if (ebb_cache_conclude(status, "measure memory in", cache) != EBB_OK)
        ebb_raise();
    return size;
}

/* `last_user` is another stream whose queued work may still use the memory, or NULL. */
static ebb_status free_after(ebb_cache *cache, ebb_stream *last_user, void *memory) {
    static const ebb_ending ending = {"ebb_cache_free", {""}, "Free it after its last use"};
    if (!memory || ebb_cache_is_inherited(cache))
        return EBB_OK;
    EBB_TRY(ebb_cache_lock(cache));
    ebb_piece *piece;
    ebb_stream *kept = NULL;
    ebb_status status = find_live(cache, memory, &piece);
    if (status == EBB_OK && last_user)
        status = ebb_stream_follow(ebb_stream_of_piece(piece), last_user);
    /* If this fails, the device is lost or the host is full, and a free must still succeed. */
    if (status == EBB_OK && ebb_stream_of_piece(piece)->may_capture)
        ebb_graph_hold_for_program(&piece->segment->block, piece->offset, piece->size);
    if (status == EBB_OK) {
        kept = stream_kept_by(cache, piece);
        status = ebb_allocation_free(cache, piece, &ending);
    }
    ebb_cache_unlock(cache);
    if (kept)
        ebb_stream_release(kept);
    return status;
}

__attribute__((noinline)) static void free_slowly(ebb_cache *cache, void *memory) {
    const ebb_status status = free_after(cache, NULL, memory);
    if (status == EBB_ERROR_UNAVAILABLE && cache && cache->postpone_free)
        cache->postpone_free(memory);
    else if (ebb_cache_conclude(status, "free memory in", cache) != EBB_OK)
        ebb_raise();
}

void ebb_cache_free(ebb_cache *cache, void *memory) {
    if (!ebb_thread_cache_free(cache, memory))
        free_slowly(cache, memory);
}

ebb_status ebb_cache_free_on(ebb_cache *cache, ebb_stream *stream, void *memory) {
    ebb_status status = check_stream(cache, stream);
    return ebb_cache_conclude(status == EBB_OK ? free_after(cache, stream, memory) : status,
                              "free memory in", cache);
}

/* Gives the new memory if `status`, that of the fill or copy into it, is EBB_OK. Else frees it. */
static void *keep_if(ebb_status status, ebb_cache *cache, const ebb_allocation *allocation,
                     const char *verb) {
    if (status == EBB_OK)
        return address_of(allocation);
    ebb_saved_error cause = ebb_save_error();
    ebb_cache_free(cache, address_of(allocation));
    ebb_pass_on_error(&cause);
    return refuse(cache, verb, allocation->bytes);
}

void *ebb_cache_calloc(ebb_cache *cache, size_t count, size_t size) {
    if (__builtin_mul_overflow(count, size, &size))
        size = SIZE_MAX;
    void *memory = ebb_thread_cache_malloc(cache, size, 1);
    if (memory)
        return ebb_sparse_clear(memory, size, true);
    ebb_allocation allocation = {.bytes = size, .alignment = 1};
    if (allocate(cache, &allocation) != EBB_OK)
        return refuse(cache, "allocate", size);
    /* Fresh pages are left untouched, so that those of a sparse array never become resident. */
    if (ebb_stream_is_host(allocation.block.stream)) {
        ebb_sparse_clear(address_of(&allocation), allocation.dirty_bytes,
                         allocation.block.span > 0);
        ebb_allocation_lend(&allocation);
        return address_of(&allocation);
    }
    ebb_array stale = ebb_bytes_in(&allocation.block, allocation.offset, allocation.dirty_bytes);
    return keep_if(ebb_array_fill_number(&stale, 0), cache, &allocation, "allocate");
}

/* Most small steps stay within the piece, and do not need the cache's lock. */
static bool resize_within_piece(ebb_cache *cache, const void *memory, size_t size) {
    ebb_piece *piece = size - 1 < EBB_INTERNAL_MAX_BYTES ? find_quickly(cache, memory) : NULL;
    if (piece && ebb_piece_suits(piece, size))
        return true;
    if (!piece || !piece->is_growing)
        return false;
    /* Whoever cuts the spare room off holds the lock of every thread cache. */
    ebb_thread_cache *own = ebb_own_thread_cache(cache);
    if (!own || !ebb_thread_cache_try_lock(own))
        return false;
    bool fits = size >= piece->bytes && size <= piece->size;
    if (fits) /* Rounded, so that the next steps find that the piece suits. */
        piece->bytes = ebb_smaller(ebb_rounded_size(size), piece->size);
    ebb_thread_cache_unlock(own);
    return fits;
}

typedef struct {
    void *resized; /* If this is NULL, the memory must be copied, by the other two. */
    ebb_allocation plan;
    ebb_block old; /* Covers the bytes to be copied. */
} reallocation;

static ebb_status resize_or_plan(ebb_cache *cache, void *memory, size_t size, bool is_last_try,
                                 reallocation *job) {
    job->resized = NULL;
    EBB_TRY(check_size(size));
    EBB_TRY(ebb_cache_lock(cache));
    ebb_piece *piece;
    ebb_status status = find_live(cache, memory, &piece);
    if (status == EBB_OK) {
        job->plan = ebb_allocation_plan_move(cache, piece, ebb_larger(size, 1));
        job->resized = ebb_allocation_resize(cache, piece, &job->plan, is_last_try);
    }
    if (status == EBB_OK && !job->resized) {
        job->old = ebb_block_empty(ebb_stream_of_piece(piece), cache->memory);
        job->old.handle = memory;
        job->old.host = job->old.host ? memory : NULL;
        job->old.size = ebb_smaller(ebb_piece_usable_size(piece), size);
    }
    ebb_cache_unlock(cache);
    return status;
}

/* For when there was no room for a copy. There may still be room for the growth alone. */
static void *resize_in_shortage(ebb_cache *cache, void *memory, size_t size) {
    ebb_saved_error shortage = ebb_save_error();
    reallocation job = {0};
    if (ebb_cache_grows_in_place(cache))
        resize_or_plan(cache, memory, size, true, &job);
    if (job.resized)
        return job.resized;
    ebb_pass_on_error(&shortage);
    return refuse(cache, "reallocate to", size);
}

static ebb_status copy_contents(ebb_allocation *allocation, ebb_block *old) {
    if (allocation->block.span && old->size >= EBB_LEAST_MOVED) {
        ebb_sparse_transfer(address_of(allocation), old->host, old->size);
        return EBB_OK;
    }
    ebb_array to = ebb_bytes_in(&allocation->block, allocation->offset, old->size);
    ebb_array from = ebb_bytes_in(old, 0, old->size);
    return ebb_move(&to, &from);
}

__attribute__((noinline)) static void *realloc_slowly(ebb_cache *cache, void *memory, size_t size) {
    reallocation job;
    if (resize_or_plan(cache, memory, size, false, &job) != EBB_OK)
        return refuse(cache, "reallocate to", size);
    if (job.resized)
        return job.resized;
    if (allocate(cache, &job.plan) != EBB_OK)
        return resize_in_shortage(cache, memory, size);
    void *moved = keep_if(copy_contents(&job.plan, &job.old), cache, &job.plan, "reallocate to");
    if (moved)
        ebb_cache_free(cache, memory);
    return moved;
}

void *ebb_cache_realloc(ebb_cache *cache, void *memory, size_t size) {
    if (!memory)
        return ebb_cache_malloc(cache, size);
    return resize_within_piece(cache, memory, size) ? memory : realloc_slowly(cache, memory, size);
}
