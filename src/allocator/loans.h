/* A new array that lies on an earlier one's pages keeps them resident, as a loop's second pass
 * must. But it may never write them, where malloc's would have taken no memory. So those pages are
 * only *lent* to it: they are made lazy (see os/lazy_pages.h), and a later growth *recalls* the
 * ones that are still unwritten.
 *
 * A loan costs about two passes over the array. So a range is lent only at its first two uses, and
 * all loans end once they have cost enough. These calls need no lock. */
#ifndef EBB_ALLOCATOR_LOANS_H
#define EBB_ALLOCATOR_LOANS_H

#include "allocator/core.h"
#include "base/sparse.h"

/* malloc would also put a smaller array on an earlier one's pages. */
#define EBB_LEAST_LENT EBB_LEAST_MAPPED_ALONE

/* A large loan leaves out the huge pages that an array shares with its neighbours. From this size
 * on, those are under a quarter of it on average. */
#define EBB_LARGE_LOAN (8 * EBB_MIB)

/* For a new array that is zero, or has not been written yet. Ask ebb_holder_may_lend first. */
void ebb_lend(char *start, size_t size);

/* How many loans the process has made. */
uint64_t ebb_loans_made(void);

/* Gives back about that many bytes of lent pages, if so many are unwritten. */
void ebb_loans_recall(size_t bytes);

/* Keeps later recalls away from the allocator's pages. Hold its lock. */
void ebb_loans_cancel(ebb_core *core);

/* For a survey, whose huge pages would make lent ones count as written. It passes over a live
 * array's loan once, since the program may be about to write it, and recalls it the next time.
 * Ranges smaller than a huge page may be left out. Hold the allocator's lock. */
void ebb_loans_visit_unlent_pages(ebb_core *core, ebb_pages_visitor *visit);

#endif
