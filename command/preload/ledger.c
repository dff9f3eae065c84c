#include "preload/ledger.h"

#include "os/patience.h"
#include "os/sizes.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_ENTRIES = 1 << 18, /* Further allocations are counted, but not followed. */
    BUCKET_BITS = 16,
    MOST_THREADS = 256 /* Further threads share these. */
};

/* Asking which pages are resident takes about 2 us, and 10 ns for each page. It is done for a
 * stack's first allocations, and whenever its bytes have grown by a share. Beyond that, all stacks
 * together get a hundredth of the time, of which they may save up a little. Each measure also
 * stands for the allocations that were passed over before it. `make bench ONLY=programs` has the
 * cost. */
enum {
    FIRST_MEASURED = 32,
    UNMEASURED_SHARE_DIVISOR = 8,
    NANOSECONDS_APART = 100 * 2000,
    NANOSECONDS_APART_PER_PAGE = 100 * 10,
    MOST_NANOSECONDS_SAVED = 10 * 1000 * 1000
};

typedef struct {
    uint64_t pages;  /* Of one allocation, that are resident. */
    uint64_t faults; /* Of the whole process. */
} reading;

typedef struct entry {
    void *memory;
    size_t size;
    size_t
        first_bytes; /* By how much it raised the process's peak. No reuse spares their faults. */
    uint32_t stack;
    double weight; /* How many allocations its measure stands for. 0 if it has none. */
    reading at_start;
    struct entry *next; /* In its bucket, or among the spare ones. */

    /* Until it escapes, it is in its thread's list, by age. */
    bool has_escaped;
    uint64_t serial;
    struct thread *thread;
    struct entry *older;
    struct entry *newer;
} entry;

typedef struct thread {
    entry *newest;
    uint64_t oldest_freed; /* The least serial freed since its last allocation, or 0. */
} thread;

typedef struct {
    uint32_t measured;
    uint64_t bytes;
    uint64_t unmeasured_bytes;
} sampler;

/* All zeros is an empty ledger, with its lock free. */
static struct {
    pthread_mutex_t lock;
    atomic_bool is_stuck;
    int process;
    size_t live_bytes;
    size_t peak_bytes;
    uint64_t serial;
    uint64_t next_measure; /* In nanoseconds. */
    entry *spare;
    size_t entries_made;
    thread threads[MOST_THREADS];
    sampler samplers[MOST_STACKS];
    _Atomic(entry *) buckets[1 << BUCKET_BITS];
    entry entries[MOST_ENTRIES];
} * ledger;

static tallies *shared;

static bool lock_ledger(void) {
    return ebb_mutex_lock_unless_stuck(&ledger->lock, &ledger->is_stuck);
}

bool ledger_is_stuck(void) {
    return ledger->is_stuck;
}

static void count(uint32_t stack, counter which, uint64_t amount) {
    if (amount > 0)
        shared->stacks[stack].counts[which] += amount;
}

static void publish_live_bytes(void) {
    if (!ledger->process)
        ledger->process = getpid();
    process_tally *own = &shared->processes[ledger->process % MOST_PROCESSES];
    atomic_store_explicit(&own->live_bytes, ledger->live_bytes, memory_order_relaxed);
    if (ledger->live_bytes > own->peak_bytes)
        own->peak_bytes = ledger->live_bytes;
    atomic_store_explicit(&own->id, ledger->process, memory_order_release);
}

bool ledger_open(tallies *into) {
    shared = into;
    ledger = mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (ledger == MAP_FAILED || madvise(ledger, sizeof *ledger, MADV_WIPEONFORK) != 0)
        return false;
    publish_live_bytes(); /* An exec has ended those of the last program with this id. */
    return true;
}

/* Page faults. */

static reading read_pages(const void *memory, size_t size) {
    unsigned char is_resident[2048];
    const size_t page = (size_t)getpagesize();
    const uintptr_t end = ebb_round_up((uintptr_t)memory + size, page);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    reading now = {.faults = (uint64_t)usage.ru_minflt};
    for (uintptr_t at = ebb_round_down((uintptr_t)memory, page); at < end;) {
        size_t pages = ebb_smaller((end - at) / page, sizeof is_resident);
        if (mincore((void *)at, pages * page, is_resident) != 0)
            break;
        for (size_t i = 0; i < pages; i++)
            now.pages += is_resident[i] & 1;
        at += pages * page;
    }
    return now;
}

static bool take_time_to_measure(size_t size) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const uint64_t now = nanoseconds_of(time);
    if (now < ledger->next_measure)
        return false;
    ledger->next_measure =
        ebb_larger(ledger->next_measure, ebb_beyond(now, MOST_NANOSECONDS_SAVED)) +
        NANOSECONDS_APART + size / 4096 * NANOSECONDS_APART_PER_PAGE;
    return true;
}

static double choose_weight(sampler *stack, size_t size) {
    stack->bytes += size;
    stack->unmeasured_bytes += size;
    if (!take_time_to_measure(size) && stack->measured == FIRST_MEASURED &&
        stack->unmeasured_bytes < stack->bytes / UNMEASURED_SHARE_DIVISOR)
        return 0;
    const double weight = (double)stack->unmeasured_bytes / (double)size;
    stack->unmeasured_bytes = 0;
    stack->measured += stack->measured < FIRST_MEASURED;
    return weight;
}

