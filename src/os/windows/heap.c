#include "os/heap.h"

#include "os/sizes.h"

#include <malloc.h>

void *ebb_aligned_malloc(size_t alignment, size_t size) {
    return _aligned_malloc(ebb_larger(size, 1), alignment);
}

void *ebb_aligned_malloc_for_free(size_t alignment, size_t size) {
    (void)alignment;
    return malloc(size);
}

void ebb_aligned_free(void *memory) {
    _aligned_free(memory);
}

size_t ebb_os_usable_size(const void *memory) {
    return memory ? _msize((void *)memory) : 0;
}
