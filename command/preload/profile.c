/* What `ebbpool profile` does with large requests: it passes them on, and tallies them. */
#include "preload/callers.h"
#include "preload/family.h"
#include "preload/ledger.h"
#include "preload/postponed.h"
#include "preload/stacks.h"
#include "variables.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

const bool large_covers_c_library = true;

static tallies *shared;

/* NULL if the command has ended, as it may have for a process that the program left behind. */
static tallies *map_tallies(void) {
    const char *path = getenv(TALLIES_VARIABLE);
    struct stat facts;
    if (!path || stat(path, &facts) != 0 || facts.st_size != sizeof(tallies))
        return NULL;
    int file = open(path, O_RDWR | O_CLOEXEC);
    void *mapped = mmap(NULL, sizeof(tallies), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return mapped == MAP_FAILED ? NULL : mapped;
}

size_t large_start(const usual_allocator *usual) {
    tallies *mapped = map_tallies();
    if (!mapped)
        return SIZE_MAX;
    if (usual->is_sanitizer) {
        explain_once(usual, "its allocations cannot be profiled");
        return SIZE_MAX;
    }
    if (usual->file)
        explain_once(usual, "the profile may lack what C++'s new allocates");
    if (!ledger_open(mapped))
        return SIZE_MAX;
    shared = mapped;
    shared->processes_seen++;
    return shared->threshold;
}

void large_stay_out(void) {
}

__attribute__((destructor)) static void finish(void) {
    if (shared && !must_stay_out())
        ledger_close();
}

static uint64_t faults_of_thread(void) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return (uint64_t)usage.ru_minflt;
}

static void *tallied(void *memory, size_t size, bool has_escaped, uint64_t faults_in_call) {
    if (memory && size >= shared->threshold)
        ledger_add(memory, size, current_stack(shared), has_escaped, faults_in_call);
    return memory;
}

void *large_malloc(size_t size) {
    return tallied(next.malloc(size), size, false, 0);
}

void *large_calloc(size_t size) {
    const uint64_t faults = faults_of_thread();
    void *zeros = next.calloc(1, size);
    return tallied(zeros, size, false, faults_of_thread() - faults);
}

void *large_aligned_alloc(size_t alignment, size_t size) {
    return tallied(next.memalign(alignment, size), size, false, 0);
}

/* The old memory must leave the ledger before another thread can get its address. If the call then
 * fails, that memory lives on unfollowed. */
void *large_realloc(void *memory, size_t size) {
    if (memory)
        ledger_remove(memory, size > 0);
    const uint64_t faults = faults_of_thread();
    void *resized = next.realloc(memory, size);
    return tallied(resized, size, memory != NULL, faults_of_thread() - faults);
}

bool large_takes_over(void *memory, size_t size) {
    (void)memory, (void)size;
    return true;
}

bool large_suits(void *memory, size_t size) {
    (void)memory, (void)size;
    return false;
}

bool may_be_large(void *memory) {
    return ledger_may_have(memory) && next.malloc_usable_size(memory) >= shared->threshold;
}

size_t large_size_without_lock(void *memory) {
    return may_be_large(memory) ? next.malloc_usable_size(memory) : 0;
}

bool large_free_quickly(void *memory) {
    (void)memory;
    return false;
}

void large_free(void *memory) {
    if (ledger_remove(memory, false))
        next.free(memory);
    else
        postpone_free(memory);
}

void large_trim(size_t pad) {
    (void)pad;
}

size_t large_note_mallopt(int parameter, int value) {
    (void)parameter, (void)value;
    return 0;
}

bool large_note_small_ones(void) {
    return false;
}

bool large_is_busy(void) {
    return false;
}

bool large_is_stuck(void) {
    return ledger_is_stuck();
}
