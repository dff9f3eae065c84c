#include "check/quarantine.h"

#include "base/error.h"
#include "os/thread.h"

#include <stdlib.h>

/* How many of the oldest arrays a take tries to reuse, so that its cost is bounded. */
#define MAX_CANDIDATES 64

#define LEAST_QUOTA (4 * EBB_MIB)

struct ebb_quarantine {
    ebb_quarantine *next;
    ebb_block empty_block;
    /* Held to change the queue. Other threads only try this lock, to read the queue. */
    ebb_mutex lock;
    ebb_guarded *oldest;
    ebb_guarded **end;
    ebb_guarded *first_recent; /* It and all newer arrays are yet to be inspected. */
    size_t bytes;              /* Of the blocks in the queue. */
    size_t live_bytes;         /* Of the blocks that were taken, and are not yet admitted. */
    size_t quota;
    ebb_saved_error damage;
};

/* Under EBB_LOCK_LISTS. */
static ebb_quarantine *quarantines;
static bool inspects_at_exit;

/* Visits the arrays of every quarantine, until a visit gives true. A quarantine that is locked is
 * passed over, since after a fork its lock would never come free. */
static bool search_all(bool (*visit)(ebb_guarded *, void *), void *context) {
    bool found = false;
    ebb_lock(EBB_LOCK_LISTS);
    for (ebb_quarantine *quarantine = quarantines; quarantine && !found;
         quarantine = quarantine->next) {
        if (!ebb_mutex_try_lock(&quarantine->lock))
            continue;
        for (ebb_guarded *held = quarantine->oldest; held && !found; held = held->next)
            found = visit(held, context);
        ebb_mutex_unlock(&quarantine->lock);
    }
    ebb_unlock(EBB_LOCK_LISTS);
    return found;
}

/* Arrays on a device are left out, because its driver may be gone when the process exits. */
static bool is_damaged_on_host(ebb_guarded *held, void *unused) {
    (void)unused;
    return ebb_stream_is_host(held->block.stream) && ebb_guarded_inspect(held) != EBB_OK;
}

static void inspect_at_exit(void) {
    if (search_all(is_damaged_on_host, NULL))
        ebb_raise();
}

typedef struct {
    const ebb_array *array;
    ebb_site *acquired_at;
    ebb_site *released_by;
} inquiry;

static bool is_the_array_asked_about(ebb_guarded *held, void *context) {
    const inquiry *asked = context;
    if (&held->block != asked->array->internal_block ||
        held->array.internal_lifetime != asked->array->internal_lifetime ||
        (held->array.internal_generation ^ asked->array->internal_generation) >=
            EBB_INTERNAL_GENERATION_STEP)
        return false;
    *asked->acquired_at = held->acquired_at;
    *asked->released_by = held->ending.site;
    return true;
}

/* If a dead array is in any quarantine, tells where it was acquired and what released it. */
static bool find_history(const ebb_array *array, ebb_site *acquired_at, ebb_site *released_by) {
    return search_all(is_the_array_asked_about, &(inquiry){array, acquired_at, released_by});
}

ebb_quarantine *ebb_quarantine_create(const ebb_block *empty_block) {
    ebb_quarantine *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    made->empty_block = *empty_block;
    made->quota = LEAST_QUOTA;
    made->end = &made->oldest;
    ebb_mutex_init(&made->lock);
    ebb_find_array_history = find_history;
    ebb_lock(EBB_LOCK_LISTS);
    made->next = quarantines;
    quarantines = made;
    inspects_at_exit = inspects_at_exit || ebb_at_process_exit(inspect_at_exit);
    ebb_unlock(EBB_LOCK_LISTS);
    return made;
}

void ebb_quarantine_destroy(ebb_quarantine *quarantine) {
    if (!quarantine)
        return;
    ebb_lock(EBB_LOCK_LISTS);
    ebb_quarantine **slot = &quarantines;
    while (*slot != quarantine)
        slot = &(*slot)->next;
    *slot = quarantine->next;
    ebb_unlock(EBB_LOCK_LISTS);
    ebb_quarantine_flush(quarantine);
    for (ebb_guarded *lost = quarantine->oldest, *next; lost; lost = next) {
        next = lost->next;
        free(lost);
    }
    ebb_mutex_destroy(&quarantine->lock);
    free(quarantine);
}

static void keep_first_damage(ebb_quarantine *quarantine, ebb_status status) {
    if (status != EBB_OK && quarantine->damage.status == EBB_OK)
        quarantine->damage = ebb_save_error();
}

