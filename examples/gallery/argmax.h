/* The largest element and its index: a reduction over a struct, with a combiner of its own. */
#ifndef ARGMAX_H
#define ARGMAX_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("gallery/argmax.h");

typedef struct {
    float value;
    int64_t index;
} candidate;

/* A NaN beats every number, as with EBB_MAX. */
static inline bool beats(float a, float b) {
    return a > b || (isnan(a) && !isnan(b));
}

/* The lower index wins a tie, so that the order of the two arguments does not matter. */
static inline candidate better(candidate a, candidate b) {
    return beats(a.value, b.value) || (!beats(b.value, a.value) && a.index < b.index) ? a : b;
}

EBB_REDUCTION(argmax, (i), candidate, better, const EBB_ARRAY(float, 1) x) {
    candidate here = {ebb_at(x, i), i};
    return here;
}

#endif
