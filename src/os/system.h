/* Facts about the machine and the process, and the clock. */
#ifndef EBB_OS_SYSTEM_H
#define EBB_OS_SYSTEM_H

#include "os/huge_pages.h"

#include <stdbool.h>
#include <stdint.h>

size_t ebb_os_page_size(void);
size_t ebb_os_physical_memory(void);

/* Of the largest cache that the first processor uses. 0 if the system does not say. */
size_t ebb_os_last_cache_size(void);

/* Whether `ulimit -v` or `ulimit -d` is set. */
bool ebb_os_limits_mappings(void);

/* How many more bytes the process may map under `ulimit -v` and `ulimit -d`. SIZE_MAX if neither is
 * set, and 0 if one is but the system does not say how much is mapped. */
size_t ebb_os_room_under_limits(void);

/* Of the process. 0 if the system does not say. */
size_t ebb_os_resident_bytes(void);

/* The most that there have been. It reads no file. */
size_t ebb_os_peak_resident_bytes(void);

/* The processors that this thread may run on, and the stack that a new thread gets by default. */
size_t ebb_os_processor_count(void);
size_t ebb_os_thread_stack_size(void);

/* The processors that any thread which has called this could run on, since each may be pinned. */
size_t ebb_os_processors_seen(void);

/* Of all the process's threads, since it started. */
uint64_t ebb_os_page_faults(void);

/* 64 bits that differ between calls, threads and processes. */
uint64_t ebb_os_entropy(void);

/* Monotonic and cheap, but only good to a few milliseconds. */
double ebb_os_seconds(void);

/* Monotonic, and good for timing microseconds. */
int64_t ebb_os_nanoseconds(void);

#endif
