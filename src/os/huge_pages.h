/* Linux's transparent huge pages. On other systems these calls do nothing. They cannot fail, since
 * huge pages only change speed. Addresses and sizes are in whole pages. */
#ifndef EBB_OS_HUGE_PAGES_H
#define EBB_OS_HUGE_PAGES_H

#include "os/sizes.h"

#include <stdbool.h>

#define EBB_HUGE_PAGE (2 * EBB_MIB)

/* Says whether the first touch of a page in the range should bring in a whole huge page. */
void ebb_advise_huge_pages(void *start, size_t size, bool are_wanted);

/* Whether the system gives huge pages to all memory, unasked. The first answer is kept. */
bool ebb_all_memory_gets_huge_pages(void);

/* Moves into huge pages those parts of a range that are *dense*: the program has written nearly all
 * of their pages, so they take no more memory than before. This copies them, which takes about as
 * long as their first touch did. It needs Linux 6.1. */
void ebb_collapse_dense_pages(char *start, size_t size);

#endif
