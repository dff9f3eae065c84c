#include "cache/balance.h"

#include "allocator/damage.h"
#include "allocator/trim.h"
#include "base/error.h"
#include "cache/idle.h"
#include "cache/lock.h"
#include "cache/retention.h"
#include "cache/thread_cache.h"
#include "os/tasks.h"

/* The numbers keep the peak within 1.2 times glibc's plus 16 MiB (`make bench
 * ONLY=awkward-programs`). */

/* Telling the cache's pages from the others takes time for each page held. So it waits until the
 * process has changed by 2 MiB + resident / 32 + held / 512. */
#define LEAST_STEP (2 * EBB_MIB)
#define STEP_DIVISOR 32
#define HELD_STEP_DIVISOR 512

/* The rest of the process may swing by 4 MiB + resident / 16 before the cache makes way. */
#define LEAST_TOLERANCE (4 * EBB_MIB)
#define TOLERANCE_DIVISOR 16

/* Without large requests, the idle period's end is looked for this many times in a period. */
#define POLLS_PER_PERIOD 16

/* Falls, unwritten mappings and huge pages below the peak give no sign, and are seen this late. */
#define SECONDS_APART_WITHOUT_GROWTH 0.05

/* A program that maps and unmaps in a loop does not grow. So the answers to mappings may in all
 * cost the page faults of twice the cache's peak. The count restarts when mappings pause. */
#define MAPPING_COST_IN_PEAKS 2
#define MAPPING_PAUSE_SECONDS 10

/* A few ticks of ebb_os_seconds. */
#define LEAST_PAUSE_SECONDS 0.02

static size_t held_bytes(const ebb_cache *cache) {
    return cache->core.budget.held_bytes;
}

/* If the rest falls again, making way for it only cost page faults. It is tolerated from then on,
 * unless the process would hold over 1.5 times the cache's peak. */
static void note_fall(const ebb_cache *cache, ebb_balance *balance, size_t rest) {
    if (balance->earned_tolerance + balance->made_way <= cache->peak / 8 * 3 + 2 * LEAST_TOLERANCE)
        balance->earned_tolerance += balance->made_way;
    balance->made_way = 0;
    balance->usual_rest = rest;
}

/* Idle pages that were never written free no memory, so it goes on until enough is freed. Gives the
 * process's resident bytes. */
static size_t release_resident(ebb_cache *cache, size_t resident, size_t bytes) {
    const size_t target = ebb_beyond(resident, bytes);
    ebb_thread_caches_drain(cache);
    for (size_t factor = 1; resident > target + EBB_MIB; factor *= 2) {
        const size_t held = held_bytes(cache);
        ebb_cache_shrink_to(cache, ebb_beyond(held, factor * (resident - target)));
        if (held_bytes(cache) == held)
            break;
        resident = ebb_os_resident_bytes();
    }
    return resident;
}

static void make_way_for_the_rest(ebb_cache *cache, ebb_balance *balance) {
    const size_t resident = ebb_os_resident_bytes();
    const size_t change =
        ebb_beyond(resident, balance->resident) + ebb_beyond(balance->resident, resident);
    if (change < LEAST_STEP + resident / STEP_DIVISOR + held_bytes(cache) / HELD_STEP_DIVISOR &&
        balance->has_measured)
        return;
    balance->resident = resident;
    const size_t rest = ebb_beyond(resident, ebb_core_resident_bytes(&cache->core));
    if (rest < balance->usual_rest || !balance->has_measured)
        note_fall(cache, balance, rest);
    balance->has_measured = true;
    const size_t tolerance =
        LEAST_TOLERANCE + resident / TOLERANCE_DIVISOR + balance->earned_tolerance;
    const size_t growth = ebb_beyond(rest, balance->usual_rest + tolerance);
    if (growth == 0)
        return;
    balance->usual_rest += growth;
    balance->resident = release_resident(cache, resident, growth);
    balance->made_way += ebb_beyond(resident, balance->resident);
}

/* Beside other threads, reading the resident bytes starts a thread. Growth takes many page faults,
 * or with huge pages shows as a new peak, so a warm loop is mostly spared that. */
static bool is_worth_reading(ebb_balance *balance, double now) {
    if (!EBB_HAS_HAD_THREADS)
        return true;
    const size_t sign = ebb_os_page_faults() * ebb_os_page_size() + ebb_os_peak_resident_bytes();
    if (sign - balance->sign_of_growth < LEAST_STEP / 2 &&
        now < balance->last_reading + SECONDS_APART_WITHOUT_GROWTH)
        return false;
    balance->sign_of_growth = sign;
    balance->last_reading = now;
    return true;
}

static void look_at_the_process(ebb_cache *cache, ebb_balance *balance, double now) {
    ebb_policy *policy = &cache->core.policy;
    if (now - policy->last_poll >= policy->idle_seconds / POLLS_PER_PERIOD &&
        ebb_policy_poll(policy))
        ebb_cache_end_period(cache);
    if (!is_worth_reading(balance, now))
        return;
    ebb_retention_heed_limits(cache);
    if (held_bytes(cache) > EBB_ALWAYS_RETAINED && ebb_core_has_arrays_in_pages(&cache->core))
        make_way_for_the_rest(cache, balance);
    else
        balance->has_measured = false;
}

