#include "os/lazy_pages.h"

#ifdef __linux__

#include "os/system.h"
#include "os/system_file.h"

#include <stdint.h>
#include <sys/mman.h>

/* MADV_FREE and MADV_PAGEOUT, which older C libraries do not name. */
#define ADVICE_TO_FREE 8
#define ADVICE_TO_PAGE_OUT 21

/* An entry of /proc/self/pagemap has one of these bits if the page is in memory or in swap. */
#define PAGE_HAS_CONTENTS (UINT64_C(3) << 62)

/* Paging out sends written pages to swap, so it is first tried on this many of each huge page. */
#define SAMPLED_PAGES 16

/* A sparse array may have written so many pages of a sample, with the one that it shares with its
 * neighbour. */
#define FEW_PAGES 3

void ebb_pages_make_lazy(char *start, size_t size) {
    madvise(start, size, ADVICE_TO_FREE);
}

static size_t count_sampled_contents(int pagemap, const char *sample) {
    uint64_t entries[SAMPLED_PAGES];
    const size_t offset = (uintptr_t)sample / ebb_os_page_size() * sizeof *entries;
    if (ebb_os_read_at(pagemap, offset, entries, sizeof entries) != sizeof entries)
        return 0;
    size_t count = 0;
    for (size_t i = 0; i < SAMPLED_PAGES; i++)
        count += (entries[i] & PAGE_HAS_CONTENTS) != 0;
    return count;
}

/* For the range of one huge page. The sample's place varies, since arrays that are written and
 * unwritten in turn could otherwise put a written one under every sample. */
static bool take_if_lazy(int pagemap, char *start) {
    const size_t sample_size = SAMPLED_PAGES * ebb_os_page_size();
    const uint64_t hash = (uintptr_t)start / EBB_HUGE_PAGE * UINT64_C(0x9e3779b97f4a7c15) >> 56;
    char *sample = start + ebb_round_down(hash * (EBB_HUGE_PAGE / 256), sample_size);
    return count_sampled_contents(pagemap, sample) > FEW_PAGES &&
           madvise(sample, sample_size, ADVICE_TO_PAGE_OUT) == 0 &&
           count_sampled_contents(pagemap, sample) <= FEW_PAGES &&
           madvise(start, EBB_HUGE_PAGE, ADVICE_TO_PAGE_OUT) == 0;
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
        if (!take_if_lazy(pagemap, job->start + job->unseen))
            return;
        job->taken += EBB_HUGE_PAGE;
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
