#include "base/sparse.h"

#include <string.h>

/* The bytes from `start` to the next multiple of `unit`, or `size` if that is less. A *part* of a
 * range ends where a huge page does. */
static size_t length_to_boundary(const char *start, size_t size, size_t unit) {
    return ebb_smaller(unit - (uintptr_t)start % unit, size);
}

bool ebb_is_mostly_resident(const char *start, size_t size) {
    size_t lead = (uintptr_t)start % ebb_os_page_size();
    size_t pages = ebb_round_up(lead + size, ebb_os_page_size());
    return 2 * ebb_pages_resident(start - lead, pages) >= size;
}

/* Compares the range with itself a cache line further on, so that no load straddles two lines. */
static bool is_zero(const char *start, size_t size) {
    static const char line[64];
    size_t lead = ebb_smaller(size, sizeof line);
    return memcmp(start, line, lead) == 0 && memcmp(start, start + lead, size - lead) == 0;
}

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

/* Clearing. */

typedef struct {
    char *done; /* The range is zero up to here. Later bytes are written unless they are skipped. */
    ebb_pages_visitor *write_zeros;
    void *context;
} clearing;

static void write_until(clearing *job, char *end) {
    if (end > job->done)
        job->write_zeros(job->done, (size_t)(end - job->done), job->context);
    job->done = end;
}

static void drop_pages(clearing *job, char *start, size_t size) {
    if (size == 0 || !ebb_pages_drop(start, size))
        return;
    write_until(job, start);
    job->done += size;
}

/* A page that was only read counts as resident, but takes no memory until it is written. Pages
 * that look written are not worth searching. */
static void skip_zero_pages(clearing *job, char *start, size_t size) {
    if (looks_written(start, size))
        return;
    size_t page = ebb_os_page_size();
    for (char *each = start; each < start + size; each += page) {
        if (is_zero(each, page)) {
            write_until(job, each);
            job->done += page;
        }
    }
}

typedef struct {
    char *start;
    char *end;
} page_range;

static page_range whole_pages_in(char *start, size_t size) {
    size_t lead = ebb_smaller(-(uintptr_t)start % ebb_os_page_size(), size);
    return (page_range){start + lead,
                        start + lead + ebb_round_down(size - lead, ebb_os_page_size())};
}

/* Below this size, asking which pages are resident would cost too much beside the memset. */
#define LEAST_CLEARED_BY_PARTS (2 * EBB_MIB)

/* A search for resident pages looks at no fewer places of a range than this. */
#define LEAST_PROBES 8

/* A vast array, less room for the parts of pages at the range's ends. */
#define LEAST_GIVEN_BACK (EBB_VAST - EBB_MIB)

static void set_to_zero(char *start, size_t size, void *unused) {
    (void)unused;
    memset(start, 0, size);
}

static bool is_dense(const char *part, size_t length, bool may_read) {
    return ebb_is_mostly_resident(part, length) && may_read && looks_written(part, length);
}

/* Gives a place, from `part` on, before which the pages seem to be absent. It asks about single
 * pages at growing strides, so a vast sparse range takes few system calls. */
static char *skip_absent_pages(char *part, char *end, size_t most_stride) {
    size_t page = ebb_os_page_size();
    for (size_t stride = EBB_HUGE_PAGE; part < end; stride = ebb_smaller(2 * stride, most_stride)) {
        char *next = part + ebb_smaller(stride, (size_t)(end - part));
        if (ebb_pages_resident(next - page, page) > 0)
            break;
        part = next;
    }
    return part;
}

/* A part that was used densely will most likely be again, so it keeps its pages, and the next pass
 * has no page faults. All the others go back, each run of them in one call. */
static void drop_sparse_parts(clearing *job, page_range pages, bool may_read) {
    size_t most_stride =
        ebb_round_down((size_t)(pages.end - pages.start) / LEAST_PROBES, EBB_HUGE_PAGE);
    char *run = pages.start;
    char *searched_end = pages.start; /* Before it, a probe has found a resident page. */
    for (char *part = pages.start; part < pages.end;) {
        size_t length = length_to_boundary(part, (size_t)(pages.end - part), EBB_HUGE_PAGE);
        char *next = part + length;
        if (is_dense(part, length, may_read)) {
            drop_pages(job, run, (size_t)(part - run));
            run = next;
        } else if (next >= searched_end) {
            next = skip_absent_pages(next, pages.end, most_stride);
            searched_end = next + ebb_smaller(most_stride, (size_t)(pages.end - next));
        }
        part = next;
    }
    drop_pages(job, run, (size_t)(pages.end - run));
}

