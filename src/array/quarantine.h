/* Guarded arrays that were released, and are held back so that a late write lands in no other
 * array.
 *
 * None is reused until a *span* more has been released after it. That is the most bytes, with their
 * guards, that have lived at once, and at least 4 MiB. One thread at a time uses a quarantine.
 * Those on the CPU are also inspected when the process exits. */
#ifndef EBB_ARRAY_QUARANTINE_H
#define EBB_ARRAY_QUARANTINE_H

#include "array/guarded.h"

typedef struct ebb_quarantine ebb_quarantine;

/* For memory of the kind of an empty block. NULL if the host is out of memory. */
ebb_quarantine *ebb_quarantine_create(const ebb_block *kind);

/* Frees what it still holds, and reports no damage. NULL is ignored. */
void ebb_quarantine_destroy(ebb_quarantine *quarantine);

/* Places an array that was laid out in poisoned memory between guards. NULL if there is none to be
 * had, as during a graph capture. */
ebb_guarded *ebb_quarantine_take(ebb_quarantine *quarantine, ebb_array *array, size_t bytes,
                                 const char *site);

void ebb_quarantine_admit(ebb_quarantine *quarantine, ebb_guarded *guarded,
                          const ebb_ending *ending);

/* Inspects those that were admitted since the last call. */
void ebb_quarantine_patrol(ebb_quarantine *quarantine);

/* These inspect and free the oldest, until two spans are held, or nothing. */
void ebb_quarantine_bound(ebb_quarantine *quarantine);
void ebb_quarantine_flush(ebb_quarantine *quarantine);

/* Fails with the first damage that was found since the last call. NULL has none. */
ebb_status ebb_quarantine_report(ebb_quarantine *quarantine);

/* If a dead array is held back anywhere, tells where it came from and what ended it. */
bool ebb_quarantine_recall(const ebb_array *array, ebb_site *acquired_at, ebb_site *released_by);

#endif
