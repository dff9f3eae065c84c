/* Working out the condition of an #if, of which some macros may be unknown. */
#ifndef EBB_TEXT_CONDITION_H
#define EBB_TEXT_CONDITION_H

#include "text/macros.h"

typedef struct {
    bool holds;
    const ebb_token
        *unknown; /* A token that the answer depends on and that has no value, or NULL. */
} ebb_verdict;

/* The tokens' macros have been expanded. `0 && X` and `1 || X` are known, whatever X is. */
ebb_verdict ebb_evaluate_condition(ebb_macros *macros, ebb_span tokens);

#endif