static void skip_absent_and_zero_pages(clearing *job, page_range pages, bool may_read) {
    for (char *part = pages.start; part < pages.end;) {
        size_t length = length_to_boundary(part, (size_t)(pages.end - part), EBB_HUGE_PAGE);
        if (!ebb_is_mostly_resident(part, length))
            drop_pages(job, part, length);
        else if (may_read)
            skip_zero_pages(job, part, length);
        part += length;
    }
}

void *ebb_sparse_clear(void *start, size_t size, bool may_read) {
    if (size < EBB_LEAST_MAPPED_ALONE)
        return memset(start, 0, size);
    clearing job = {start, set_to_zero, NULL};
    page_range pages = whole_pages_in(start, size);
    if (size >= LEAST_GIVEN_BACK)
        drop_sparse_parts(&job, pages, may_read);
    else if (size >= LEAST_CLEARED_BY_PARTS)
        skip_absent_and_zero_pages(&job, pages, may_read);
    else if (may_read && pages.start < pages.end)
        skip_zero_pages(&job, pages.start, (size_t)(pages.end - pages.start));
    write_until(&job, (char *)start + size);
    return start;
}

typedef struct {
    clearing job;
    char *last_run_end;
} resident_clearing;

/* Giving back fewer pages takes longer than reading them. */
#define FEWEST_DROPPED_PAGES 16

/* The pages before the run are not resident, but may be in swap. */
static void clear_through_run(char *run, size_t size, void *context) {
    resident_clearing *all = context;
    const size_t gap = (size_t)(run - all->last_run_end);
    if (gap >= FEWEST_DROPPED_PAGES * ebb_os_page_size())
        drop_pages(&all->job, all->last_run_end, gap);
    else if (gap > 0)
        skip_zero_pages(&all->job, all->last_run_end, gap);
    for (size_t at = 0, length; at < size; at += length) {
        length = length_to_boundary(run + at, size - at, EBB_HUGE_PAGE);
        skip_zero_pages(&all->job, run + at, length);
    }
    all->last_run_end = run + size;
}

void ebb_sparse_clear_resident(char *start, size_t size, ebb_pages_visitor *write_zeros,
                               void *context) {
    if (size < EBB_VAST && looks_written(start, size)) {
        write_zeros(start, size, context);
        return;
    }
    page_range pages = whole_pages_in(start, size);
    resident_clearing all = {{start, write_zeros, context}, pages.start};
    ebb_pages_visit_resident(pages.start, (size_t)(pages.end - pages.start), clear_through_run,
                             &all);
    clear_through_run(pages.end, 0, &all);
    write_until(&all.job, start + size);
}

/* Copying. */

static void copy_unless_both_are_zero(char *to, const char *from, size_t size) {
    size_t page = ebb_os_page_size();
    size_t run_start = 0;
    for (size_t at = 0, length; at < size; at += length) {
        length = length_to_boundary(to + at, size - at, page);
        if (is_zero(from + at, length) && is_zero(to + at, length)) {
            memcpy(to + run_start, from + run_start, at - run_start);
            run_start = at + length;
        }
    }
    memcpy(to + run_start, from + run_start, size - run_start);
}

void ebb_sparse_transfer(char *to, char *from, size_t size) {
    for (size_t at = 0, length; at < size; at += length) {
        length = length_to_boundary(from + at, size - at, EBB_HUGE_PAGE);
        bool takes_memory = !ebb_is_mostly_resident(to + at, length);
        copy_unless_both_are_zero(to + at, from + at, length);
        if (takes_memory)
            ebb_pages_drop_within(from + at, length);
    }
}

/* Scattered pages. */

static size_t find_scattered(page_range pages, bool should_drop) {
    size_t total = 0;
    for (char *part = pages.start; part < pages.end;) {
        size_t length = length_to_boundary(part, (size_t)(pages.end - part), EBB_HUGE_PAGE);
        size_t resident = ebb_pages_resident(part, length);
        size_t scattered = 2 * resident < length ? resident : 0;
        if (should_drop && scattered > 0)
            ebb_pages_drop(part, length);
        total += scattered;
        part += length;
    }
    return total;
}

size_t ebb_sparse_scattered_bytes(char *start, size_t size) {
    return find_scattered(whole_pages_in(start, size), false);
}

void ebb_sparse_drop_scattered(char *start, size_t size) {
    find_scattered(whole_pages_in(start, size), true);
}
