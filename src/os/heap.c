#include "os/heap.h"

#include "os/huge_pages.h"

#include <string.h>

void *ebb_calloc_unshared(size_t size) {
    const size_t line = 128; /* Apple's cache line, and the pair that x86 prefetches together. */
    size = ebb_round_up(size, line);
    void *memory = ebb_aligned_malloc(size < EBB_HUGE_PAGE ? line : EBB_HUGE_PAGE, size);
    if (!memory)
        return NULL;
    if (size >= EBB_HUGE_PAGE)
        ebb_advise_huge_pages(memory, ebb_round_down(size, EBB_HUGE_PAGE), true);
    return memset(memory, 0, size);
}
