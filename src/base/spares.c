#include "base/spares.h"

void ebb_spares_put(ebb_spares *spares, ebb_spare *spare, void *whole) {
    *spare = (ebb_spare){NULL, whole};
    *(spares->newest ? &spares->newest->newer : &spares->oldest) = spare;
    spares->newest = spare;
    spares->count++;
}

void *ebb_spares_take(ebb_spares *spares, ebb_spare_test *suits, const void *context) {
    ebb_spare **slot = &spares->oldest;
    for (size_t left = spares->count; left > EBB_SPARES_HELD_BACK; left--) {
        ebb_spare *spare = *slot;
        if (!suits || suits(spare->whole, context)) {
            *slot = spare->newer;
            spares->count--;
            return spare->whole;
        }
        slot = &spare->newer;
    }
    return NULL;
}
