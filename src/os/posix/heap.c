#include "os/heap.h"

#include "os/sizes.h"

#include <errno.h>
#include <stdlib.h>

#ifdef __APPLE__
#include <malloc/malloc.h>
#define malloc_usable_size malloc_size
#else
#include <malloc.h>
#endif

void *ebb_aligned_malloc(size_t alignment, size_t size) {
    void *memory;
    const int failure = posix_memalign(&memory, ebb_larger(alignment, sizeof memory), size);
    if (!failure)
        return memory;
    errno = failure;
    return NULL;
}

void *ebb_aligned_malloc_for_free(size_t alignment, size_t size) {
    return ebb_aligned_malloc(alignment, size);
}

void ebb_aligned_free(void *memory) {
    free(memory);
}

size_t ebb_os_usable_size(const void *memory) {
    return malloc_usable_size((void *)memory);
}
