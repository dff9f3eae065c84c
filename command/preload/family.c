#include "preload/family.h"

#include "os/sizes.h"
#include "preload/callers.h"
#include "preload/postponed.h"
#include "variables.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SLOW __attribute__((noinline))
#define WARM __attribute__((always_inline)) inline
#define CALLER __builtin_return_address(0)

/* Finding the next allocator. The loader may allocate before any constructor has run. */

/* 0 until `next` is known, and then SIZE_MAX until the library has started. */
static atomic_size_t threshold;
static bool has_started;

#define FIND_NEXT(name) next.name = __extension__(__typeof__(next.name)) dlsym(RTLD_NEXT, #name)

bool knows_next(void) {
    static bool is_looking;
    if (threshold > 0 || is_looking)
        return threshold > 0;
    is_looking = true;
    FIND_NEXT(malloc);
    FIND_NEXT(calloc);
    FIND_NEXT(realloc);
    FIND_NEXT(memalign);
    FIND_NEXT(posix_memalign);
    FIND_NEXT(aligned_alloc);
    FIND_NEXT(free);
    FIND_NEXT(malloc_usable_size);
    FIND_NEXT(malloc_trim);
    FIND_NEXT(mallopt);
    FIND_NEXT(mallinfo);
    FIND_NEXT(mallinfo2);
    FIND_NEXT(malloc_stats);
    FIND_NEXT(sigaltstack);
    FIND_NEXT(unshare);
    FIND_NEXT(setns);
    FIND_NEXT(sleep);
    FIND_NEXT(usleep);
    FIND_NEXT(nanosleep);
    FIND_NEXT(clock_nanosleep);
    FIND_NEXT(pause);
    FIND_NEXT(mmap);
    FIND_NEXT(mmap64);
    FIND_NEXT(setrlimit);
    FIND_NEXT(setrlimit64);
    FIND_NEXT(prlimit);
    FIND_NEXT(prlimit64);
    threshold = SIZE_MAX;
    return true;
}

/* NULL if the symbol is only a stub, by which a program calls some library's function. */
static const char *file_that_defines(const void *function) {
    Dl_info found;
    const Elf64_Sym *symbol = NULL;
    bool is_known = dladdr1(function, &found, (void **)&symbol, RTLD_DL_SYMENT) && symbol;
    return is_known && symbol->st_shndx != SHN_UNDEF ? found.dli_fname : NULL;
}

/* Whether the program has a malloc of its own, so that no request comes here. */
static bool has_allocator_in_front(void) {
    Dl_info own;
    dladdr(&threshold, &own);
    const char *file = file_that_defines(dlsym(RTLD_DEFAULT, "malloc"));
    return file && file != own.dli_fname;
}

static usual_allocator find_usual_allocator(void) {
    const char *file = file_that_defines(dlsym(RTLD_NEXT, "malloc"));
    if (!file || strstr(file, "/libc.so."))
        return (usual_allocator){0};
    const bool is_sanitizer = dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace");
    dlerror(); /* The program would take this failure for one of its own. */
    return (usual_allocator){.file = file, .is_sanitizer = is_sanitizer};
}

/* glibc passes these arguments to constructors, and has not yet set `environ` itself. This one runs
 * before those of the private cache. */
