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

size_t ebb_pages_resident(const char *start, size_t size) {
    unsigned char states[1024];
    size_t page = ebb_os_page_size();
    size_t resident = 0;
    for (size_t done = 0, step; done < size; done += step) {
        /* qemu-user writes a state for each 4 KiB, whatever size of page it emulates. */
        step = ebb_smaller(size - done, sizeof states * 4 * EBB_KIB);
        if (mincore((void *)(start + done), step, (void *)states) != 0)
            continue;
        for (size_t i = 0; i < step / page; i++)
            resident += (states[i] & 1U) * page;
    }
    return resident;
}

/* Below this size, asking which pages are resident would cost too much beside the memset. */
#define LEAST_CLEARED_BY_PARTS (2 * EBB_MIB)

/* From 32 MiB on glibc's calloc maps afresh, so programs expect a sparse array to stay cheap even
 * where a dense one lay before. This leaves room for the parts of pages at the range's ends. */
#define LEAST_SAMPLED (31 * EBB_MIB)

/* Whether a few words show that the last user of some pages wrote to most of them. */
static bool looks_written(const char *start, size_t size) {
    static const size_t percents[] = {11, 37, 61, 89};
    size_t written = 0;
    for (size_t i = 0; i < EBB_COUNT_OF(percents); i++) {
        uint64_t word;
        memcpy(&word, start + size / 100 * percents[i], sizeof word);
        written += word != 0;
    }
    return 2 * written >= EBB_COUNT_OF(percents);
}

/* Goes by parts that end where huge pages do. A part that was used densely will most likely be
 * again, so it keeps its pages, and the next pass has no page faults. If it stays zero instead, the
 * clear after that drops it. */
static void clear_by_parts(char *start, size_t size, bool may_read) {
    for (char *part = start, *end = start + size; part < end;) {
        size_t length =
            ebb_smaller(EBB_HUGE_PAGE - (uintptr_t)part % EBB_HUGE_PAGE, (size_t)(end - part));
        bool was_dense = 2 * ebb_pages_resident(part, length) >= length &&
                         (size < LEAST_SAMPLED || (may_read && looks_written(part, length)));
        if (was_dense || !drop(part, length))
            memset(part, 0, length);
        part += length;
    }
}

void *ebb_pages_clear(void *start, size_t size, bool may_read) {
    if (size < LEAST_CLEARED_BY_PARTS)
        return memset(start, 0, size);
    size_t lead = -(uintptr_t)start % ebb_os_page_size();
    size_t whole = ebb_round_down(size - lead, ebb_os_page_size());
    clear_by_parts((char *)start + lead, whole, may_read);
    memset((char *)start + lead + whole, 0, size - lead - whole);
    return memset(start, 0, lead);
}
