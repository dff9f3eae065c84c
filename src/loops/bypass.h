/* Stores that bypass the cache. An ordinary store first reads its cache line from memory, which is
 * a third of all that a large copy moves. */
#ifndef EBB_LOOPS_BYPASS_H
#define EBB_LOOPS_BYPASS_H

#include "loops/levels.h"

#include <stdbool.h>
#include <stddef.h>

#define EBB_LINE 64

/* For work that reads and writes that many bytes in all: whether its output will have left the last
 * cache by its end anyway. Always false on a processor for which we have no such stores. */
bool ebb_should_bypass_cache(size_t bytes);

#if EBB_LEVELS > 1

/* Stores 16 bytes, or a multiple of 32, at an address that is as aligned. Other threads may see
 * them late, until this one has finished its stores. */
EBB_TARGET_avx2 static inline void ebb_store_past_cache(void *to, const void *from, size_t bytes) {
    typedef long long wide __attribute__((vector_size(32), aligned(1), may_alias));
    typedef long long narrow __attribute__((vector_size(16), aligned(1), may_alias));
    if (bytes == sizeof(narrow))
        __asm__("vmovntdq %1, %0" : "=m"(*(narrow *)to) : "x"(*(const narrow *)from));
    for (size_t i = 0; i < bytes / sizeof(wide); i++)
        __asm__("vmovntdq %1, %0" : "=m"(((wide *)to)[i]) : "x"(((const wide *)from)[i]));
}

static inline void ebb_finish_stores_past_cache(void) {
    __asm__ volatile("sfence" : : : "memory");
}

#else
static inline void ebb_finish_stores_past_cache(void) {
}
#endif

#endif
