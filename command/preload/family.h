/* A preloaded library takes over the malloc family. family.c passes small requests straight on to
 * the *next* allocator, which is the one that the program would have had. It gives the rest to the
 * functions below, which run.c and profile.c each define in their own way.
 *
 * Fortran's allocate calls this family, and so does C++'s new unless an allocator replaces it. */
#ifndef EBB_PRELOAD_FAMILY_H
#define EBB_PRELOAD_FAMILY_H

#include <malloc.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/resource.h>
#include <sys/types.h>
#include <time.h>

#define EXPORTED __attribute__((visibility("default")))

/* glibc's struct mallinfo2, which its older headers lack. */
typedef struct {
    size_t arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks, fordblks, keepcost;
} wide_mallinfo;

typedef void *mapper(void *start, size_t size, int access, int flags, int file, off_t offset);
typedef int limit_setter(int resource, const struct rlimit *limit);
typedef int limit_swapper(pid_t process, int resource, const struct rlimit *limit,
                          struct rlimit *old);

typedef struct {
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *memory, size_t size);
    void *(*memalign)(size_t alignment, size_t size);
    int (*posix_memalign)(void **memory, size_t alignment, size_t size);
    void *(*aligned_alloc)(size_t alignment, size_t size);
    void (*free)(void *memory);
    size_t (*malloc_usable_size)(void *memory);
    int (*malloc_trim)(size_t pad);
    int (*mallopt)(int parameter, int value);
    struct mallinfo (*mallinfo)(void);
    wide_mallinfo (*mallinfo2)(void); /* NULL before glibc 2.33. */
    void (*malloc_stats)(void);
    int (*sigaltstack)(const stack_t *stack, stack_t *old);
    int (*unshare)(int flags);
    int (*setns)(int file, int type);
    unsigned (*sleep)(unsigned seconds);
    int (*usleep)(useconds_t microseconds);
    int (*nanosleep)(const struct timespec *length, struct timespec *left);
    int (*clock_nanosleep)(clockid_t clock, int flags, const struct timespec *time,
                           struct timespec *left);
    int (*pause)(void);
    mapper *mmap, *mmap64;
    limit_setter *setrlimit, *setrlimit64;
    limit_swapper *prlimit, *prlimit64;
} malloc_family;

/* Hidden, so that a small request reaches it with no look at the global offset table. */
extern malloc_family next __attribute__((visibility("hidden")));

/* Fills `next` in, unless that is done. False for a request that dlsym itself makes meanwhile. */
bool knows_next(void);

extern const char *program_name;

/* Whose malloc the program would call without this library. */
typedef struct {
    const char *file; /* NULL for the C library. */
    bool is_sanitizer;
} usual_allocator;

/* Prints "ebbpool: PROGRAM uses the allocator of FILE, so <consequence>", in the first process. */
void explain_once(const usual_allocator *usual, const char *consequence);

/* Prints that the program runs without the cache because of that setting, in the first process. */
void explain_setting(const char *name);

/* Mostly called before any other library starts, and so before the C library is whole. Gives the
 * least size that is large, or SIZE_MAX to stay out of the way. */
size_t large_start(const usual_allocator *usual);

/* Called instead if the program has its own malloc. That may be a sanitizer's, whose versions of
 * the C library's functions crash until it has started. So the library must then call none. */
void large_stay_out(void);

/* Whether the requests that the C library makes for itself can be large. */
extern const bool large_covers_c_library __attribute__((visibility("hidden")));

/* For these, a call of the family from within goes to `next`, and errno is seen to. A request is
 * large, and its alignment is a power of two. */
void *large_malloc(size_t size);
void *large_calloc(size_t size);
void *large_aligned_alloc(size_t alignment, size_t size);

/* The request may be small, if the memory is large. */
void *large_realloc(void *memory, size_t size);

/* Whether large_realloc wants memory of `next`, or NULL, that is to get a large size. It takes no
 * lock. */
bool large_takes_over(void *memory, size_t size);

/* Whether a realloc to that size has nothing to do. It takes no lock, and suits any memory. */
bool large_suits(void *memory, size_t size);

/* Whether it may be memory that one of those gave. It takes no lock, as most frees ask it. */
bool may_be_large(void *memory);

/* The usable size, or 0 if the memory is not large. It suits a signal handler too, which may have
 * interrupted any of these. */
size_t large_size_without_lock(void *memory);

/* Suits any memory, and leaves errno alone. False, with nothing done, if that is not enough. */
bool large_free_quickly(void *memory);

void large_free(void *memory);

/* `pad` idle bytes may stay. */
void large_trim(size_t pad);

/* Called once mallopt has succeeded. Smaller requests than it gives are small from then on. */
size_t large_note_mallopt(int parameter, int value);

/* Called as a thread makes small requests: for each 32 KiB or 256 calls at least. Gives whether the
 * last call was long ago, so that the next should come soon. */
bool large_note_small_ones(void);

/* Whether this thread holds a lock that those functions take. */
bool large_is_busy(void);

/* Whether their lock is stuck (see os/patience.h). They then pass requests on to `next`, and
 * postpone frees. */
bool large_is_stuck(void);

#endif
