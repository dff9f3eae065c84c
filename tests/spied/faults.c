/* Every call that the library makes to the C library or to a driver fails in turn. */
#include "support/spy.h"
#include "support/test.h"

typedef struct {
    ebb_mode mode;
    int64_t calls_before_failure;
    bool failure_came;
    int errors;
} trial;

static trial current;

static bool noted(bool succeeded) {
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

/* One failure at most is injected, so whatever fails must work when it is tried again. */
#define INSIST(succeeds) CHECK(noted(succeeds) || (succeeds))
#define INSIST_OK(call) INSIST((call) == EBB_OK)
#define INSIST_ALIVE(array, call) INSIST(ebb_is_alive((array) = (call)))

static void work(ebb_pool *pool, ebb_pool *other) {
    static double values[20000];
    ebb_scope s, t, scratch;
    ebb_array kept, big, far, owned;
    ebb_pool *twin;
    INSIST((s = ebb_checkpoint(pool)).pool);
    INSIST((t = ebb_checkpoint(other)).pool);
    INSIST((twin = ebb_pool_twin(pool)) != NULL);
    INSIST((scratch = ebb_checkpoint(twin)).pool);
    INSIST_ALIVE(kept, ebb_ones(s, EBB_F64, 4, 4));
    INSIST_ALIVE(far, ebb_try_acquire(t, EBB_F64, 4, 4));
    INSIST_ALIVE(big, ebb_zeros(scratch, EBB_F64, 20000));
    INSIST_OK(ebb_upload(big, values));
    ebb_rewind(scratch);
    INSIST_ALIVE(big, ebb_zeros(s, EBB_F64, 400000));
    INSIST_OK(ebb_pool_reserve(pool, 8 * MIB));
    INSIST_OK(ebb_pool_trim(pool));
    INSIST_ALIVE(owned, ebb_array_create(test_device, EBB_F64, 4, 4));
    INSIST_OK(ebb_copy(owned, kept));
    INSIST_OK(ebb_copy(far, ebb_transpose(owned)));
    INSIST_OK(ebb_copy(ebb_select(far, 1, 0), ebb_select(far, 1, 1)));
    INSIST_OK(ebb_upload(ebb_slice(big, 0, 0, 4), values));
    INSIST_OK(ebb_array_destroy(owned));
    for (int depth = 0; depth < 70; depth++)
        INSIST(ebb_checkpoint(pool).pool);

    current.failure_came = spy_disarm();
    ebb_stream_clear_error(ebb_pool_stream(pool));
    ebb_stream_clear_error(ebb_pool_stream(other));
    CHECK(ebb_download(values, kept) == EBB_OK && values[0] == 1 && values[15] == 1);
    CHECK(all_equal(far, 1) && all_equal(ebb_slice(big, 0, 4, 400000), 0));
    ebb_rewind(s);
    ebb_rewind(t);
}

static void *run_trial(void *unused) {
    ebb_pool *pool, *other;
    ebb_set_error_handler(carry_on, NULL);
    spy_fail_after(current.calls_before_failure);
    INSIST((pool = ebb_local_pool(test_device)) != NULL);
    INSIST((other = ebb_pool_create(test_device)) != NULL);
    CHECK_OK(ebb_pool_set_mode(pool, current.mode));
    work(pool, other);
    CHECK_OK(ebb_pool_destroy(other));
    return unused;
}

/* Gives the number of trials in which the failure reached the caller. */
static int fail_each_call(ebb_mode mode, bool check_leaks) {
    int reported = 0;
    for (int64_t calls = 0;; calls++) {
        spy_counts before = spy;
        current = (trial){.mode = mode, .calls_before_failure = calls};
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

TEST(any_one_failure_is_reported_and_loses_nothing) {
    /* The first sweep makes the records that are reused for ever. */
    fail_each_call(EBB_MODE_FAST, false);
    for (ebb_mode mode = EBB_MODE_FAST; mode <= EBB_MODE_OFF; mode++)
        CHECK(fail_each_call(mode, true) >= 5);
}

TEST(failed_destroy_leaves_a_pool_that_can_be_destroyed) {
    for (int64_t calls = 0;; calls++) {
        ebb_pool *pool = ebb_pool_create(test_device);
        random_program(pool, 1);
        spy_fail_after(calls);
        ebb_status status = ebb_pool_destroy(pool);
        if (!spy_disarm())
            break;
        CHECK_FAILS(status != EBB_OK, true, "cannot destroy");
        take_and_rewind(pool, MIB);
        CHECK_OK(ebb_pool_destroy(pool));
    }
}
