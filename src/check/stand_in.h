/* A stand-in is memory that an array gets in place of its allocator's own, so that misuse of the
 * array can be caught. In mode check it is a guarded array. Under ASan or Valgrind it comes from
 * malloc, which those tools check by themselves.
 *
 * The allocator still sets its own memory aside for the array, and leaves that unused. So its
 * statistics, limits and failures are the same as without checks. */
#ifndef EBB_CHECK_STAND_IN_H
#define EBB_CHECK_STAND_IN_H

#include "check/quarantine.h"

/* At most one member is set. All zeros means that the array has no stand-in. */
typedef struct {
    ebb_guarded *guarded;
    ebb_block from_malloc;
} ebb_stand_in;

static inline bool ebb_has_stand_in(const ebb_stand_in *stand_in) {
    return stand_in->guarded || stand_in->from_malloc.size > 0;
}

/* These two point an array, which lies in its allocator's memory, at a stand-in. If no stand-in can
 * be had, the array stays where it is. The second makes the quarantine if that is NULL. */
void ebb_stand_in_from_malloc(ebb_stand_in *stand_in, ebb_array *array, size_t bytes);
void ebb_stand_in_guard(ebb_stand_in *stand_in, ebb_quarantine **quarantine, ebb_array *array,
                        size_t bytes, const char *site);

/* Frees malloc's memory, or admits the guarded array to the quarantine. */
void ebb_stand_in_release(ebb_stand_in *stand_in, ebb_quarantine *quarantine,
                          const ebb_ending *ending);

#endif