static void count_weighted(const entry *of, reading gained, double weight) {
    double repeats = weight * (1 - (double)of->first_bytes / (double)of->size);
    count(of->stack, FAULTS, (uint64_t)((double)gained.faults * weight));
    count(of->stack, FRESH_PAGES, (uint64_t)((double)gained.pages * weight));
    count(of->stack, REPEATED_FAULTS, (uint64_t)((double)gained.faults * repeats));
    count(of->stack, REPEATED_PAGES, (uint64_t)((double)gained.pages * repeats));
}

/* With huge pages, fewer faults were taken than pages became resident. */
static void count_faults(const entry *ended) {
    reading now = read_pages(ended->memory, ended->size);
    uint64_t pages = ebb_beyond(now.pages, ended->at_start.pages);
    uint64_t faults = ebb_smaller(pages, now.faults - ended->at_start.faults);
    count_weighted(ended, (reading){pages, faults}, ended->weight);
}

/* Nesting. */

static thread *own_thread(void) {
    static atomic_uint threads_seen;
    static _Thread_local unsigned number;
    if (!number)
        number = ++threads_seen;
    return &ledger->threads[number % MOST_THREADS];
}

static void unlist(entry *listed) {
    *(listed->newer ? &listed->newer->older : &listed->thread->newest) = listed->older;
    if (listed->older)
        listed->older->newer = listed->newer;
}

static void escape(entry *listed) {
    unlist(listed);
    listed->has_escaped = true;
    count(listed->stack, ESCAPES, 1);
}

static void begin_lifetime(entry *added) {
    thread *own = own_thread();
    while (own->oldest_freed && own->newest && own->newest->serial > own->oldest_freed)
        escape(own->newest);
    own->oldest_freed = 0;
    added->serial = ++ledger->serial;
    added->thread = own;
    added->older = own->newest;
    if (own->newest)
        own->newest->newer = added;
    own->newest = added;
}

static void end_lifetime(entry *ended, bool has_escaped) {
    thread *own = own_thread();
    if (ended->has_escaped)
        return;
    if (has_escaped || ended->thread != own) {
        escape(ended);
        return;
    }
    unlist(ended);
    if (!own->oldest_freed || ended->serial < own->oldest_freed)
        own->oldest_freed = ended->serial;
}

/* The table. Small allocations of one page share a bucket, so that their frees read few. */

static _Atomic(entry *) *bucket_of(const void *memory) {
    uint64_t hash = ((uintptr_t)memory >> 12) * EBB_HASH_MULTIPLIER;
    return &ledger->buckets[hash >> (64 - BUCKET_BITS)];
}

bool ledger_may_have(const void *memory) {
    return *bucket_of(memory) != NULL;
}

static entry *new_entry(void) {
    entry *spare = ledger->spare;
    if (spare)
        ledger->spare = spare->next;
    else if (ledger->entries_made < MOST_ENTRIES)
        spare = &ledger->entries[ledger->entries_made++];
    return spare;
}

static void follow(entry *added, bool has_escaped) {
    ledger->live_bytes += added->size;
    added->first_bytes = ebb_beyond(ledger->live_bytes, ledger->peak_bytes);
    ledger->peak_bytes += added->first_bytes;
    added->weight = choose_weight(&ledger->samplers[added->stack], added->size);
    added->next = *bucket_of(added->memory);
    *bucket_of(added->memory) = added;
    begin_lifetime(added);
    if (has_escaped)
        escape(added);
    publish_live_bytes();
}

/* No other thread has the memory yet, so its pages can be read without the lock. */
void ledger_add(void *memory, size_t size, uint32_t stack, bool has_escaped,
                uint64_t faults_in_call) {
    count(stack, CALLS, 1);
    count(stack, BYTES, size);
    if (!lock_ledger())
        return;
    entry *added = new_entry();
    if (added) {
        *added = (entry){.memory = memory, .size = size, .stack = stack};
        added->at_start.pages = UINT64_MAX; /* So that an exit just now counts no faults. */
        follow(added, has_escaped);
    }
    pthread_mutex_unlock(&ledger->lock);
    if (added && faults_in_call > 0)
        count_weighted(added, (reading){faults_in_call, faults_in_call}, 1);
    if (added && added->weight > 0)
        added->at_start = read_pages(memory, size);
}

static entry *take_from_table(const void *memory) {
    entry *previous = NULL;
    entry *found = *bucket_of(memory);
    for (; found && found->memory != memory; found = found->next)
        previous = found;
    if (found && previous)
        previous->next = found->next;
    else if (found)
        *bucket_of(memory) = found->next;
    return found;
}

bool ledger_remove(void *memory, bool has_escaped) {
    entry ended = {0};
    if (!lock_ledger())
        return false;
    entry *found = take_from_table(memory);
    if (found) {
        end_lifetime(found, has_escaped);
        ledger->live_bytes -= found->size;
        publish_live_bytes();
        ended = *found;
        *found = (entry){.next = ledger->spare};
        ledger->spare = found;
    }
    pthread_mutex_unlock(&ledger->lock);
    count(ended.stack, FREES, found != NULL);
    if (ended.weight > 0)
        count_faults(&ended);
    return true;
}

void ledger_close(void) {
    if (!lock_ledger())
        return;
    for (entry *each = ledger->entries; each < ledger->entries + ledger->entries_made; each++) {
        if (each->weight > 0)
            count_faults(each);
        each->weight = 0;
    }
    pthread_mutex_unlock(&ledger->lock);
}
