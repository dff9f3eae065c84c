/* The C library's heap, beyond what standard C offers on every system. */
#ifndef EBB_OS_HEAP_H
#define EBB_OS_HEAP_H

#include <stddef.h>
#include <stdint.h>

/* The alignment is a power of two. NULL sets errno. */
void *ebb_aligned_malloc(size_t alignment, size_t size);

/* Like calloc, for any size, but no other allocation shares its cache lines, and it has huge pages
 * if it is large. */
void *ebb_calloc_unshared(size_t size);

/* For the memory of those two, or NULL. */
void ebb_aligned_free(void *memory);

/* Like ebb_aligned_malloc, but the memory goes to plain free. That limits the alignment. */
void *ebb_aligned_malloc_for_free(size_t alignment, size_t size);
#ifdef _WIN32
#define EBB_MOST_ALIGNMENT_FOR_FREE 16
#else
#define EBB_MOST_ALIGNMENT_FOR_FREE SIZE_MAX
#endif

/* Of memory that may go to free. 0 for NULL. */
size_t ebb_os_usable_size(const void *memory);

#endif
