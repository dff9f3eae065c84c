/* The numbers here are bounded by tests/suites/footprint/sparse.c, and by the groups `idle` and
 * `loops` of `make bench`. */
#include "allocator/loans.h"

#include "os/lazy_pages.h"

#include <stdatomic.h>

#define SLOTS 251 /* A prime, so that evenly spaced arrays have different slots. */
#define LENT_USES 2

/* In all, large loans may cover 6 times the process's resident peak, and so may small ones. */
#define COST_IN_PEAKS 6

/* Each quarter of a large loan is judged apart, since an array may be written only in part. */
#define SECTIONS 4

/* The loans of small arrays that are neighbours share a slot, as a *run* of up to this many bytes.
 * Each of its huge pages is judged apart. */
#define LONGEST_RUN (16 * EBB_MIB)

/* A *mark* counts the uses of one small range. This many cover 2 GiB of the smallest arrays. */
#define MARKS 16384

/* Threads that race for a slot may mix two ranges up. That only wastes a recall, which is safe for
 * any range. */
typedef struct {
    _Atomic(char *) start;
    atomic_size_t size;
    atomic_size_t outstanding;   /* The bytes from the start on that may still be lazy. */
    atomic_uint uses;            /* From the last one that found no resident pages on. */
    atomic_bool was_passed_over; /* By a survey. */
    atomic_bool is_run;
} loan;

static loan loans[SLOTS];
static atomic_uint_least64_t loans_made;

typedef struct {
    atomic_size_t cost;
    atomic_bool is_spent; /* Until the next growth, which may raise the peak. */
} allowance;

static allowance for_large, for_small;

static size_t section_size(size_t size) {
    return ebb_round_up(ebb_larger(size / SECTIONS, EBB_LARGE_LOAN), EBB_HUGE_PAGE);
}

/* It asks only about the huge pages at which a recall would start. */
static bool has_resident_section(const char *start, size_t size) {
    for (size_t end = size; end > 0; end = (end - 1) / section_size(size) * section_size(size))
        if (ebb_pages_resident(start + end - EBB_HUGE_PAGE, ebb_os_page_size()) > 0)
            return true;
    return false;
}

static bool try_to_spend(allowance *from, size_t size) {
    const size_t peak = ebb_os_peak_resident_bytes();
    from->is_spent = from->cost >= COST_IN_PEAKS * peak;
    if (from->is_spent)
        return false;
    from->cost += ebb_smaller(size, peak);
    return true;
}

static void make_lazy(char *start, size_t size) {
    ebb_pages_make_lazy(start, size);
    loans_made++;
}

