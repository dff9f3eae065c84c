/* In mode check and under a sanitizer, pools and caches keep their books as in any other mode, so
 * their figures, limits and failures are the same. But each array is handed other memory, which can
 * be watched. */
#ifndef EBB_ACCOUNT_STAND_IN_H
#define EBB_ACCOUNT_STAND_IN_H

#include "account/policy.h"
#include "array/quarantine.h"

/* At most one of the two. All zeros is neither. */
typedef struct {
    ebb_guarded *guarded;
    ebb_block from_malloc;
} ebb_stand_in;

static inline bool ebb_policy_watches(const ebb_policy *policy) {
    return policy->mode == EBB_MODE_CHECK || policy->is_sanitized;
}

/* Each moves an array that has been placed, if it can. The quarantine is made if it is NULL. */
void ebb_stand_in_from_malloc(ebb_stand_in *stand_in, ebb_array *array, size_t bytes);
void ebb_stand_in_guard(ebb_stand_in *stand_in, ebb_quarantine **quarantine, ebb_array *array,
                        size_t bytes, const char *site);

void ebb_stand_in_release(ebb_stand_in *stand_in, ebb_quarantine *quarantine,
                          const ebb_ending *ending);

#endif
