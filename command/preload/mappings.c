/* The calls by which a program takes memory past malloc, or limits what it may take. It may make no
 * request of the malloc family after them, and a lone thread has no timer, so the cache makes way
 * at once. They have other names here, since the headers may rename the usual ones. */
#include "cache/balance.h"
#include "preload/callers.h"
#include "preload/family.h"
#include "preload/run.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static void make_way(size_t size) {
    cache_entry entry;
    if (!enter_cache(&entry))
        return;
    ebb_cache_make_way_for_mapping(entry.cache, size);
    leave_cache(entry);
}

/* Another allocator may come here as it starts, when dlsym would call it back. */
static void *map(mapper *next_mapper, const void *caller, void *start, size_t size, int access,
                 int flags, int file, off_t offset) {
    if (flags & MAP_ANONYMOUS && access & PROT_WRITE && !range_has(own_code, caller))
        make_way(size);
    if (next_mapper)
        return next_mapper(start, size, access, flags, file, offset);
    return (void *)syscall(SYS_mmap, start, size, (long)access, (long)flags, (long)file, offset);
}

/* Gives the result of the call that set the limit. */
static int heed_limit(int resource, int result) {
    const bool is_news = result == 0 && (resource == RLIMIT_AS || resource == RLIMIT_DATA);
    cache_entry entry;
    if (!is_news || getpid() != own_process || !enter_cache(&entry))
        return result;
    ebb_cache_heed_limits(entry.cache);
    leave_cache(entry);
    return result;
}

/* Each form goes on to its namesake: another library may hook only one, or call one from the other.
 */
#define DEFINE_FORMS(suffix)                                                                   \
    EXPORTED mapper own_mmap##suffix __asm__("mmap" #suffix);                                  \
    void *own_mmap##suffix(void *start, size_t size, int access, int flags, int file,          \
                           off_t offset) {                                                     \
        return map(next.mmap##suffix, __builtin_return_address(0), start, size, access, flags, \
                   file, offset);                                                              \
    }                                                                                          \
    EXPORTED limit_setter own_setrlimit##suffix __asm__("setrlimit" #suffix);                  \
    int own_setrlimit##suffix(int resource, const struct rlimit *limit) {                      \
        knows_next();                                                                          \
        return heed_limit(resource, next.setrlimit##suffix(resource, limit));                  \
    }                                                                                          \
    EXPORTED limit_swapper own_prlimit##suffix __asm__("prlimit" #suffix);                     \
    int own_prlimit##suffix(pid_t process, int resource, const struct rlimit *limit,           \
                            struct rlimit *old) {                                              \
        knows_next();                                                                          \
        const int result = next.prlimit##suffix(process, resource, limit, old);                \
        return limit ? heed_limit(resource, result) : result;                                  \
    }

DEFINE_FORMS()
DEFINE_FORMS(64)
