/* Making the library drop the plans of expressions. */
#ifndef PLANS_H
#define PLANS_H

#include "support/test.h"

/* Evaluates, on the CPU, far more texts than the library or this thread keeps. */
static inline void crowd_out_plans(void) {
    static char texts[1024][24];
    EBB_SCOPE(s);
    const ebb_array x = ebb_zeros(s, EBB_F32, 1);
    for (size_t i = 0; i < 4 * COUNT_OF(texts); i++) {
        char *text = texts[i % COUNT_OF(texts)];
        snprintf(text, sizeof *texts, "x = %zu", i);
        CHECK_OK(ebb_assign(text, x));
    }
}

#endif
