/* Watches the library from outside. The linker routes its calls to the C library through here,
 * and with them its look-ups of driver functions. One thread at a time. */
#ifndef SPY_H
#define SPY_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t host_calls; /* malloc, free, mmap, madvise and their like. */
    int64_t driver_calls;
    int64_t driver_allocations;
    int64_t driver_waits;
    int64_t driver_copies;
    int64_t driver_work;  /* Copies, fills and launches. */
    int64_t live_objects; /* Heap blocks, and the driver's buffers, streams and events. */
    int64_t mapped_bytes;
} spy_counts;

extern spy_counts spy;

/* Makes OpenCL devices say that they have no f64, if it is set before they are opened. */
extern bool spy_hides_f64;

/* Likewise, unless it is 0, makes them say that they have this much memory. */
extern uint64_t spy_opencl_memory_bytes;

/* Is added to the clock, so that a test can let time pass without waiting. */
extern int64_t spy_skipped_seconds;

/* Fails one call, after that many have gone through. Calls that cannot fail are not counted. */
void spy_fail_after(int64_t calls);

/* Stops that, and says whether the call came. */
bool spy_disarm(void);

#endif
