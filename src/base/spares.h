/* A queue of the structs of ended pools, streams or caches. A handle is its struct's address, so a
 * call on an ended one is refused for as long as the struct is not reused. The queue holds the
 * newest ones back for that purpose. The caller does the locking. */
#ifndef EBB_BASE_SPARES_H
#define EBB_BASE_SPARES_H

#include <stdbool.h>
#include <stddef.h>

/* A struct has under 1 KiB. */
#define EBB_SPARES_HELD_BACK 1024

typedef struct ebb_spare {
    struct ebb_spare *newer;
    void *whole; /* The struct that this is a member of. */
} ebb_spare;

/* All zeros is an empty queue. */
typedef struct {
    ebb_spare *oldest;
    ebb_spare *newest;
    size_t count;
} ebb_spares;

void ebb_spares_put(ebb_spares *spares, ebb_spare *spare, void *whole);

/* Gives the oldest struct that is not held back and that suits, or NULL. With no test, any does. */
typedef bool ebb_spare_test(void *whole, const void *context);
void *ebb_spares_take(ebb_spares *spares, ebb_spare_test *suits, const void *context);

#endif
