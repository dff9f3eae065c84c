/* The numbers here are bounded by the group `idle` of `make bench`, and by the tests of
 * tests/suites/footprint/phases.c: peak <= 1.2 * malloc's peak + 16 MiB. */
#include "allocator/holder.h"

#include "os/system.h"
#include "os/timer.h"

#include <math.h>
#include <string.h>

/* The budget: the idle bytes that a growth leaves to all other holders together. */
#define SPARED_BYTES (4 * EBB_MIB)

/* Growths add up, and each MiB of them takes this many. More than 1, since the first to go may be
 * pages that nobody wrote. Not all, so that a small growth does not cool a large loop. */
#define TAKEN_PER_BYTE_GROWN 16

/* The timer starts when this much is offered to it, and ends when less than half as much is. */
#define MUCH (16 * EBB_MIB)

/* Its period is never under 0.1 s, which a busy thread may spend waiting for a processor. */
#define SHORTEST_TICK_SECONDS (0.1 / EBB_TICKS_PER_PERIOD)

/* Memory that is needed again later than this is a new need, and no recurrence. */
#define LONGEST_RECURRENCE_SECONDS 60

/* After a recurrence, the idle period is 1.5 times the pause. */
#define PERIODS_PER_PAUSE 1.5

static ebb_holder *holders; /* Under EBB_LOCK_LISTS. */
static atomic_size_t timed_bytes;

/* Offers and losses. */

void ebb_holder_set_offer(ebb_holder *holder, size_t bytes) {
    const bool is_timed = !holder->may_be_captured && isfinite(holder->core->policy.idle_seconds);
    const size_t timed = is_timed ? bytes : 0;
    holder->offered = bytes;
    if (timed != holder->timed)
        timed_bytes += timed - holder->timed;
    holder->timed = timed;
}

size_t ebb_holder_lost_bytes(const ebb_holder *holder) {
    return holder->lost > 0 && ebb_os_seconds() - holder->lost_at < LONGEST_RECURRENCE_SECONDS
               ? holder->lost
               : 0;
}

static void note_loss(ebb_holder *holder, size_t bytes, double seconds_unused) {
    if (bytes == 0)
        return;
    holder->lost = ebb_holder_lost_bytes(holder) + bytes;
    holder->rests_since_loss = true;
    holder->lost_at = ebb_os_seconds() - seconds_unused;
}

void ebb_holder_note_expiry(ebb_holder *holder, size_t bytes) {
    if (bytes == 0)
        return;
    note_loss(holder, bytes, ebb_policy_period(&holder->core->policy));
    holder->kept = ebb_beyond(holder->kept, bytes);
    if (holder->kept == 0)
        holder->core->policy.stretched_seconds = 0;
}

void ebb_holder_start_afresh(ebb_holder *holder) {
    ebb_holder_set_offer(holder, 0);
    holder->lost = 0;
    holder->kept = 0;
}

void ebb_holder_note_growth(ebb_holder *holder, size_t bytes) {
    holder->thread = ebb_thread_token();
    holder->rests_since_loss = false;
    const size_t regained = ebb_smaller(ebb_holder_lost_bytes(holder), bytes);
    if (regained == 0)
        return;
    holder->lost -= regained;
    holder->kept += regained;
    ebb_policy_stretch(&holder->core->policy,
                       PERIODS_PER_PAUSE * (ebb_os_seconds() - holder->lost_at));
}

/* Visiting. */

typedef struct round_of_visits {
    void (*visit)(struct round_of_visits *round, ebb_holder *holder);
    /* Asked without the holder's lock. */
    bool (*wants)(struct round_of_visits *round, const ebb_holder *holder);
    ebb_place wanted;          /* The memory that is about to grow, or was refused. */
    const ebb_holder *grower;  /* May be NULL. */
    size_t bytes;              /* That are still to be taken. */
    size_t spared;             /* That may still stay idle. */
    double seconds_until_next; /* For the timer. */
} round_of_visits;

/* Releasing waits for the stream, which would ruin a capture that another thread had just begun. */
static bool may_be_captured(const ebb_core *core) {
    const ebb_per_stream *each = core->home;
    while (each && !each->empty_block.stream->may_capture)
        each = each->next;
    return each != NULL;
}