uint64_t ebb_loans_made(void) {
    return loans_made;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is a visitor. */
static void cancel_within(char *start, size_t size, void *unused) {
    (void)unused;
    for (loan *each = loans; each < loans + SLOTS && size >= EBB_HUGE_PAGE; each++) {
        const uintptr_t lent = (uintptr_t)each->start;
        if (lent < (uintptr_t)start + size && (uintptr_t)start < lent + each->size)
            each->outstanding = 0;
    }
}

static loan *slot_for(const char *start, size_t size) {
    return &loans[((uintptr_t)start + size / 2) / EBB_MIB % SLOTS];
}

static void lend_large(char *start, size_t size) {
    const size_t lead = -(uintptr_t)start % EBB_HUGE_PAGE;
    start += lead;
    size = ebb_round_down(size - lead, EBB_HUGE_PAGE);
    loan *slot = slot_for(start, size);
    const unsigned uses = slot->start == start && slot->size == size ? slot->uses : 0;
    if (uses == LENT_USES || !try_to_spend(&for_large, size))
        return;
    cancel_within(start, size, NULL); /* Those loans' arrays have ended. */
    const bool is_worth_it = has_resident_section(start, size);
    if (is_worth_it)
        make_lazy(start, size);
    slot->start = start;
    slot->size = size;
    slot->uses = is_worth_it ? uses + 1 : 1;
    slot->was_passed_over = false;
    slot->is_run = false;
    slot->outstanding = is_worth_it ? size : 0;
}

/* Adds whole huge pages to a run that they touch, or else starts a run with them. */
static void add_to_run(uintptr_t start, uintptr_t end) {
    loan *slot = slot_for((char *)start, end - start);
    for (loan *each = loans; each < loans + SLOTS; each++) {
        const uintptr_t run_start = (uintptr_t)each->start, run_end = run_start + each->size;
        if (each->outstanding > 0 && each->is_run && run_start <= end && start <= run_end &&
            ebb_larger(end, run_end) - ebb_smaller(start, run_start) <= LONGEST_RUN) {
            start = ebb_smaller(start, run_start);
            end = ebb_larger(end, run_end);
            slot = each;
            break;
        }
    }
    slot->start = (char *)start;
    slot->size = end - start;
    slot->uses = 0;
    slot->was_passed_over = false;
    slot->is_run = true;
    slot->outstanding = end - start;
}

/* Counts a small array's use of its range, and gives false after LENT_USES. A mark has the uses in
 * its low byte, and above that a hash of the range. Neighbours of one size never share a mark. */
static bool is_early_use(uintptr_t start, size_t size) {
    static atomic_uint marks[MARKS];
    const uint64_t hash_of_size = size * EBB_HASH_MULTIPLIER >> 32;
    atomic_uint *mark = &marks[(start / EBB_LEAST_LENT + hash_of_size) % MARKS];
    const unsigned unused = (unsigned)(start / 64 + hash_of_size) << 8, found = *mark;
    const unsigned uses = found - unused <= LENT_USES ? found - unused : 0;
    if (uses == LENT_USES)
        return false;
    *mark = unused + uses + 1;
    return true;
}

/* Only the array's own pages become lazy. Its run also covers its neighbours' parts of the same
 * huge pages, from which a recall takes nothing that was written.
 *
 * Where the system gives huge pages to all memory, malloc's small arrays are no sparser than these.
 */
static void lend_small(uintptr_t start, size_t size) {
    const size_t page = ebb_os_page_size();
    const uintptr_t first = ebb_round_up(start, page), end = ebb_round_down(start + size, page);
    if (!is_early_use(start, size) || ebb_all_memory_gets_huge_pages() ||
        !try_to_spend(&for_small, size) || !ebb_is_mostly_resident((char *)first, end - first))
        return;
    make_lazy((char *)first, end - first);
    add_to_run(ebb_round_down(first, EBB_HUGE_PAGE), ebb_round_up(end, EBB_HUGE_PAGE));
}

void ebb_lend(char *start, size_t size) {
    if (size >= EBB_LARGE_LOAN && !for_large.is_spent)
        lend_large(start, size);
    else if (size < EBB_LARGE_LOAN && !for_small.is_spent)
        lend_small((uintptr_t)start, size);
}

/* Gives how many of the bytes are still to be found. */
static size_t recall(loan *slot, size_t bytes) {
    const size_t section = slot->is_run ? EBB_HUGE_PAGE : section_size(slot->size);
    size_t outstanding = slot->outstanding;
    while (outstanding > 0 && bytes > 0) {
        bytes = ebb_beyond(bytes, ebb_pages_take_lazy(slot->start, &outstanding, bytes));
        if (bytes > 0)
            outstanding -= outstanding % section;
    }
    slot->outstanding = outstanding;
    return bytes;
}

void ebb_loans_recall(size_t bytes) {
    for_large.is_spent = false;
    for_small.is_spent = false;
    for (loan *each = loans; each < loans + SLOTS && bytes > 0; each++)
        if (each->outstanding > 0)
            bytes = recall(each, bytes);
}

void ebb_loans_cancel(ebb_core *core) {
    if (ebb_core_has_arrays_in_pages(core))
        core->kind->visit_pages(core, cancel_within, NULL);
}

typedef struct {
    loan *slot; /* NULL if there is none. */
    char *start;
    char *end;
} lent_range;

static lent_range lowest_loan_in(const char *start, const char *end) {
    lent_range lowest = {0};
    for (loan *each = loans; each < loans + SLOTS; each++) {
        if (each->outstanding == 0)
            continue;
        char *lent = each->start;
        char *lent_end = lent + each->size;
        if (lent < end && lent_end > start && (!lowest.slot || lent < lowest.start))
            lowest = (lent_range){each, lent, lent_end};
    }
    return lowest;
}

static void visit_between_loans(char *start, size_t size, void *context) {
    ebb_pages_visitor *const *visit = context;
    char *const end = start + size;
    while (start + EBB_HUGE_PAGE <= end) {
        const lent_range lent = lowest_loan_in(start, end);
        if (lent.slot && atomic_exchange(&lent.slot->was_passed_over, true)) {
            recall(lent.slot, SIZE_MAX);
            continue;
        }
        char *const stop = lent.slot ? lent.start : end;
        if (stop > start)
            (*visit)(start, (size_t)(stop - start), NULL);
        start = lent.slot ? lent.end : end;
    }
}

static bool has_any_loan(void) {
    for (const loan *each = loans; each < loans + SLOTS; each++)
        if (each->outstanding > 0)
            return true;
    return false;
}

void ebb_loans_visit_unlent_pages(ebb_core *core, ebb_pages_visitor *visit) {
    if (!has_any_loan()) {
        core->kind->visit_pages(core, visit, NULL);
        return;
    }
    core->kind->visit_idle_pages(core, cancel_within, NULL);
    core->kind->visit_pages(core, visit_between_loans, &visit);
}
