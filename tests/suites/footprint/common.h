/* These tests measure the whole process, so each runs in a new one. */
#ifndef FOOTPRINT_COMMON_H
#define FOOTPRINT_COMMON_H

#include "support/footprint.h"
#include "support/test.h"

#include <sys/prctl.h>
#include <unistd.h>

#define PAGE ((int64_t)sysconf(_SC_PAGESIZE))

/* Some systems give huge pages to all large mappings, malloc's too. These tests turn that off, so
 * that their figures are the same everywhere. huge_pages.c has those that leave it on. */
#define TEST_IN_NEW_PROCESS(name) TEST_IN_NEW_PROCESS_IF(name, true, "")
#define TEST_IN_NEW_PROCESS_IF(name, is_possible, need)    \
    static void name##_body(void);                         \
    static void name##_in_child(void) {                    \
        CHECK(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) == 0); \
        name##_body();                                     \
    }                                                      \
    TEST(name) {                                           \
        NEEDS_MACHINE(is_possible, need);                  \
        CHECK_IN_NEW_PROCESS(name##_in_child);             \
    }                                                      \
    static void name##_body(void)

/* Writes one byte in every `stride`, and gives the memory. */
static inline void *touch(void *memory, int64_t bytes, int64_t stride) {
    CHECK(memory);
    for (int64_t at = 0; at < bytes; at += stride)
        ((volatile char *)memory)[at] = 1;
    return memory;
}

static inline void *touched_malloc(ebb_cache *cache, int64_t bytes) {
    return touch(ebb_cache_malloc(cache, (size_t)bytes), bytes, PAGE);
}

#endif