static void visit(round_of_visits *round, ebb_holder *holder) {
    const ebb_core *core = holder->core;
    const ebb_saved_error callers = ebb_save_error();
    holder->may_be_captured = may_be_captured(core);
    if (core->is_frozen || !ebb_device_is_reachable(ebb_core_stream(core)->device))
        ebb_holder_set_offer(holder, 0);
    else if (holder->may_be_captured && holder->thread != ebb_thread_token())
        ebb_holder_set_offer(holder, holder->offered);
    else
        round->visit(round, holder);
    if (ebb_last_status() != callers.status || strcmp(ebb_last_error(), callers.message) != 0)
        ebb_restore_error(&callers);
}

/* A holder that is locked stays in the list. A twin shares the lock that its grower holds. */
static void visit_list(round_of_visits *round, bool on_host) {
    ebb_lock(EBB_LOCK_LISTS);
    for (ebb_holder *each = holders; each && round->bytes > 0; each = each->next) {
        const bool is_twin = round->grower && each->core == round->grower->core;
        if (each == round->grower || each->offered == 0 ||
            ebb_device_has(each->place.device, EBB_TRAIT_HOST) != on_host ||
            !round->wants(round, each) || !(is_twin || each->kind->try_lock(each)))
            continue;
        ebb_unlock(EBB_LOCK_LISTS);
        visit(round, each);
        ebb_lock(EBB_LOCK_LISTS);
        if (!is_twin)
            each->kind->unlock(each);
    }
    ebb_unlock(EBB_LOCK_LISTS);
}

/* A fork waits for a visit on the CPU, so that the child finds its pools whole. It cannot wait for
 * a visit on a device, whose driver may be what is forking. */
static void visit_all(round_of_visits *round) {
    ebb_lock(EBB_LOCK_VISITS);
    visit_list(round, true);
    ebb_unlock(EBB_LOCK_VISITS);
    visit_list(round, false);
}

/* For a growth, or after a refusal. */

static bool is_host_memory(ebb_place place) {
    return !place.device->facts.is_gpu || ebb_device_has(place.device, EBB_TRAIT_SHARES_MEMORY) ||
           place.memory != EBB_MEMORY_DEVICE;
}

static bool competes(round_of_visits *round, const ebb_holder *holder) {
    return holder->place.device == round->wanted.device ||
           (is_host_memory(holder->place) && is_host_memory(round->wanted));
}

/* Spends the budget on that many bytes, if they fit in what is left of it. */
static bool spare(round_of_visits *round, size_t bytes) {
    const bool fits = bytes <= round->spared;
    round->spared -= fits ? bytes : 0;
    return fits;
}

static bool may_exceed_budget(round_of_visits *round, const ebb_holder *holder) {
    return competes(round, holder) && !spare(round, ebb_beyond(holder->offered, holder->kept));
}

static void take_unkept(round_of_visits *round, ebb_holder *holder) {
    const size_t unkept = ebb_beyond(holder->kind->idle_bytes(holder), holder->kept);
    if (!isfinite(holder->core->policy.idle_seconds) || spare(round, unkept))
        return;
    const size_t held = holder->core->budget.held_bytes;
    note_loss(holder, holder->kind->release(holder, ebb_smaller(unkept, round->bytes)), 0);
    const size_t released = held - holder->core->budget.held_bytes;
    round->bytes = ebb_beyond(round->bytes, released);
    ebb_holder_set_offer(holder, ebb_beyond(holder->offered, released));
}

static void make_way(ebb_place wanted, const ebb_holder *grower, size_t bytes) {
    static atomic_size_t unanswered[2]; /* On devices, and in the host's memory. */
    atomic_size_t *grown = &unanswered[is_host_memory(wanted)];
    if (atomic_fetch_add(grown, bytes) + bytes < EBB_MIB)
        return;
    const size_t growth = atomic_exchange(grown, 0);
    const size_t most = TAKEN_PER_BYTE_GROWN * growth;
    round_of_visits round = {take_unkept, may_exceed_budget, wanted, grower, most, SPARED_BYTES, 0};
    visit_all(&round);
    if (is_host_memory(wanted))
        ebb_loans_recall(ebb_beyond(growth, most - round.bytes));
}

void ebb_holder_make_way(ebb_holder *holder, size_t bytes) {
    ebb_holder_note_growth(holder, bytes);
    if (holder->frees_unseen)
        ebb_holder_offer(holder, holder->core->budget.held_bytes + bytes);
    make_way(holder->place, holder, bytes);
}

static void make_way_for_block(const ebb_block *block, size_t bytes) {
    make_way(ebb_block_place(block), NULL, bytes);
}

static void take_all(round_of_visits *round, ebb_holder *holder) {
    (void)round;
    note_loss(holder, holder->kind->release(holder, holder->kind->idle_bytes(holder)), 0);
}

