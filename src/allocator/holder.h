/* The process's one budget of idle memory. A *holder* is a cache, a workspace, or one stack of a
 * pool. It *offers* the memory that may be idle, and other threads then *visit* it, under its lock,
 * to take that memory back:
 *
 * - Whoever is about to grow takes what the others have idle, beyond a few MiB for them all.
 * - Whoever was refused takes everything.
 * - The timer thread takes what a whole idle period did not need.
 *
 * Taking memory that is needed again was a mistake, and is not repeated. The holder then *keeps*
 * that many idle bytes from those who grow, and its idle period stretches to cover the pause.
 *
 * A visitor only tries a holder's lock, so it may hold one of its own. */
#ifndef EBB_ALLOCATOR_HOLDER_H
#define EBB_ALLOCATOR_HOLDER_H

#include "allocator/core.h"
#include "allocator/loans.h"

/* The timer looks at a holder this many times in an idle period. */
#define EBB_TICKS_PER_PERIOD 8

/* All but the first two are called under the holder's lock. Those that release memory give how
 * many of the released bytes had been in use. */
typedef struct {
    bool (*try_lock)(ebb_holder *holder);
    void (*unlock)(ebb_holder *holder);
    size_t (*idle_bytes)(ebb_holder *holder);
    size_t (*release)(ebb_holder *holder, size_t bytes);
    /* The most bytes that were in use since the last call, or 0 if no use began or ended. */
    size_t (*read_need)(ebb_holder *holder);
    /* For a need of 0, releases all that is idle. */
    size_t (*release_unneeded)(ebb_holder *holder, size_t need);
} ebb_holder_kind;

/* Changed under the holder's lock. */
struct ebb_holder {
    const ebb_holder_kind *kind;
    ebb_core *core;
    ebb_place place;
    ebb_holder *next; /* These two are under EBB_LOCK_LISTS. */
    ebb_holder *previous;

    atomic_size_t offered; /* No fewer bytes than are idle, or 0 if none may be taken. */
    size_t timed;          /* The same, or 0 if the timer may take none. */
    bool frees_unseen;    /* Memory may become idle with no call, so all that is held is offered. */
    const void *thread;   /* Tells the thread that last made it grow. */
    bool may_be_captured; /* At the last visit, the program could have captured a stream of it. */

    size_t lost;           /* Bytes that were taken, and have not been needed again. */
    double lost_at;        /* When they were last in use. */
    bool rests_since_loss; /* No large use has followed. */
    atomic_size_t kept;

    size_t needs[EBB_TICKS_PER_PERIOD - 1]; /* At the last ticks, newest first. */
    double last_tick;
};

/* Hold the holder's lock for these and the rest. */
void ebb_holder_join(ebb_holder *holder, const ebb_holder_kind *kind, ebb_core *core);
void ebb_holder_leave(ebb_holder *holder);

/* Sets the offer. Call ebb_watch_idle_memory once the lock is released. */
void ebb_holder_set_offer(ebb_holder *holder, size_t bytes);

/* An offer stands until a visitor lowers it, so a warm loop writes nothing that threads share. */
static inline void ebb_holder_offer(ebb_holder *holder, size_t bytes) {
    if (bytes > atomic_load_explicit(&holder->offered, memory_order_relaxed))
        ebb_holder_set_offer(holder, bytes);
}

/* For memory that the holder released by itself, because an idle period did not need it. */
void ebb_holder_note_expiry(ebb_holder *holder, size_t bytes);

/* Releases all the holder's idle memory as a visitor would, unless it is never to go back. */
void ebb_holder_give_up(ebb_holder *holder);

/* For after the program's own trim: withdraws the offer, and forgets what was lost and kept. */
void ebb_holder_start_afresh(ebb_holder *holder);

/* The bytes that were taken lately, and that the program may still count on. */
size_t ebb_holder_lost_bytes(const ebb_holder *holder);

/* Whether the pages under a new array of that size may be lent (see loans.h). An allocator that
 * holds little cannot leave many unwritten. A loan splits huge pages, and with the setting `always`
 * no survey would join them again. */
static inline bool ebb_holder_may_lend(const ebb_holder *holder, size_t bytes) {
    const ebb_core *core = holder->core;
    return bytes >= EBB_LEAST_LENT && core->budget.held_bytes >= EBB_LARGE_LOAN &&
           bytes > holder->kept && !core->is_frozen && core->policy.idle_seconds != EBB_NEVER &&
           core->policy.huge_pages != EBB_HUGE_PAGES_ALWAYS && ebb_core_has_arrays_in_pages(core);
}

/* Call before the holder obtains that many more bytes. */
void ebb_holder_make_way(ebb_holder *holder, size_t bytes);

/* The part of that which only keeps the books, for a holder that has made way by other means. */
void ebb_holder_note_growth(ebb_holder *holder, size_t bytes);

/* Takes idle memory that might make the system refuse a fork. Hold no lock. */
void ebb_make_way_for_fork(void);

/* Starts the timer thread if much is offered. Hold no lock. */
void ebb_watch_idle_memory(void);

#endif
