#include "os/pages.h"

#include <stdio.h>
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

/* Linux maps downwards from the C library, whose address is random. */
uintptr_t ebb_pages_of_system(void) {
    return (uintptr_t)stderr;
}

/* A reservation would count against `ulimit -v`. */
ebb_pages_outcome ebb_pages_begin_span(char *start, size_t size, size_t span) {
    (void)span;
    return ebb_pages_map_at(start, size);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): Windows changes the span. */
void ebb_pages_end_span(char *start) {
    (void)start;
}

bool ebb_pages_unmap(char *start, size_t size) {
    return munmap(start, size) == 0;
}

/* Only on Linux does such advice zero pages. */
static bool advise_to_drop(char *start, size_t size, bool even_if_locked) {
#ifdef __linux__
    const int drop_locked = 24; /* MADV_DONTNEED_LOCKED, which older C libraries do not name. */
    return madvise(start, size, even_if_locked ? drop_locked : MADV_DONTNEED) == 0;
#else
    (void)start, (void)size, (void)even_if_locked;
    return false;
#endif
}

void ebb_pages_populate(char *start, size_t size) {
#ifdef __linux__
    const int populate_write = 23; /* MADV_POPULATE_WRITE, which older C libraries do not name. */
    madvise(start, size, populate_write);
#else
    (void)start, (void)size;
#endif
}

bool ebb_pages_drop(char *start, size_t size) {
    return advise_to_drop(start, size, false);
}

/* Mapping afresh comes last, since after mlockall(MCL_FUTURE) the new pages are resident too. */
bool ebb_pages_discard(char *start, size_t size) {
    return ebb_pages_drop(start, size) || advise_to_drop(start, size, true) ||
           map(start, size, MAP_FIXED);
}

/* mremap puts the pages at the start of the new mapping, so the first page is added afterwards. The
 * system fills gaps from the top, so that page is nearly always free. Naming a destination is no
 * alternative: a failure could then leave the destination unmapped. */
char *ebb_pages_move(char *start, size_t size, size_t new_size) {
#ifdef __linux__
    size_t page = ebb_os_page_size();
    char *moved = mremap(start, size, new_size, MREMAP_MAYMOVE);
    if (moved == MAP_FAILED)
        return NULL;
    if (ebb_pages_map_at(moved - page, page) == EBB_PAGES_MAPPED) {
        munmap(moved + new_size - page, page);
        return moved - page;
    }
    memmove(moved + page, moved, size);
    return moved;
#else
    (void)start, (void)size, (void)new_size;
    return NULL;
#endif
}

bool ebb_pages_find_resident(char *start, size_t size, unsigned char *states) {
    return mincore(start, size, (void *)states) == 0;
}
