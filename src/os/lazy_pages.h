/* A *lazy* page keeps its memory, but Linux may take that back, and leave zeros, until the page is
 * next written. That write takes no page fault. On other systems these calls do nothing. */
#ifndef EBB_OS_LAZY_PAGES_H
#define EBB_OS_LAZY_PAGES_H

#include "os/huge_pages.h"

/* For whole private pages that are zero, or whose contents do not matter. */
void ebb_pages_make_lazy(char *start, size_t size);

/* Has Linux take back the pages that are still lazy in a range of whole huge pages, from its end
 * on. It stops after `most` bytes, or at a huge page whose sample has few lazy pages.
 * Gives about how many bytes went back, and cuts `*size` to the part that it has not looked at.
 *
 * It loses nothing that was written, so the range may be in use, or have been unmapped since. */
size_t ebb_pages_take_lazy(char *start, size_t *size, size_t most);

#endif
