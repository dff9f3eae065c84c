#include "loops/bypass.h"

#include "os/mutex.h"
#include "os/system.h"

/* The last cache counts as no smaller and no larger than these. A larger one is shared by many
 * cores, and often by other virtual machines. */
#define LEAST_CACHE (4 * EBB_MIB)
#define MOST_CACHE (64 * EBB_MIB)

static size_t cache_bytes;

static void measure_cache(void) {
    const size_t bytes = ebb_os_last_cache_size();
    cache_bytes = bytes > 0 ? ebb_smaller(bytes, MOST_CACHE) : MOST_CACHE;
}

bool ebb_should_bypass_cache(size_t bytes) {
    static ebb_once once = EBB_ONCE_INIT;
    if (bytes <= LEAST_CACHE || ebb_level == 0)
        return false;
    ebb_call_once(&once, measure_cache);
    return bytes > cache_bytes + cache_bytes / 2;
}
