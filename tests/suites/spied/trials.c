#include "suites/spied/trials.h"

#include "base/spares.h"
#include "support/spy.h"

typedef struct {
    void (*program)(ebb_mode);
    ebb_mode mode;
    int64_t calls_before_failure;
    bool failure_came;
    int errors;
} trial;

static trial current;

bool noted(bool succeeded) {
    if (!succeeded) {
        CHECK(ebb_last_status() != EBB_OK && strlen(ebb_last_error()) > 20);
        current.errors++;
    }
    return succeeded;
}

/* The call then gives a null result, which INSIST sees. */
static void carry_on(ebb_status status, const char *message, void *context) {
    (void)status, (void)message, (void)context;
}

void end_of_trial(void) {
    current.failure_came = spy_disarm();
}

static void *run_trial(void *unused) {
    ebb_set_error_handler(carry_on, NULL);
    spy_fail_after(current.calls_before_failure);
    current.program(current.mode);
    return unused;
}

/* Gives the number of trials in which the failure reached the caller. */
static int fail_each_call(void (*program)(ebb_mode), ebb_mode mode, bool check_leaks) {
    int reported = 0;
    for (int64_t calls = 0;; calls++) {
        spy_counts before = spy;
        current = (trial){.program = program, .mode = mode, .calls_before_failure = calls};
        run_on_thread(run_trial, NULL);
        CHECK_BETWEEN(current.errors, 0, current.failure_came);
        reported += current.errors;
        if (check_leaks) {
            CHECK_EQUAL(spy.live_objects, before.live_objects);
            CHECK_EQUAL(spy.mapped_bytes, before.mapped_bytes);
        }
        if (!current.failure_came)
            return reported;
    }
}

void fill_queues_of_spares(void) {
    ebb_stream *stream = ebb_stream_create(test_device);
    for (int i = 0; i < EBB_SPARES_HELD_BACK; i++) {
        CHECK_OK(ebb_pool_destroy(ebb_pool_create("cpu")));
        ebb_cache_destroy(ebb_cache_create_on(stream, EBB_MEMORY_DEVICE));
    }
    CHECK_OK(ebb_stream_destroy(stream));
}

void fail_each_call_in_each_mode(void (*program)(ebb_mode)) {
    /* The first sweeps make the records that are reused for ever. */
    fail_each_call(program, EBB_MODE_FAST, false);
    fill_queues_of_spares();
    fail_each_call(program, EBB_MODE_FAST, false);
    const ebb_mode last = getenv("ONLY_MODE_FAST") ? EBB_MODE_FAST : EBB_MODE_OFF;
    for (ebb_mode mode = EBB_MODE_FAST; mode <= last; mode++)
        CHECK(fail_each_call(program, mode, true) >= 5);
}
