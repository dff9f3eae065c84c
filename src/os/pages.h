/* The host's virtual memory: private pages that start as zeros. Addresses and sizes are in whole
 * pages unless a comment says otherwise. A call that fails has changed nothing, and sets no
 * message.
 */
#ifndef EBB_OS_PAGES_H
#define EBB_OS_PAGES_H

#include "os/system.h"

/* Maps pages wherever the system likes, as a span of that size. NULL if it refuses. */
char *ebb_pages_map(size_t size);

/* An address from which the system maps downwards, or one below all that it keeps for itself. Any
 * copy of ebbpool in the process gets the same. */
uintptr_t ebb_pages_of_system(void);

typedef enum {
    EBB_PAGES_MAPPED,
    EBB_PAGES_OCCUPIED, /* Something else is mapped in the range. */
    EBB_PAGES_REFUSED
} ebb_pages_outcome;

/* Maps `size` bytes at that address, which is a multiple of 64 KiB. They start a *span*, in which
 * pages may then be mapped and unmapped. Only Windows reserves the span's other addresses. */
ebb_pages_outcome ebb_pages_begin_span(char *start, size_t size, size_t span);

/* For a span whose pages are all unmapped. */
void ebb_pages_end_span(char *start);

/* Maps pages of a span. They join the mapping before them, so the process has no more. */
ebb_pages_outcome ebb_pages_map_at(char *start, size_t size);

/* In the middle of a mapping this makes two of one, and Linux allows a process 65,530. */
bool ebb_pages_unmap(char *start, size_t size);

/* Gives the pages' memory back, and keeps them mapped. They are zeros when next touched. */
bool ebb_pages_discard(char *start, size_t size);

/* Windows charges for every mapped page, touched or not, and has no limit on mappings. So there
 * pages go back only by being unmapped. */
#ifdef _WIN32
#define EBB_CAN_DISCARD_PAGES false
#else
#define EBB_CAN_DISCARD_PAGES true
#endif

/* The same, but only on Linux, and not for pages that the program has locked. It is safe while
 * other threads read the pages. */
bool ebb_pages_drop(char *start, size_t size);

/* Tries that for the whole pages inside any range. The range's other bytes stay as they are. */
void ebb_pages_drop_within(void *start, size_t size);

/* Brings the pages into memory as writes would, where Linux is new enough. */
void ebb_pages_populate(char *start, size_t size);

/* Makes a mapping of `new_size` bytes, and moves the pages of a range into it, from its second page
 * on. The range is then unmapped, and a mapped page must follow it. NULL if the system cannot. */
char *ebb_pages_move(char *start, size_t size, size_t new_size);

/* Sets the lowest bit of a byte for each page that is in memory, and clears it for the others.
 * False if the system does not say. */
bool ebb_pages_find_resident(char *start, size_t size, unsigned char *states);
#define EBB_MOST_PAGES_ASKED 1024

typedef void ebb_pages_visitor(char *start, size_t size, void *context);

/* Visits each run of a range's pages that are in memory, in order. Pages that were only read count
 * too. Those that are not in memory may be in swap, and so need not be zeros.
 *
 * This serves to choose pages to drop. Where none can be, it asks nothing, and visits them all. */
void ebb_pages_visit_resident(char *start, size_t size, ebb_pages_visitor *visit, void *context);

/* The bytes of those runs. */
size_t ebb_pages_resident(const char *start, size_t size);

/* The same for a report, on every system. */
size_t ebb_pages_measure_resident(const char *start, size_t size);

#endif
