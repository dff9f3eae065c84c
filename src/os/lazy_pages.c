#include "os/lazy_pages.h"

#ifdef __linux__

#include "os/system.h"
#include "os/system_file.h"

#include <stdint.h>
#include <sys/mman.h>

/* MADV_FREE and MADV_PAGEOUT, which older C libraries do not name. */
#define ADVICE_TO_FREE 8
#define ADVICE_TO_PAGE_OUT 21

/* Bits of an entry of /proc/self/pagemap. */
#define PAGE_IS_PRESENT (UINT64_C(1) << 63)
#define PAGE_IS_SWAPPED (UINT64_C(1) << 62)

/* Paging out drops lazy pages, but sends written pages to swap. So a sample of each huge page goes
 * first. The rest follows if more than FEW_PAGES of the sample were dropped, and at most FEW_PAGES
 * were swapped. */
#define SAMPLED_PAGES 16
#define FEW_PAGES 3

/* A single write would mark a whole huge page as written, so each huge page is first split, by
 * advice for a part of it. That is left out where the system gives huge pages to all memory, since
 * such a system may have no quick way to join the pages again. */
void ebb_pages_make_lazy(char *start, size_t size) {
    if (!ebb_all_memory_gets_huge_pages())
        for (size_t at = -(uintptr_t)start % EBB_HUGE_PAGE; at + EBB_HUGE_PAGE <= size;
             at += EBB_HUGE_PAGE)
            madvise(start + at, ebb_os_page_size(), ADVICE_TO_FREE);
    madvise(start, size, ADVICE_TO_FREE);
}

typedef struct {
    size_t present;
    size_t swapped;
} page_counts;

static page_counts count_sample(int pagemap, const char *sample) {
    uint64_t entries[SAMPLED_PAGES];
    const size_t offset = (uintptr_t)sample / ebb_os_page_size() * sizeof *entries;
    page_counts counts = {0, 0};
    if (ebb_os_read_at(pagemap, offset, entries, sizeof entries) != sizeof entries)
        return counts;
    for (size_t i = 0; i < SAMPLED_PAGES; i++) {
        counts.present += (entries[i] & PAGE_IS_PRESENT) != 0;
        counts.swapped += (entries[i] & PAGE_IS_SWAPPED) != 0;
    }
    return counts;
}

/* For the range of one huge page. Gives about how many bytes went back. The sample's place varies,
 * since arrays that are written and unwritten in turn could otherwise put a written one under every
 * sample. */
static size_t take_if_lazy(int pagemap, char *start) {
    const size_t sample_size = SAMPLED_PAGES * ebb_os_page_size();
    const uint64_t hash = (uintptr_t)start / EBB_HUGE_PAGE * EBB_HASH_MULTIPLIER >> 56;
    char *sample = start + ebb_round_down(hash * (EBB_HUGE_PAGE / 256), sample_size);
    const page_counts before = count_sample(pagemap, sample);
    if (before.present <= FEW_PAGES || madvise(sample, sample_size, ADVICE_TO_PAGE_OUT) != 0)
        return 0;
    const page_counts after = count_sample(pagemap, sample);
    const size_t dropped = ebb_beyond(before.present, after.present + after.swapped);
    if (dropped <= FEW_PAGES || after.swapped > FEW_PAGES ||
        madvise(start, EBB_HUGE_PAGE, ADVICE_TO_PAGE_OUT) != 0)
        return 0;
    return EBB_HUGE_PAGE / SAMPLED_PAGES * dropped;
}

typedef struct {
    char *start;
    size_t size;
    size_t most;
    size_t taken;
    size_t unseen;
} taking;

static void take_from_end(int pagemap, void *context) {
    taking *job = context;
    for (job->unseen = job->size; job->unseen > 0 && job->taken < job->most;) {
        job->unseen -= EBB_HUGE_PAGE;
        const size_t taken = take_if_lazy(pagemap, job->start + job->unseen);
        if (taken == 0)
            return;
        job->taken += taken;
    }
}

size_t ebb_pages_take_lazy(char *start, size_t *size, size_t most) {
    taking job = {start, *size, most, 0, 0};
    ebb_os_with_file("/proc/self/pagemap", take_from_end, &job);
    *size = job.unseen;
    return job.taken;
}

#else

void ebb_pages_make_lazy(char *start, size_t size) {
    (void)start, (void)size;
}

size_t ebb_pages_take_lazy(char *start, size_t *size, size_t most) {
    (void)start, (void)most;
    *size = 0;
    return 0;
}

#endif
