#include "base/pages.h"

#include <string.h>
#include <sys/mman.h>

static char *map(char *start, size_t size, int flags) {
    void *mapped =
        mmap(start, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    return mapped == MAP_FAILED ? NULL : mapped;
}

char *ebb_pages_map(size_t size) {
    return map(NULL, size, 0);
}

/* The address is only a hint, which Linux and macOS both follow if the range is free. */
ebb_pages_outcome ebb_pages_map_at(char *start, size_t size) {
    char *mapped = map(start, size, 0);
    if (!mapped)
        return EBB_PAGES_REFUSED;
    if (mapped == start)
        return EBB_PAGES_MAPPED;
    munmap(mapped, size);
    return EBB_PAGES_OCCUPIED;
}

bool ebb_pages_unmap(char *start, size_t size) {
    return munmap(start, size) == 0;
}

/* Only on Linux does the advice zero pages, and not those that mlock has locked. */
static bool drop(char *start, size_t size) {
#ifdef __linux__
    return madvise(start, size, MADV_DONTNEED) == 0;
#else
    (void)start, (void)size;
    return false;
#endif
}

bool ebb_pages_discard(char *start, size_t size) {
    return drop(start, size) || map(start, size, MAP_FIXED);
}

/* From this size on, glibc's calloc maps afresh. */
void *ebb_pages_clear(void *start, size_t size) {
    if (size >= 32 * EBB_MIB) {
        size_t lead = -(uintptr_t)start % ebb_os_page_size();
        size_t whole = ebb_round_down(size - lead, ebb_os_page_size());
        if (drop((char *)start + lead, whole)) {
            memset((char *)start + lead + whole, 0, size - lead - whole);
            size = lead;
        }
    }
    return memset(start, 0, size);
}