__attribute__((constructor(101))) static void start(int argc, char **argv, char **environment) {
    if (!environ)
        environ = environment;
    program_name = argc > 0 ? argv[0] : "the program";
    knows_next();
    if (has_allocator_in_front()) {
        large_stay_out();
    } else {
        const usual_allocator usual = find_usual_allocator();
        find_callers();
        threshold = large_start(&usual);
    }
    has_started = true;
    errno = 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
EXPORTED const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return ASAN_BEHIND_A_PRELOAD;
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Going the large way. */

/* Every large allocation so far has lain between these, so most small frees need no lookup. */
static _Atomic uintptr_t lowest = UINTPTR_MAX;
static _Atomic uintptr_t highest;

static inline bool is_in_range(const void *memory) {
    return (uintptr_t)memory >= lowest && (uintptr_t)memory <= highest;
}

static WARM bool may_enter(const void *caller) {
    return !must_stay_out() && !range_has(own_code, caller);
}

static WARM bool is_large_memory(void *memory, const void *caller) {
    return is_in_range(memory) && may_enter(caller) && may_be_large(memory);
}

/* Also false for an absurd size, which `next` then refuses in its own way. */
static WARM bool is_large_request(size_t size, const void *caller) {
    return size >= threshold && size <= PTRDIFF_MAX && may_enter(caller) &&
           (large_covers_c_library || !is_c_library(caller));
}

/* A call that must stay out may still be given large memory. This gives its size, or else 0. */
static size_t size_from_outside(void *memory, const void *caller) {
    return is_in_range(memory) && must_stay_out() && !range_has(own_code, caller)
               ? large_size_without_lock(memory)
               : 0;
}

static void *realloc_from_outside(void *memory, size_t old_size, size_t size) {
    void *moved = size > 0 ? next.malloc(size) : NULL;
    if (moved)
        memcpy(moved, memory, ebb_smaller(old_size, size));
    if (moved || size == 0)
        postpone_free(memory);
    return moved;
}

/* Gives errno, for `leave`. */
static int enter(void) {
    is_inside = true;
    return errno;
}

static WARM void leave(int old_errno) {
    if (postponed && !large_is_stuck())
        free_postponed(large_free);
    is_inside = false;
    errno = old_errno;
}

static WARM void *leave_with(void *memory, size_t size, int old_errno) {
    uintptr_t address = (uintptr_t)memory;
    /* Large memory may be under the threshold, after a realloc. */
    if (!is_in_range(memory) && memory && may_be_large(memory)) {
        for (uintptr_t seen = lowest; address < seen;)
            atomic_compare_exchange_weak(&lowest, &seen, address);
        for (uintptr_t seen = highest; address > seen;)
            atomic_compare_exchange_weak(&highest, &seen, address);
    }
    leave(memory || size == 0 ? old_errno : ENOMEM);
    return memory;
}

/* The family. */

/* What this thread may still ask of `next` before a call goes the slow way. At most the threshold.
 */
static _Thread_local size_t small_budget;
#define MOST_SMALL_BUDGET (32 * EBB_KIB)

/* Even the least request counts for about 128 bytes, so that a budget lasts for few calls. */
static inline bool spend_small_budget(size_t size) {
    const size_t cost = size | 127;
    if (cost >= small_budget)
        return false;
    small_budget -= cost;
    return true;
}

/* After a pause it starts from nothing, and then doubles. */
SLOW static void renew_small_budget(const void *caller) {
    static _Thread_local size_t last_budget;
    /* A note may start a thread, for which the loader is in no state when it allocates. */
    if (!has_started || !may_enter(caller) || range_has(loader_code, caller) || large_is_busy())
        return;
    int old_errno = enter();
    const bool has_paused = large_note_small_ones();
    leave(old_errno);
    last_budget = has_paused ? 0 : ebb_smaller(2 * last_budget + 256, MOST_SMALL_BUDGET);
    small_budget = ebb_smaller(last_budget, threshold);
}

static inline void count_small(size_t size, const void *caller) {
    if (!spend_small_budget(size))
        renew_small_budget(caller);
}

SLOW static void *malloc_slowly(size_t size, const void *caller) {
    if (!knows_next())
        return NULL;
    if (is_large_request(size, caller)) {
        int old_errno = enter();
        return leave_with(large_malloc(size), size, old_errno);
    }
    renew_small_budget(caller);
    return next.malloc(size);
}

EXPORTED void *malloc(size_t size) {
    return spend_small_budget(size) ? next.malloc(size) : malloc_slowly(size, CALLER);
}

SLOW static void free_slowly(void *memory, const void *caller) {
    if (is_large_memory(memory, caller)) {
        int old_errno = enter();
        large_free(memory);
        leave(old_errno);
    } else if (size_from_outside(memory, caller) > 0) {
        postpone_free(memory);
    } else {
        next.free(memory);
    }
}

SLOW static void free_in_range(void *memory, const void *caller) {
    if (may_enter(caller)) {
        is_inside = true;
        const bool is_freed = large_free_quickly(memory);
        is_inside = false;
        if (is_freed)
            return;
    }
    free_slowly(memory, caller);
}

EXPORTED void free(void *ptr) {
    if (is_in_range(ptr))
        free_in_range(ptr, CALLER);
    else
        next.free(ptr);
}

EXPORTED void *calloc(size_t nmemb, size_t size) {
    size_t bytes;
    if (!knows_next())
        return NULL;
    if (__builtin_mul_overflow(nmemb, size, &bytes) || !is_large_request(bytes, CALLER)) {
        count_small(bytes, CALLER);
        return next.calloc(nmemb, size);
    }
    int old_errno = enter();
    return leave_with(large_calloc(bytes), bytes, old_errno);
}

SLOW static void *reallocate_large(void *ptr, size_t size) {
    int old_errno = enter();
    return leave_with(large_realloc(ptr, size), size, old_errno);
}

static WARM void *reallocate_small(void *ptr, size_t size, const void *caller) {
    if (is_large_request(size, caller))
        return large_takes_over(ptr, size) ? reallocate_large(ptr, size) : next.realloc(ptr, size);
    count_small(size, caller);
    return next.realloc(ptr, size);
}

SLOW static void *reallocate_in_range(void *ptr, size_t size, const void *caller) {
    if (is_large_memory(ptr, caller))
        return reallocate_large(ptr, size);
    const size_t old_size = size_from_outside(ptr, caller);
    return old_size > 0 ? realloc_from_outside(ptr, old_size, size)
                        : reallocate_small(ptr, size, caller);
}

EXPORTED void *realloc(void *ptr, size_t size) {
    if (is_in_range(ptr))
        return large_suits(ptr, size) ? ptr : reallocate_in_range(ptr, size, CALLER);
    return threshold > 0 || knows_next() ? reallocate_small(ptr, size, CALLER) : NULL;
}

/* Each aligned form has its own rule for other alignments, so those are left to `next`. */
static bool is_large_and_aligned(size_t alignment, size_t size, const void *caller) {
    knows_next();
    if (is_large_request(size, caller))
        return alignment >= sizeof(void *) && __builtin_popcountll(alignment) == 1;
    count_small(size, caller);
    return false;
}

static void *allocate_aligned(size_t alignment, size_t size) {
    int old_errno = enter();
    return leave_with(large_aligned_alloc(alignment, size), size, old_errno);
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size) {
    if (!is_large_and_aligned(alignment, size, CALLER))
        return next.posix_memalign(memptr, alignment, size);
    void *memory = allocate_aligned(alignment, size);
    if (memory)
        *memptr = memory;
    return memory ? 0 : ENOMEM;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    return is_large_and_aligned(alignment, size, CALLER) ? allocate_aligned(alignment, size)
                                                         : next.aligned_alloc(alignment, size);
}

static void *memalign_for(size_t alignment, size_t size, const void *caller) {
    return is_large_and_aligned(alignment, size, caller) ? allocate_aligned(alignment, size)
                                                         : next.memalign(alignment, size);
}

EXPORTED void *memalign(size_t alignment, size_t size) {
    return memalign_for(alignment, size, CALLER);
}

EXPORTED void *valloc(size_t size) {
    return memalign_for((size_t)getpagesize(), size, CALLER);
}

EXPORTED void *pvalloc(size_t size) {
    const size_t page = (size_t)getpagesize();
    return memalign_for(page, size > PTRDIFF_MAX ? size : ebb_round_up(size, page), CALLER);
}

EXPORTED size_t malloc_usable_size(void *ptr) {
    const size_t size = is_in_range(ptr) ? large_size_without_lock(ptr) : 0;
    if (size > 0)
        return size;
    knows_next();
    return next.malloc_usable_size(ptr);
}

EXPORTED int malloc_trim(size_t pad) {
    knows_next();
    if (may_enter(CALLER)) {
        int old_errno = enter();
        large_trim(pad);
        leave(old_errno);
    }
    return next.malloc_trim(pad);
}

EXPORTED int mallopt(int param, int val) {
    knows_next();
    const int result = next.mallopt(param, val);
    if (result && may_enter(CALLER)) {
        int old_errno = enter();
        const size_t least_large = large_note_mallopt(param, val);
        if (least_large > threshold)
            threshold = least_large;
        leave(old_errno);
    }
    return result;
}

EXPORTED int sigaltstack(const stack_t *ss, stack_t *oss) {
    knows_next();
    const stack_t wanted = ss ? *ss : (stack_t){0};
    const int result = next.sigaltstack(ss, oss);
    if (ss && result == 0)
        note_alternate_stack(&wanted);
    return result;
}
