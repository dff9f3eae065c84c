#include "preload/family.h"

#include "os/sizes.h"
#include "variables.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define SLOW __attribute__((noinline))

/* Finding the next allocator. The loader may allocate before any constructor has run. */

/* 0 until `next` is known, and then SIZE_MAX until the library has started. */
static size_t threshold;
static bool has_started;
static _Thread_local bool is_inside;

#define FIND_NEXT(name) next.name = __extension__(__typeof__(next.name)) dlsym(RTLD_NEXT, #name)

/* False for a request that dlsym itself makes, which can do without. */
static bool knows_next(void) {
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

static usual_allocator find_usual_allocator(void) {
    Dl_info own;
    dladdr(&threshold, &own);
    const char *first = file_that_defines(dlsym(RTLD_DEFAULT, "malloc"));
    usual_allocator usual = {.is_in_front = first && strcmp(first, own.dli_fname) != 0};
    usual.file = usual.is_in_front ? first : file_that_defines(dlsym(RTLD_NEXT, "malloc"));
    if (usual.file && strstr(usual.file, "/libc.so."))
        usual.file = NULL;
    usual.is_sanitizer = usual.file && dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace");
    dlerror(); /* The program would take this failure for one of its own. */
    return usual;
}

/* glibc passes these arguments to constructors, and has not yet set `environ` itself. */
__attribute__((constructor)) static void start(int argc, char **argv, char **environment) {
    if (!environ)
        environ = environment;
    program_name = argc > 0 ? argv[0] : "the program";
    knows_next();
    usual_allocator usual = find_usual_allocator();
    threshold = large_start(&usual);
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

static bool is_large_memory(void *memory) {
    return is_in_range(memory) && !is_inside && may_be_large(memory);
}

/* Also false for an absurd size, which `next` then refuses in its own way. */
static bool is_large_request(size_t size) {
    return size >= threshold && size <= PTRDIFF_MAX && !is_inside && !large_is_busy();
}

/* Gives errno, for `leave`. */
static int enter(void) {
    is_inside = true;
    return errno;
}

static void leave(int old_errno) {
    is_inside = false;
    errno = old_errno;
}

static void *leave_with(void *memory, size_t size, int old_errno) {
    uintptr_t address = (uintptr_t)memory;
    if (memory && size >= threshold) {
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

SLOW static void *malloc_slowly(size_t size) {
    if (!knows_next())
        return NULL;
    if (is_large_request(size)) {
        int old_errno = enter();
        return leave_with(large_malloc(size), size, old_errno);
    }
    if (has_started && !is_inside && !large_is_busy()) {
        int old_errno = enter();
        large_note_small_ones();
        leave(old_errno);
        small_budget = threshold;
    }
    return next.malloc(size);
}

EXPORTED void *malloc(size_t size) {
    if (size >= small_budget)
        return malloc_slowly(size);
    small_budget -= size;
    return next.malloc(size);
}

SLOW static void free_slowly(void *memory) {
    if (!is_large_memory(memory)) {
        next.free(memory);
        return;
    }
    int old_errno = enter();
    large_free(memory);
    leave(old_errno);
}

EXPORTED void free(void *ptr) {
    (is_in_range(ptr) ? free_slowly : next.free)(ptr);
}

EXPORTED void *calloc(size_t nmemb, size_t size) {
    size_t bytes;
    if (!knows_next())
        return NULL;
    if (__builtin_mul_overflow(nmemb, size, &bytes) || !is_large_request(bytes))
        return next.calloc(nmemb, size);
    int old_errno = enter();
    return leave_with(large_calloc(bytes), bytes, old_errno);
}

EXPORTED void *realloc(void *ptr, size_t size) {
    if (!knows_next())
        return NULL;
    if (!is_large_memory(ptr) && !is_large_request(size))
        return next.realloc(ptr, size);
    int old_errno = enter();
    return leave_with(large_realloc(ptr, size), size, old_errno);
}

/* Each aligned form has its own rule for other alignments, so those are left to `next`. */
static bool is_large_and_aligned(size_t alignment, size_t size) {
    knows_next();
    return is_large_request(size) && alignment >= sizeof(void *) &&
           __builtin_popcountll(alignment) == 1;
}

static void *allocate_aligned(size_t alignment, size_t size) {
    int old_errno = enter();
    return leave_with(large_aligned_alloc(alignment, size), size, old_errno);
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size) {
    if (!is_large_and_aligned(alignment, size))
        return next.posix_memalign(memptr, alignment, size);
    void *memory = allocate_aligned(alignment, size);
    if (memory)
        *memptr = memory;
    return memory ? 0 : ENOMEM;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    return is_large_and_aligned(alignment, size) ? allocate_aligned(alignment, size)
                                                 : next.aligned_alloc(alignment, size);
}

EXPORTED void *memalign(size_t alignment, size_t size) {
    return is_large_and_aligned(alignment, size) ? allocate_aligned(alignment, size)
                                                 : next.memalign(alignment, size);
}

EXPORTED void *valloc(size_t size) {
    return memalign((size_t)getpagesize(), size);
}

EXPORTED void *pvalloc(size_t size) {
    return valloc(size > PTRDIFF_MAX ? size : ebb_round_up(size, (size_t)getpagesize()));
}

EXPORTED size_t malloc_usable_size(void *ptr) {
    knows_next();
    return is_large_memory(ptr) ? large_usable_size(ptr) : next.malloc_usable_size(ptr);
}

EXPORTED int malloc_trim(size_t pad) {
    knows_next();
    int old_errno = enter();
    large_trim();
    leave(old_errno);
    return next.malloc_trim(pad);
}