ebb_status ebb_quarantine_report(ebb_quarantine *quarantine) {
    return quarantine ? ebb_pass_on_error(&quarantine->damage) : EBB_OK;
}

/* Takes an array out of the queue, and inspects it. */
static ebb_guarded *discharge(ebb_quarantine *quarantine, ebb_guarded **slot) {
    ebb_guarded *held = *slot;
    ebb_mutex_lock(&quarantine->lock);
    *slot = held->next;
    ebb_mutex_unlock(&quarantine->lock);
    if (!held->next)
        quarantine->end = slot;
    if (quarantine->first_recent == held)
        quarantine->first_recent = held->next;
    quarantine->bytes -= held->block.size;
    keep_first_damage(quarantine, ebb_guarded_inspect(held));
    return held;
}

static void append(ebb_quarantine *quarantine, ebb_guarded *guarded) {
    guarded->next = NULL;
    ebb_mutex_lock(&quarantine->lock);
    *quarantine->end = guarded;
    ebb_mutex_unlock(&quarantine->lock);
    quarantine->end = &guarded->next;
    quarantine->bytes += guarded->block.size;
}

/* Frees an array. If the driver will not take its block back now, it rejoins the queue. */
static bool dispose(ebb_quarantine *quarantine, ebb_guarded *guarded) {
    if (ebb_guarded_destroy(guarded) == EBB_OK)
        return true;
    append(quarantine, guarded);
    return false;
}

static void shrink(ebb_quarantine *quarantine, size_t bytes) {
    while (quarantine->oldest && quarantine->bytes > bytes)
        if (!dispose(quarantine, discharge(quarantine, &quarantine->oldest)))
            return;
}

void ebb_quarantine_bound(ebb_quarantine *quarantine) {
    shrink(quarantine, 2 * quarantine->quota);
}

void ebb_quarantine_flush(ebb_quarantine *quarantine) {
    shrink(quarantine, 0);
    quarantine->quota = ebb_larger(LEAST_QUOTA, quarantine->live_bytes);
}

/* Finds an array of the same type and size, which has the right poison already. Bit arrays are not
 * reused: the poison of a released one also sets the unused bits of its last word. */
static ebb_guarded *reuse(ebb_quarantine *quarantine, ebb_dtype dtype, size_t bytes) {
    size_t newer = quarantine->bytes;
    ebb_guarded **slot = &quarantine->oldest;
    for (int tried = 0; *slot && dtype != EBB_BIT && tried < MAX_CANDIDATES;
         tried++, slot = &(*slot)->next) {
        newer -= (*slot)->block.size;
        if (newer < quarantine->quota)
            break;
        if ((*slot)->array.dtype != dtype || (*slot)->bytes != bytes)
            continue;
        ebb_guarded *found = discharge(quarantine, slot);
        if (found->is_intact)
            return found;
        dispose(quarantine, found);
        break;
    }
    return NULL;
}

ebb_guarded *ebb_quarantine_take(ebb_quarantine *quarantine, ebb_array *array, size_t bytes,
                                 const char *site) {
    if (ebb_stream_check_live(quarantine->empty_block.stream) != EBB_OK)
        return NULL;
    ebb_guarded *taken = reuse(quarantine, array->dtype, bytes);
    if (!taken && ebb_guarded_create(&quarantine->empty_block, array, bytes, &taken) != EBB_OK)
        return NULL;
    ebb_array_place(array, &taken->block, taken->array.internal_offset);
    quarantine->live_bytes += taken->block.size;
    quarantine->quota = ebb_larger(quarantine->quota, quarantine->live_bytes);
    taken->array = *array;
    taken->acquired_at = ebb_site_from(site);
    return taken;
}

void ebb_quarantine_admit(ebb_quarantine *quarantine, ebb_guarded *guarded,
                          const ebb_ending *ending) {
    quarantine->live_bytes -= guarded->block.size;
    keep_first_damage(quarantine, ebb_guarded_release(guarded, ending));
    append(quarantine, guarded);
    if (!quarantine->first_recent)
        quarantine->first_recent = guarded;
}

void ebb_quarantine_inspect_recent(ebb_quarantine *quarantine) {
    ebb_mutex_lock(&quarantine->lock);
    for (ebb_guarded *held = quarantine->first_recent; held; held = held->next)
        keep_first_damage(quarantine, ebb_guarded_inspect(held));
    ebb_mutex_unlock(&quarantine->lock);
    quarantine->first_recent = NULL;
}
