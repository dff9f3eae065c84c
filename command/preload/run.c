/* What `ebbpool run` does with large requests. The library has a private copy of the cache, so it
 * never mixes with a libebbpool that the program links. */
#include "preload/run.h"

#include "base/sparse.h"
#include "base/text.h"
#include "cache/balance.h"
#include "cache/lock.h"
#include "os/loader.h"
#include "os/patience.h"
#include "os/timer.h"
#include "preload/callers.h"
#include "preload/family.h"
#include "preload/glibc_heap.h"
#include "preload/postponed.h"
#include "preload/redirect.h"
#include "preload/user_settings.h"
#include "variables.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A thread weighs the process each time that its large requests have come to this. */
#define BALANCE_STEP (4 * EBB_MIB)

/* A realloc in place counts for at most this, since most steps are far smaller than the buffer. A
 * hit in the thread cache counts for this too, since it adds no memory. */
#define LIKELY_STEP (64 * EBB_KIB)

/* From this size on, a few dozen arrays leave the last cache (`make bench ONLY=programs`). */
#define LEAST_SHIFTED EBB_MIB
#define SHIFT (EBB_INTERNAL_CPU_ALIGNMENT / 2)

/* The C library allocates under locks of its own, and code that passes us by may free the result.
 */
const bool large_covers_c_library = false;

static atomic_size_t threshold;
static size_t limit;
static _Atomic(ebb_cache *) opened;

bool enter_cache(cache_entry *entry) {
    if (!opened || must_stay_out())
        return false;
    is_inside = true;
    *entry = (cache_entry){opened, errno};
    return true;
}

void leave_cache(cache_entry entry) {
    errno = entry.old_errno;
    is_inside = false;
}

bool cache_holds_much(void) {
    return opened && !must_stay_out() && ebb_cache_held_without_lock(opened) > EBB_ALWAYS_RETAINED;
}

static void complain(const char *consequence) {
    dprintf(STDERR_FILENO, "ebbpool: %s. %s\n", ebb_last_error(), consequence);
}

/* Requests under that size stay with glibc from now on. */
static size_t raise_threshold(size_t least) {
    threshold = ebb_larger(threshold, least);
    ebb_mixed_set_threshold(threshold);
    return threshold;
}

size_t large_start(const usual_allocator *usual) {
    size_t least;
    if (usual->file) {
        explain_once(usual, "it runs without the cache");
        return raise_threshold(SIZE_MAX);
    }
    if (read_threshold(&least) != EBB_OK || read_limit(&limit) != EBB_OK) {
        complain("This process runs without the cache");
        return raise_threshold(SIZE_MAX);
    }
    ebb_loader_keep_out();
    redirect_c_library();
    ebb_timer_spare_lone_thread();
    find_glibcs_heap();
    return raise_threshold(ebb_larger(least, read_user_settings()));
}

void large_stay_out(void) {
    raise_threshold(SIZE_MAX);
    ebb_timer_forgo();
}

static void open_cache(void) {
    ebb_cache *cache = ebb_global_cache("cpu");
    if (cache && ebb_cache_set_limit(cache, limit) == EBB_OK) {
        cache->retention.is_frugal = true;
        cache->stock.maps_slabs = true;
        if (user_wants_huge_pages() && cache->core.policy.huge_pages == EBB_HUGE_PAGES_AUTO)
            ebb_cache_set_huge_pages(cache, EBB_HUGE_PAGES_ALWAYS);
        cache->postpone_free = postpone_free;
        opened = cache;
        return;
    }
    complain("This process runs without the cache");
    raise_threshold(SIZE_MAX);
}

/* Most processes make no large request, so only the first one opens the cache. */
static void prepare(void) {
    static ebb_mutex lock = EBB_MUTEX_INIT;
    static atomic_bool is_stuck;
    if (!opened && ebb_mutex_lock_unless_stuck(&lock, &is_stuck)) {
        if (!opened && threshold != SIZE_MAX)
            open_cache();
        ebb_mutex_unlock(&lock);
    }
}

/* Neither the cache nor the rest of the process can use the other's idle memory. So whichever
 * grows, the other gives back as much. Gives whether the last call was long ago. */
