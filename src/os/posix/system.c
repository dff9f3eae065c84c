#include "os/system.h"

#include "os/system_file.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

size_t ebb_os_page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

size_t ebb_os_physical_memory(void) {
    long pages = sysconf(_SC_PHYS_PAGES);
    return pages > 0 ? (size_t)pages * ebb_os_page_size() : 0;
}

/* For AMD's processors, sysconf adds up caches of which a core can use only one. */
size_t ebb_os_last_cache_size(void) {
    size_t largest = 0;
    for (int index = 0;; index++) {
        char path[80], text[32];
        snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu0/cache/index%d/size", index);
        if (!ebb_os_read_text(path, text, sizeof text))
            return largest;
        largest = ebb_larger(largest, strtoul(text, NULL, 10) * EBB_KIB);
    }
}

size_t ebb_os_processor_count(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (size_t)CPU_COUNT(&allowed);
#endif
    return (size_t)sysconf(_SC_NPROCESSORS_CONF);
}

size_t ebb_os_processors_seen(void) {
#ifdef __linux__
    static _Atomic uint64_t seen[sizeof(cpu_set_t) / sizeof(uint64_t)];
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        uint64_t own[EBB_COUNT_OF(seen)];
        memcpy(own, &allowed, sizeof own);
        size_t count = 0;
        for (size_t i = 0; i < EBB_COUNT_OF(seen); i++)
            count += (size_t)__builtin_popcountll(atomic_fetch_or(&seen[i], own[i]) | own[i]);
        return count;
    }
#endif
    return ebb_os_processor_count();
}

size_t ebb_os_thread_stack_size(void) {
    pthread_attr_t defaults;
    size_t size = 0;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(&defaults, &size);
    pthread_attr_destroy(&defaults);
    return size;
}

static size_t room_under(size_t limit, size_t used_pages) {
    return limit - ebb_smaller(limit, used_pages * ebb_os_page_size());
}

/* False if neither is set. */
static bool read_limits(struct rlimit *space, struct rlimit *data) {
    *space = *data = (struct rlimit){.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_AS, space);
    getrlimit(RLIMIT_DATA, data);
    return space->rlim_cur != RLIM_INFINITY || data->rlim_cur != RLIM_INFINITY;
}

bool ebb_os_limits_mappings(void) {
    return read_limits(&(struct rlimit){0}, &(struct rlimit){0});
}

typedef struct {
    size_t all;
    size_t resident;
    size_t data;
} page_counts;

static bool count_pages(page_counts *pages) {
    char text[160];
    return ebb_os_read_text("/proc/self/statm", text, sizeof text) &&
           /* NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers. */
           sscanf(text, "%zu %zu %*u %*u %*u %zu", &pages->all, &pages->resident, &pages->data) ==
               3;
}

/* A trial mapping would tell too, but while it lasted, other threads could be refused. */
size_t ebb_os_room_under_limits(void) {
    struct rlimit space;
    struct rlimit data;
    page_counts pages;
    if (!read_limits(&space, &data))
        return SIZE_MAX;
    if (!count_pages(&pages))
        return 0;
    return ebb_smaller(room_under(space.rlim_cur, pages.all),
                       room_under(data.rlim_cur, pages.data));
}

size_t ebb_os_resident_bytes(void) {
    page_counts pages;
    return count_pages(&pages) ? pages.resident * ebb_os_page_size() : 0;
}

size_t ebb_os_peak_resident_bytes(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
    return (size_t)usage.ru_maxrss;
#else
    return (size_t)usage.ru_maxrss * EBB_KIB;
#endif
}

uint64_t ebb_os_page_faults(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_minflt + (uint64_t)usage.ru_majflt;
}

double ebb_os_seconds(void) {
    struct timespec now;
#ifdef CLOCK_MONOTONIC_COARSE
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
#else
    clock_gettime(CLOCK_MONOTONIC, &now);
#endif
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int64_t ebb_os_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* A sandbox may forbid asking. The time, the process and the thread's stack then tell calls apart.
 */
uint64_t ebb_os_entropy(void) {
    uint64_t bits;
    if (getentropy(&bits, sizeof bits) == 0)
        return bits;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return ((uint64_t)now.tv_sec << 30 | (uint64_t)now.tv_nsec) ^ (uint64_t)getpid() << 40 ^
           (uintptr_t)&now;
}
