/* A quarantine is a queue of released guarded arrays. They are held back from reuse, so that a late
 * write lands in poison, and not in another array.
 *
 * An array is not reused until a *quota* of bytes has been released after it. The quota is the most
 * bytes, with guards, that have lived at once, and at least 4 MiB. Damage that any call finds is
 * kept for ebb_quarantine_report. One thread at a time uses a quarantine. Quarantines on the CPU
 * are also inspected when the process exits. */
#ifndef EBB_CHECK_QUARANTINE_H
#define EBB_CHECK_QUARANTINE_H

#include "check/guarded.h"

typedef struct ebb_quarantine ebb_quarantine;

/* For the stream and the kind of memory of that block. NULL if the host is out of memory. */
ebb_quarantine *ebb_quarantine_create(const ebb_block *empty_block);

/* Frees the arrays that are still held back, and reports no damage. NULL is ignored. */
void ebb_quarantine_destroy(ebb_quarantine *quarantine);

/* Points `array` at poisoned memory between guards: an old guarded array's, or a new one's. Gives
 * NULL, and leaves `array` alone, if the device is full or a graph is being captured. */
ebb_guarded *ebb_quarantine_take(ebb_quarantine *quarantine, ebb_array *array, size_t bytes,
                                 const char *site);

/* Releases a guarded array, and puts it at the end of the queue. */
void ebb_quarantine_admit(ebb_quarantine *quarantine, ebb_guarded *guarded,
                          const ebb_ending *ending);

/* Inspects the arrays that were admitted since the last call. */
void ebb_quarantine_inspect_recent(ebb_quarantine *quarantine);

/* Inspects and frees the oldest arrays, until at most two quotas are held back. */
void ebb_quarantine_bound(ebb_quarantine *quarantine);

/* Inspects and frees all the arrays. */
void ebb_quarantine_flush(ebb_quarantine *quarantine);

/* Fails with the first damage that was found since the last call. NULL has no damage. */
ebb_status ebb_quarantine_report(ebb_quarantine *quarantine);

#endif