static bool balance(ebb_cache *cache, bool is_urgent) {
    static ebb_balance state;
    make_way_for_cache(ebb_cache_held_without_lock(cache));
    return ebb_cache_balance(cache, &state, is_urgent);
}

static inline void count_large(size_t size) {
    static _Thread_local size_t unweighed;
    unweighed += size;
    if (unweighed < BALANCE_STEP || !opened)
        return;
    unweighed = 0;
    balance(opened, false);
}

/* For a request that the cache has failed. If it is stuck, or the system refused, glibc may have
 * room. If the limit refused, the program would say only that it is out of memory, which would
 * mislead. */
static bool may_ask_glibc(size_t size) {
    static atomic_bool has_explained;
    if (!opened || ebb_last_status() == EBB_ERROR_UNAVAILABLE)
        return true;
    if (limit != EBB_NO_LIMIT && !atomic_exchange(&has_explained, true))
        dprintf(STDERR_FILENO,
                "ebbpool: a request for %s was refused, with --limit at %s and %s in use\n",
                ebb_bytes_text(size).chars, ebb_bytes_text(limit).chars,
                ebb_bytes_text(ebb_cache_stat(opened, EBB_STAT_USED)).chars);
    return limit == EBB_NO_LIMIT;
}

/* The cache's memory starts with a cache line. A loop over many such arrays would miss the cache in
 * all of them at the same step, and then in none. So every other long one is *shifted* by half a
 * line, which still suits AVX2. Neighbours of one size are an odd number of lines apart, and in
 * mode fast each has spare lines at its end. */
static size_t shift_for(void *memory, size_t size) {
    const bool is_due = size >= LEAST_SHIFTED && (uintptr_t)memory / SHIFT % 4 == 2;
    return is_due && ebb_cache_size_without_lock(opened, memory) >= size + SHIFT ? SHIFT : 0;
}

/* The shift that the memory has if it is the cache's, and lies in its pages. */
static size_t likely_shift(const void *memory) {
    return (uintptr_t)memory % (2 * SHIFT) == SHIFT ? SHIFT : 0;
}

static size_t shift_of(const char *memory) {
    return likely_shift(memory) && ebb_cache_owns(opened, memory - SHIFT) ? SHIFT : 0;
}

/* A limit, and the modes that watch memory, are meant for all large requests. */
static bool may_leave_to_glibc(void) {
    return opened && limit == EBB_NO_LIMIT && opened->core.policy.mode == EBB_MODE_FAST;
}

/* To make way for the cache's growth, glibc would give back pages that the request can use as they
 * are. Gives those, or NULL. */
static void *instead_of_growth(size_t alignment, size_t size) {
    return may_leave_to_glibc()
               ? reuse_glibcs_pages(alignment, size, ebb_cache_held_without_lock(opened))
               : NULL;
}

__attribute__((noinline)) static void *malloc_after_miss(size_t size) {
    prepare();
    char *memory = instead_of_growth(1, size);
    if (memory)
        return memory;
    memory = opened ? ebb_cache_malloc(opened, size) : NULL;
    if (!memory)
        return may_ask_glibc(size) ? next.malloc(size) : NULL;
    count_large(size);
    return memory + shift_for(memory, size);
}

void *large_malloc(size_t size) {
    char *memory = ebb_cache_malloc_without_lock(opened, size);
    if (!memory)
        return malloc_after_miss(size);
    count_large(LIKELY_STEP);
    return memory + shift_for(memory, size);
}

void *large_calloc(size_t size) {
    prepare();
    char *memory = instead_of_growth(1, size);
    if (memory)
        return ebb_sparse_clear(memory, size, true);
    memory = opened ? ebb_mixed_calloc(1, size) : NULL;
    if (!memory)
        return may_ask_glibc(size) ? next.calloc(1, size) : NULL;
    count_large(size);
    const size_t shift = shift_for(memory, size);
    memset(memory + size, 0, shift);
    return memory + shift;
}

void *large_aligned_alloc(size_t alignment, size_t size) {
    prepare();
    void *memory = instead_of_growth(alignment, size);
    if (memory)
        return memory;
    memory = opened ? ebb_mixed_aligned_alloc(alignment, size) : NULL;
    if (!memory)
        return may_ask_glibc(size) ? next.memalign(alignment, size) : NULL;
    count_large(size);
    return memory;
}

