#include "preload/glibc_heap.h"

#include "os/pages.h"
#include "os/system.h"
#include "preload/arenas.h"
#include "preload/family.h"
#include "preload/user_settings.h"

#include <malloc.h>
#include <stdatomic.h>
#include <unistd.h>

/* glibc learns nothing from a free of under EBB_LEAST_MAPPED_ALONE, or of 32 MiB with its header.
 */
#define MOST_TAUGHT (32 * EBB_MIB - 128 * EBB_KIB)

#define HEAP_STEP (4 * EBB_MIB)
#define CALLS_OF_A_BUSY_THREAD 32

/* glibc is trimmed each time that the cache has grown by 4 MiB + held / 16, but for at most a
 * twentieth of the time (`make bench ONLY=awkward-programs`). */
#define LEAST_TRIM_STEP (4 * EBB_MIB)
#define TRIM_STEP_DIVISOR 16
#define TIME_APART_PER_TIME_TAKEN 20

/* Threads that race for these only teach glibc twice, or a little late. */
static atomic_size_t taught;        /* The trim threshold is twice this. */
static atomic_bool has_set_by_hand; /* Then glibc learns no more. */
static atomic_bool has_trimmed_much;

/* For a glibc that the user has tuned: the cache has grown since glibc last had to map a request.
 */
static atomic_bool heap_may_have_room;

static uintptr_t heap_start;

void find_glibcs_heap(void) {
    heap_start = (uintptr_t)sbrk(0);
}

static void set_by_hand(size_t size) {
    has_set_by_hand = true;
    taught = size;
    set_glibcs_trim_threshold(2 * size);
}

/* A real free leaves glibc's own rule at work, for the C library's large requests. */
static void teach(size_t size) {
    size = ebb_smaller(size, MOST_TAUGHT);
    if (size <= taught || size < EBB_LEAST_MAPPED_ALONE)
        return;
    if (has_set_by_hand) {
        set_by_hand(size);
        return;
    }
    taught = size;
    next.free(next.malloc(size));
}

/* The bytes that the main heap has given back, and then needed again. For a lone thread. */
static size_t regrowth(uintptr_t end) {
    static uintptr_t top;
    static uintptr_t bottom;
    const size_t bytes = ebb_beyond(ebb_smaller(end, top), bottom);
    bottom = end >= top ? end : ebb_smaller(bottom, end);
    top = ebb_larger(top, end);
    return bytes;
}

static atomic_uint busy_threads;

/* Whether this thread has made enough small requests for its heap to matter. */
static bool is_busy(void) {
    static _Thread_local unsigned calls;
    if (calls < CALLS_OF_A_BUSY_THREAD && ++calls == CALLS_OF_A_BUSY_THREAD)
        busy_threads++;
    return calls == CALLS_OF_A_BUSY_THREAD;
}

/* A loop over small allocations gets its memory kept too. But the threshold holds for each thread's
 * heap, so with more threads it goes back to what glibc would have chosen. */
static void set_trim_threshold(size_t largest_freed, uintptr_t end) {
    const size_t own_choice = ebb_larger(largest_freed, EBB_LEAST_MAPPED_ALONE / 2);
    const size_t missed = is_busy() && busy_threads == 1 ? regrowth(end) : 0;
    if (busy_threads > 1 && taught > own_choice)
        set_by_hand(own_choice);
    else
        teach(ebb_larger(own_choice, missed > taught ? 2 * missed : 0));
}

bool tend_glibc(size_t largest_freed) {
    static _Atomic uintptr_t known_end;
    const uintptr_t end = (uintptr_t)sbrk(0);
    if (!user_has_tuned_glibc())
        set_trim_threshold(largest_freed, end);
    const uintptr_t known = known_end;
    if (end - known < HEAP_STEP)
        return false;
    known_end = end;
    return end > known;
}

/* glibc notes that in the word before the memory. */
static bool has_own_mapping(const void *memory) {
    const size_t is_mapped = 2;
    return (((const size_t *)memory)[-1] & is_mapped) != 0;
}

/* A setting fixes the size from which glibc maps, so the mapping teaches it nothing. */
static void *from_tuned_heap(size_t alignment, size_t size) {
    void *memory = next.memalign(alignment, size);
    heap_may_have_room = memory && !has_own_mapping(memory);
    if (heap_may_have_room)
        return memory;
    next.free(memory);
    return NULL;
}

static void *from_resident_pages(size_t alignment, size_t size) {
    const size_t page = ebb_os_page_size();
    char *memory = next.memalign(alignment, size);
    if (!memory)
        return NULL;
    if (ebb_pages_resident((char *)ebb_round_down((uintptr_t)memory + size / 2, page), page) > 0)
        return memory;
    void *shrunk = next.realloc(memory, 1); /* Freeing it whole would raise the trim threshold. */
    next.free(shrunk ? shrunk : memory);
    return NULL;
}

static bool heap_is_as_large_as(size_t size) {
    return size >= LEAST_LEFT_TO_GLIBC && (uintptr_t)sbrk(0) - heap_start >= size;
}

void *reuse_glibcs_pages(size_t alignment, size_t size, size_t held_bytes) {
    if (user_has_tuned_glibc())
        return heap_may_have_room || heap_is_as_large_as(size) ? from_tuned_heap(alignment, size)
                                                               : NULL;
    return size > held_bytes && heap_is_as_large_as(size) ? from_resident_pages(alignment, size)
                                                          : NULL;
}

/* It takes time for each free chunk. False if it was done too lately. */
static bool trim(void) {
    static _Atomic int64_t not_before;
    const int64_t start = ebb_os_nanoseconds();
    if (start < not_before)
        return false;
    const size_t resident = ebb_os_resident_bytes();
    trim_every_arena();
    not_before = start + TIME_APART_PER_TIME_TAKEN * (ebb_os_nanoseconds() - start);
    if (resident > ebb_os_resident_bytes() + LEAST_TRIM_STEP)
        has_trimmed_much = true;
    return true;
}

/* Once a trim has freed much, only a new peak of the cache brings another, or a loop would lose its
 * pages at each pass. */
void make_way_for_cache(size_t held_bytes) {
    static atomic_size_t usual_held;
    const size_t usual = usual_held;
    const bool has_fallen = held_bytes < usual && !has_trimmed_much;
    const bool has_grown = held_bytes >= usual + LEAST_TRIM_STEP + usual / TRIM_STEP_DIVISOR;
    const bool is_tuned = has_grown && user_has_tuned_glibc();
    if (is_tuned)
        heap_may_have_room = true;
    if (has_fallen || is_tuned || (has_grown && trim()))
        usual_held = held_bytes;
}
