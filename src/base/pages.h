/* The host's virtual memory: private pages that start as zeros. Addresses and sizes are in whole
 * pages unless a comment says otherwise. A call that fails has changed nothing, and sets no
 * message.
 */
#ifndef EBB_BASE_PAGES_H
#define EBB_BASE_PAGES_H

#include "base/os.h"

/* Maps pages wherever the system likes. NULL if it refuses. */
char *ebb_pages_map(size_t size);

typedef enum {
    EBB_PAGES_MAPPED,
    EBB_PAGES_OCCUPIED, /* Something else is mapped in the range. */
    EBB_PAGES_REFUSED
} ebb_pages_outcome;

/* Maps pages at that address. They join the mapping before them, so the process has no more. */
ebb_pages_outcome ebb_pages_map_at(char *start, size_t size);

/* In the middle of a mapping this makes two of one, and Linux allows a process 65,530. */
bool ebb_pages_unmap(char *start, size_t size);

/* Gives the pages' memory back, and keeps them mapped. They are zeros when next touched. */
bool ebb_pages_discard(char *start, size_t size);

/* Makes a mapping of `new_size` bytes, and moves the pages of a range into it, from its second page
 * on. The range is then unmapped, and a mapped page must follow it. NULL if the system cannot. */
char *ebb_pages_move(char *start, size_t size, size_t new_size);

/* The bytes of a range that are in memory. Pages that were only read count too. */
size_t ebb_pages_resident(const char *start, size_t size);

/* As memset to 0, for any range of private memory, but pages that the program is unlikely to write
 * go back to the system or stay there. `may_read` is false for memory from malloc, whose stale
 * bytes a memory checker would not let this read. */
void *ebb_pages_clear(void *start, size_t size, bool may_read);

#endif