void ebb_holder_give_up(ebb_holder *holder) {
    if (isfinite(holder->core->policy.idle_seconds))
        take_all(NULL, holder);
}

static void reclaim(const ebb_device *device) {
    visit_all(
        &(round_of_visits){take_all, competes, {device, EBB_MEMORY_DEVICE}, .bytes = SIZE_MAX});
}

/* Around a fork. */

/* Linux will not fork a process that has one mapping larger than its memory. */
static bool is_vast(round_of_visits *round, const ebb_holder *holder) {
    (void)round;
    const ebb_device *device = holder->place.device;
    return ebb_device_has(device, EBB_TRAIT_HOST) &&
           holder->offered > device->facts.memory_bytes / 2;
}

void ebb_make_way_for_fork(void) {
    visit_all(&(round_of_visits){take_all, is_vast, .bytes = SIZE_MAX});
}

static bool any(round_of_visits *round, const ebb_holder *holder) {
    (void)round, (void)holder;
    return true;
}

static void take_inherited(round_of_visits *round, ebb_holder *holder) {
    if (holder->timed == 0)
        return;
    holder->frees_unseen = false; /* The next free must come to start the child's timer. */
    take_all(round, holder);
    ebb_holder_set_offer(holder, ebb_smaller(holder->offered, holder->core->budget.held_bytes));
}

/* The child has no timer, and would have to copy each idle page before it could use it. */
static void release_inherited(void) {
    if (timed_bytes >= MUCH)
        visit_list(&(round_of_visits){take_inherited, any, .bytes = SIZE_MAX}, true);
}

/* The timer. */

static size_t record_need(ebb_holder *holder) {
    size_t *needs = holder->needs;
    memmove(needs + 1, needs, sizeof holder->needs - sizeof *needs);
    needs[0] = holder->kind->read_need(holder);
    size_t most = 0;
    for (size_t i = 0; i < EBB_COUNT_OF(holder->needs); i++)
        most = ebb_larger(most, needs[i]);
    return most;
}

/* A use is recorded at the tick after it, and forgotten 7 ticks later: within one period. */
static void take_unneeded(round_of_visits *round, ebb_holder *holder) {
    const double now = (double)ebb_os_nanoseconds() * 1e-9;
    const double spacing = ebb_policy_period(&holder->core->policy) / EBB_TICKS_PER_PERIOD;
    if (now >= holder->last_tick + spacing && holder->timed > 0) {
        holder->last_tick = now;
        const size_t need = record_need(holder);
        if (need == 0)
            ebb_holder_set_offer(holder, 0);
        ebb_holder_note_expiry(holder, holder->kind->release_unneeded(holder, need));
        ebb_holder_set_offer(holder, ebb_smaller(holder->offered, holder->core->budget.held_bytes));
    }
    if (holder->last_tick + spacing - now < round->seconds_until_next)
        round->seconds_until_next = holder->last_tick + spacing - now;
}

static double tick(void) {
    round_of_visits round = {take_unneeded, any, .bytes = SIZE_MAX, .seconds_until_next = INFINITY};
    visit_all(&round);
    const bool all_were_busy = isinf(round.seconds_until_next);
    return all_were_busy || round.seconds_until_next < SHORTEST_TICK_SECONDS
               ? SHORTEST_TICK_SECONDS
               : round.seconds_until_next;
}

static bool needs_timer(void) {
    return timed_bytes >= MUCH / 2;
}

void ebb_watch_idle_memory(void) {
    static const ebb_timer_job job = {tick, needs_timer, release_inherited};
    if (timed_bytes >= MUCH)
        ebb_timer_start(&job);
}

/* The list. */

void ebb_holder_join(ebb_holder *holder, const ebb_holder_kind *kind, ebb_core *core) {
    static ebb_reclaimer reclaimer = {.reclaim = reclaim, .make_way = make_way_for_block};
    ebb_add_reclaimer(&reclaimer);
    ebb_lock(EBB_LOCK_LISTS);
    *holder = (ebb_holder){.kind = kind,
                           .core = core,
                           .place = ebb_block_place(&core->home->empty_block),
                           .next = holders};
    if (holders)
        holders->previous = holder;
    holders = holder;
    ebb_unlock(EBB_LOCK_LISTS);
}

void ebb_holder_leave(ebb_holder *holder) {
    ebb_holder_set_offer(holder, 0);
    ebb_lock(EBB_LOCK_LISTS);
    *(holder->previous ? &holder->previous->next : &holders) = holder->next;
    if (holder->next)
        holder->next->previous = holder->previous;
    ebb_unlock(EBB_LOCK_LISTS);
}
