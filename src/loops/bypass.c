#include "loops/bypass.h"

#include "loops/levels.h"
#include "os/mutex.h"
#include "os/system.h"

#include <string.h>

#if EBB_LEVELS > 1
#include <immintrin.h>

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

/* Only whole lines go past the cache. */
EBB_TARGET_avx2 void ebb_copy_past_cache(char *to, const char *from, size_t bytes) {
    size_t done = ebb_smaller(bytes, -(uintptr_t)to % EBB_LINE);
    if (done > 0)
        memcpy(to, from, done);
    _Pragma("GCC unroll 1") for (; done + EBB_LINE <= bytes; done += EBB_LINE) {
        for (size_t i = 0; i < EBB_LINE / sizeof(__m256i); i++)
            _mm256_stream_si256((__m256i *)(to + done) + i,
                                _mm256_loadu_si256((const __m256i *)(from + done) + i));
    }
    if (done < bytes)
        memcpy(to + done, from + done, bytes - done);
}

void ebb_finish_stores_past_cache(void) {
    _mm_sfence();
}

#else

bool ebb_should_bypass_cache(size_t bytes) {
    (void)bytes;
    return false;
}

void ebb_copy_past_cache(char *to, const char *from, size_t bytes) {
    memcpy(to, from, bytes);
}

void ebb_finish_stores_past_cache(void) {
}

#endif