/* Memory keeps its shift for as long as it is the cache's. */
static void *resize(char *memory, size_t size) {
    const size_t shift = shift_of(memory);
    if (shift == 0 || size > PTRDIFF_MAX)
        return ebb_mixed_realloc(shift ? memory - shift : memory, size);
    char *moved = ebb_mixed_realloc(memory - shift, size + shift);
    if (!moved)
        return NULL;
    return ebb_cache_owns(opened, moved) ? moved + shift : memmove(moved, moved + shift, size);
}

static void *resize_with_glibc(void *memory, size_t size) {
    if (!may_be_large(memory))
        return next.realloc(memory, size);
    void *moved = next.malloc(size);
    if (moved) {
        memcpy(moved, memory, ebb_smaller(size, large_size_without_lock(memory)));
        large_free(memory);
    }
    return moved;
}

/* For glibc's memory. To copy a very large buffer into the cache would hold both sizes. A modest
 * one that leaps over the threshold may leap back, and would be copied both ways. */
static bool is_better_left(size_t old_size, size_t size) {
    return ebb_smaller(old_size, size) >= LEAST_LEFT_TO_GLIBC ||
           (old_size > 0 && size < EBB_LEAST_MAPPED_ALONE && size > old_size + old_size / 2);
}

bool large_takes_over(void *memory, size_t size) {
    return !may_leave_to_glibc() || !is_better_left(next.malloc_usable_size(memory), size);
}

void *large_realloc(void *memory, size_t size) {
    const bool is_first = !opened; /* large_takes_over could not yet read the cache's settings. */
    prepare();
    if (size == 0) { /* As glibc does. */
        large_free(memory);
        return NULL;
    }
    if (is_first && !large_takes_over(memory, size))
        return next.realloc(memory, size);
    void *moved = opened ? resize(memory, size) : NULL;
    if (!moved)
        return may_ask_glibc(size) ? resize_with_glibc(memory, size) : NULL;
    count_large(moved == memory ? ebb_smaller(size, LIKELY_STEP) : size);
    return moved;
}

bool large_suits(void *memory, size_t size) {
    const size_t shift = likely_shift(memory);
    return size - 1 < PTRDIFF_MAX &&
           ebb_cache_suits_without_lock(opened, (char *)memory - shift, size + shift);
}

bool may_be_large(void *memory) {
    return large_size_without_lock(memory) > 0;
}

size_t large_size_without_lock(void *memory) {
    const size_t shifted =
        likely_shift(memory) ? ebb_cache_size_without_lock(opened, (char *)memory - SHIFT) : 0;
    return shifted > SHIFT ? shifted - SHIFT : ebb_cache_size_without_lock(opened, memory);
}

bool large_free_quickly(void *memory) {
    return ebb_cache_free_without_lock(opened, (char *)memory - likely_shift(memory));
}

void large_free(void *memory) {
    ebb_cache_free(opened, (char *)memory - shift_of(memory));
}

void large_trim(size_t pad) {
    if (opened && ebb_cache_trim_down_to(opened, pad) != EBB_OK)
        ebb_raise();
}

size_t large_note_mallopt(int parameter, int value) {
    if (threshold == SIZE_MAX)
        return SIZE_MAX;
    const size_t least = note_mallopt(parameter, value);
    if (least == SIZE_MAX && opened)
        ebb_cache_set_idle_bytes(opened, 0);
    return least > 0 ? raise_threshold(least) : 0;
}

bool large_note_small_ones(void) {
    ebb_cache *cache = opened;
    if (threshold == SIZE_MAX)
        return false;
    const bool has_heap_grown = tend_glibc(cache ? cache->retention.largest_modest_free : 0);
    return cache && balance(cache, has_heap_grown);
}

/* The report at exit prints under the cache's lock, and stdio may allocate a buffer. */
bool large_is_busy(void) {
    return ebb_thread_holds_a_cache_lock();
}

bool large_is_stuck(void) {
    return opened && opened->is_stuck;
}