bool ebb_cache_balance(ebb_cache *cache, ebb_balance *balance, bool is_urgent) {
    const double now = ebb_os_seconds();
    const double pause = now - balance->last_look;
    if ((pause == 0 && !is_urgent) || !ebb_cache_lock_if_alive(cache))
        return false;
    balance->last_look = now;
    look_at_the_process(cache, balance, now);
    ebb_cache_unlock(cache);
    return pause >= LEAST_PAUSE_SECONDS;
}

/* A request for that many bytes must still fit afterwards, with its rounding. An excess of under
 * EBB_LEAST_DECOMMIT stays too, since its release would take some of that room along. */
static void keep_padding(ebb_cache *cache, size_t used, size_t padding) {
    if (padding >= held_bytes(cache))
        return;
    const size_t kept = used + ebb_size_on_host(padding) + 2 * ebb_os_page_size();
    if (held_bytes(cache) <= kept + EBB_LEAST_DECOMMIT)
        return;
    ebb_thread_caches_drain(cache);
    ebb_cache_shrink_to(cache, kept);
    ebb_cache_trim_books(cache);
}

/* Programs trim in loops that make only small requests, where glibc's trim takes no system call. */
static ebb_status trim_if_changed(ebb_cache *cache, size_t used) {
    static size_t last_used;
    static size_t last_held;
    if (used == last_used && held_bytes(cache) == last_held &&
        cache->core.policy.mode == EBB_MODE_FAST)
        return EBB_OK;
    EBB_TRY(ebb_core_trim(&cache->core));
    last_used = ebb_cache_used_bytes(cache);
    last_held = held_bytes(cache);
    return ebb_core_report_damage(&cache->core);
}

ebb_status ebb_cache_trim_down_to(ebb_cache *cache, size_t padding) {
    if (!ebb_cache_lock_if_alive(cache))
        return EBB_OK;
    const size_t used = ebb_cache_used_bytes(cache);
    ebb_status status = EBB_OK;
    if (padding > 0)
        keep_padding(cache, used, padding);
    else
        status = trim_if_changed(cache, used);
    ebb_cache_unlock(cache);
    return ebb_cache_conclude(status, "trim", cache);
}

void ebb_cache_heed_limits(ebb_cache *cache) {
    if (!ebb_cache_lock_if_alive(cache))
        return;
    ebb_retention_heed_limits(cache);
    ebb_cache_unlock_only(cache);
}

void ebb_cache_make_way_for_mapping(ebb_cache *cache, size_t size) {
    static atomic_size_t unanswered;
    static size_t cost; /* This and last_seconds are under the cache's lock. */
    static double last_seconds;
    const size_t held = ebb_cache_held_without_lock(cache);
    if (held <= EBB_ALWAYS_RETAINED)
        return;
    unanswered += ebb_smaller(size, held);
    if (unanswered < LEAST_STEP + held / HELD_STEP_DIVISOR || !ebb_cache_begin_visit(cache))
        return;
    const size_t growth = atomic_exchange(&unanswered, 0);
    const double seconds = ebb_os_seconds();
    if (seconds - last_seconds > MAPPING_PAUSE_SECONDS)
        cost = 0;
    last_seconds = seconds;
    if (cost < MAPPING_COST_IN_PEAKS * cache->peak && ebb_core_has_arrays_in_pages(&cache->core)) {
        const size_t idle = ebb_beyond(held, ebb_cache_used_bytes(cache));
        cost += idle / EBB_SEARCHED_PER_FAULTED + ebb_cache_drop_idle_pages(cache, growth);
    }
    ebb_cache_end_visit(cache);
}

/* It counts from the first sleep after the cache's last use. A use shows as a poll, since this
 * makes the thread caches miss. */
static double seconds_unused(ebb_cache *cache, double now) {
    static double poll_seen;
    static double first_sleep;
    if (cache->core.policy.last_poll != poll_seen)
        first_sleep = now;
    poll_seen = cache->core.policy.last_poll;
    ebb_thread_caches_expire(cache);
    return now - first_sleep;
}

/* A sleep of unknown length counts as the idle seconds. So if the memory is needed again after it,
 * the idle period stretches, and later such sleeps leave the memory alone. */
void ebb_cache_note_sleep(ebb_cache *cache, double seconds) {
    if ((EBB_HAS_HAD_THREADS && ebb_program_has_threads(2)) || !ebb_cache_begin_visit(cache))
        return;
    const ebb_policy *policy = &cache->core.policy;
    const double rest = seconds == EBB_NEVER ? policy->idle_seconds : seconds;
    if (policy->idle_seconds != EBB_NEVER &&
        seconds_unused(cache, ebb_os_seconds()) + rest >= ebb_policy_period(policy)) {
        const size_t held = held_bytes(cache);
        ebb_thread_caches_drain(cache);
        ebb_cache_shrink_to(cache, 0);
        ebb_holder_note_expiry(&cache->holder, ebb_cache_used_part_of_loss(cache, held));
    }
    ebb_cache_end_visit(cache);
}
