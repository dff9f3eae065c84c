#include "os/huge_pages.h"

#ifdef __linux__

#include "os/system_file.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define ADVICE_TO_COLLAPSE 25 /* MADV_COLLAPSE, which older C libraries do not name. */

/* An entry of /proc/self/pagemap has this bit if the page is in memory, and is mapped nowhere else.
 * mincore would also count pages that were only read, or that a forked child shares, and collapsing
 * those takes new memory. */
#define PAGE_IS_EXCLUSIVE (UINT64_C(1) << 56)
#define MOST_PAGES_IN_A_HUGE_PAGE (EBB_HUGE_PAGE / (4 * EBB_KIB))

/* A dense range may lack one page in this many. */
#define MISSING_PAGES_DIVISOR 32

void ebb_advise_huge_pages(void *start, size_t size, bool are_wanted) {
    madvise(start, size, are_wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

/* The file lists all the choices, and puts the present one in brackets, as `choice` must be. */
static bool system_has_chosen(const char *choice) {
    char setting[64];
    return ebb_os_read_text("/sys/kernel/mm/transparent_hugepage/enabled", setting,
                            sizeof setting) &&
           strstr(setting, choice);
}

bool ebb_all_memory_gets_huge_pages(void) {
    static atomic_int answer = -1;
    if (answer < 0)
        answer = system_has_chosen("[always]") && prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) == 0;
    return answer;
}

/* MADV_COLLAPSE ignores the setting, but an administrator who chose "never" meant it. */
static bool system_allows_huge_pages(void) {
    return system_has_chosen("[madvise]") || system_has_chosen("[always]");
}

/* For the range of one huge page. */
static bool is_dense(int pagemap, uintptr_t start) {
    uint64_t entries[MOST_PAGES_IN_A_HUGE_PAGE];
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t count = EBB_HUGE_PAGE / page;
    size_t bytes = count * sizeof *entries;
    if (ebb_os_read_at(pagemap, start / page * sizeof *entries, entries, bytes) != bytes)
        return false;
    size_t missing = 0;
    for (size_t i = 0; i < count; i++)
        missing += !(entries[i] & PAGE_IS_EXCLUSIVE);
    return missing <= count / MISSING_PAGES_DIVISOR;
}

/* Whole runs are collapsed, since on some processors a huge page is larger than EBB_HUGE_PAGE. It
 * stops if the system cannot or will not give huge pages, but not for a page that was busy. */
static void collapse_runs(int pagemap, void *bounds) {
    const uintptr_t end = ((const uintptr_t *)bounds)[1];
    for (uintptr_t start = ((const uintptr_t *)bounds)[0]; start < end;) {
        uintptr_t run_end = start;
        while (run_end < end && is_dense(pagemap, run_end))
            run_end += EBB_HUGE_PAGE;
        if (run_end > start && madvise((void *)start, run_end - start, ADVICE_TO_COLLAPSE) != 0 &&
            errno != EAGAIN)
            return;
        start = run_end + EBB_HUGE_PAGE;
    }
}

void ebb_collapse_dense_pages(char *start, size_t size) {
    uintptr_t first = ebb_round_up((uintptr_t)start, EBB_HUGE_PAGE);
    uintptr_t end = ebb_round_down((uintptr_t)start + size, EBB_HUGE_PAGE);
    if (first < end && system_allows_huge_pages())
        ebb_os_with_file("/proc/self/pagemap", collapse_runs, (uintptr_t[]){first, end});
}

#else

bool ebb_all_memory_gets_huge_pages(void) {
    return false;
}

void ebb_advise_huge_pages(void *start, size_t size, bool are_wanted) {
    (void)start, (void)size, (void)are_wanted;
}

void ebb_collapse_dense_pages(char *start, size_t size) {
    (void)start, (void)size;
}

#endif
