#include "os/timer.h"

#include "os/loader.h"
#include "os/patience.h"
#include "os/system.h"
#include "os/tasks.h"
#include "os/thread.h"
#include "os/timer_thread.h"

#include <errno.h>
#include <stdatomic.h>

#define FIRST_SLEEP_SECONDS 0.005

/* How soon the thread notices that the program's threads have ended, or that the job has changed.
 */
#define LONGEST_SLEEP_SECONDS 0.25

/* After a start that failed, the same thread tries no other for this long. */
#define RETRY_SECONDS 0.1

/* A program may exit from a signal handler, and so hold a lock that the thread is waiting for. */
#define LONGEST_STOP_SECONDS 1

static ebb_mutex lock = EBB_MUTEX_INIT;
static bool must_be_joined;
static unsigned choices; /* Of whether to go on. */
static _Atomic ebb_thread_id ended_thread;
static atomic_bool is_running;
static atomic_bool is_stopped;
static atomic_bool spares_lone_thread;

void ebb_timer_spare_lone_thread(void) {
    spares_lone_thread = true;
}

static bool has_company(void) {
    return ebb_program_has_threads(spares_lone_thread ? 2 : 1);
}

/* Only ebb_timer_stop joins the thread, so that a leak checker at exit finds nothing of it. */
static void sign_off(void) {
    ebb_note_library_thread(false);
    ended_thread = ebb_os_thread_id();
    must_be_joined = is_stopped;
    if (!must_be_joined)
        ebb_timer_thread_detach();
}

/* is_running is false while the job is asked, so a need that comes meanwhile is seen either here or
 * by ebb_timer_start. */
static bool wait_for_next_tick(const ebb_timer_job *job, double seconds) {
    ebb_mutex_lock(&lock);
    if (!is_stopped && job->is_needed())
        ebb_timer_thread_sleep(&lock,
                               seconds < LONGEST_SLEEP_SECONDS ? seconds : LONGEST_SLEEP_SECONDS);
    is_running = false;
    const bool goes_on = !is_stopped && job->is_needed() && has_company();
    if (!goes_on)
        sign_off();
    is_running = goes_on;
    choices++;
    ebb_mutex_unlock(&lock);
    return goes_on;
}

static void *run(void *argument) {
    const ebb_timer_job *job = argument;
    ebb_note_library_thread(true);
    for (double seconds = FIRST_SLEEP_SECONDS; wait_for_next_tick(job, seconds);)
        seconds = job->tick();
    return NULL;
}

static bool start(const ebb_timer_job *job) {
    static atomic_flag has_handler = ATOMIC_FLAG_INIT;
    ebb_stay_loaded();
    if (!atomic_flag_test_and_set(
            &has_handler)) /* This late, it runs after malloc's own handler. */
        ebb_at_fork(NULL, NULL, job->in_child);
    if (!ebb_mutex_wait_briefly(&lock))
        return false;
    /* Set first, since creating may call malloc, which may lead here again. */
    if (!is_stopped && !atomic_exchange(&is_running, true))
        is_running = ebb_timer_thread_start(run, (void *)job);
    const bool has_started = is_running;
    ebb_mutex_unlock(&lock);
    return has_started;
}

static bool can_run(void) {
    return !is_stopped && !(spares_lone_thread && !ebb_may_have_threads());
}

void ebb_timer_start(const ebb_timer_job *job) {
    static _Atomic(void *) last_to_fail;
    static _Atomic double next_try;
    if (is_running || (last_to_fail == ebb_thread_token() && ebb_os_seconds() < next_try))
        return;
    const int callers_errno = errno;
    if (!can_run() || !has_company() || !start(job)) {
        next_try = ebb_os_seconds() + RETRY_SECONDS;
        last_to_fail = ebb_thread_token();
    }
    errno = callers_errno;
}

/* Wakes the thread, and waits until it has either signed off or chosen anew to go on. */
static void await_choice(double end) {
    bool has_asked = false;
    for (unsigned earlier = 0; ebb_os_seconds() < end; ebb_nap()) {
        if (!ebb_mutex_try_lock(&lock))
            continue;
        const bool has_chosen = !is_running || (has_asked && choices != earlier);
        has_asked = true;
        earlier = choices;
        if (!has_chosen)
            ebb_timer_thread_wake();
        else if (must_be_joined)
            ebb_timer_thread_join();
        must_be_joined = false;
        ebb_mutex_unlock(&lock);
        if (has_chosen)
            return;
    }
}

void ebb_timer_end_if_unwanted(void) {
    if (ebb_os_thread_count() == 1)
        return;
    const double end = ebb_os_seconds() + LONGEST_STOP_SECONDS;
    await_choice(end);
    for (const ebb_thread_id id = atomic_exchange(&ended_thread, 0);
         ebb_os_has_thread(id) && ebb_os_seconds() < end;)
        ebb_nap();
}

__attribute__((destructor)) void ebb_timer_stop(void) {
    if (!atomic_exchange(&is_stopped, true) && !ebb_timer_thread_was_killed())
        await_choice(ebb_os_seconds() + LONGEST_STOP_SECONDS);
}

static void forget_thread(void) {
    ebb_mutex_init(&lock);
    ebb_timer_thread_forget();
    is_running = false;
}

void ebb_timer_forgo(void) {
    is_stopped = true;
}

/* TSan ends a forked child that starts a thread, if its parent had several. */
__attribute__((constructor)) static void prepare(void) {
    if (is_stopped)
        return;
    ebb_timer_thread_prepare();
    ebb_at_fork(NULL, NULL, ebb_has_tsan() ? ebb_timer_forgo : forget_thread);
}
