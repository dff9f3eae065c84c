/* Idle memory goes back when no call comes. */
#include "suites/idle/common.h"

#include <pthread.h>
#include <signal.h>

/* glibc takes these from each thread's stack, and a stack of 512 KiB would be left nearly none. */
_Thread_local char many_thread_locals[500 << 10];

static ebb_pool *hasty(ebb_pool *pool) {
    CHECK_OK(ebb_pool_set_idle_seconds(pool, SHORT_PERIOD));
    return pool;
}

/* The stream's figure is read without the allocator's lock, and so is no call on it. */
static uint64_t held_on(const ebb_stream *stream) {
    return ebb_stream_stat(stream, EBB_STAT_HELD);
}

static void check_that_a_scope_goes_back(ebb_pool *pool) {
    take_and_rewind(hasty(pool), LARGE);
    CHECK_SOON(held_on(ebb_pool_stream(pool)) <= LITTLE);
}

TEST(pool_that_gets_no_call_gives_back_its_idle_memory) {
    check_that_a_scope_goes_back(ebb_local_pool(test_device));
    ebb_pool *pool = any_pool();
    check_that_a_scope_goes_back(pool);
    EBB_SCOPE_ON(outer, pool);
    ebb_array kept = ebb_ones(outer, EBB_I64, 1000);
    check_that_a_scope_goes_back(pool);
    check_that_a_scope_goes_back(ebb_pool_twin(pool));
    CHECK(all_equal(kept, 1));
}

TEST(cache_that_gets_no_call_gives_back_its_idle_memory) {
    SKIP_IF(!has_addresses(), "the device has no malloc");
    ebb_cache *cache = any_cache();
    const ebb_stream *stream = ebb_cache_stream(cache);
    CHECK_OK(ebb_cache_set_idle_seconds(cache, SHORT_PERIOD));
    void *lasting = ebb_cache_malloc(cache, LARGE);
    for (int pass = 0; pass < 5; pass++)
        use_cache(cache, 2 * LARGE);
    CHECK_SOON(held_on(stream) <= LARGE + LITTLE);
    ebb_cache_free(cache, lasting);
    CHECK_SOON(held_on(stream) <= LITTLE);
}

/* An overlapping copy goes through the stream's workspace. */
static void shift_rows(ebb_pool *pool) {
    EBB_SCOPE_ON(s, pool);
    ebb_array rows = ebb_zeros(s, EBB_U8, 2, MIB);
    ebb_acquire(s, EBB_U8, LARGE);
    CHECK_OK(ebb_copy(ebb_slice(rows, 1, 1, MIB), ebb_slice(rows, 1, 0, MIB - 1)));
}

TEST(pool_that_was_warmed_up_can_be_frozen_after_its_workspace_went_back) {
    ebb_pool *pool = hasty(any_pool());
    shift_rows(pool);
    CHECK_SOON(held_on(ebb_pool_stream(pool)) <= LITTLE);
    CHECK_OK(ebb_pool_freeze(pool));
    shift_rows(pool);
}

static void check_that_workspaces_go_back(void) {
    setenv("EBB_IDLE_SECONDS", "0.1", 1);
    ebb_array bytes = ebb_array_create(test_device, EBB_U8, LARGE);
    const ebb_stream *stream = ebb_local_stream(test_device);
    const uint64_t before = held_on(stream);
    shift_by_one(bytes, LARGE);
    CHECK_SOON(held_on(stream) <= before + LITTLE);
    shift_by_one(bytes, LARGE);
    CHECK_SOON((shift_by_one(bytes, KIB), held_on(stream) <= before + LITTLE));
    CHECK_OK(ebb_array_destroy(bytes));
}

TEST(workspace_goes_back_without_any_pool_if_it_is_idle_or_mostly_so) {
    CHECK_IN_NEW_PROCESS(check_that_workspaces_go_back);
}

TEST(timer_spares_a_frozen_pool) {
    ebb_pool *frozen = any_pool();
    take_and_rewind(frozen, LARGE);
    CHECK_OK(ebb_pool_freeze(frozen));
    take_and_rewind(hasty(frozen), LARGE);
    check_that_a_scope_goes_back(any_pool());
    check_that_a_scope_goes_back(any_pool());
    CHECK(held(frozen) >= LARGE);
}

TEST(loop_that_pauses_for_longer_than_the_idle_period_comes_to_keep_its_memory) {
    ebb_pool *pool = hasty(any_pool());
    uint64_t before;
    int passes = 0;
    do {
        before = allocations(pool);
        take_and_rewind(pool, LARGE);
        usleep((useconds_t)(3e6 * SHORT_PERIOD));
    } while (allocations(pool) > before && ++passes < 20);
    CHECK_BETWEEN(passes, 1, 19);
}

/* The rest look at the process's threads, so each has a process of its own. */
#define TEST_OF_THE_THREAD(name)                                               \
    static void name##_body(void);                                             \
    TEST(name) {                                                               \
        SKIP_IF(!device_is("cpu") || getenv("TEST_EMULATOR"),                  \
                "a driver or an emulator has threads");                        \
        SKIP_IF(thread_count() == 0, "this system does not list its threads"); \
        CHECK_IN_NEW_PROCESS(name##_body);                                     \
    }                                                                          \
    static void name##_body(void)

static void *do_nothing(void *unused) {
    return unused;
}

/* TSan starts a thread of its own with the program's first. */
static int settled_thread_count(void) {
    run_on_thread(do_nothing, NULL);
    usleep(20000);
    return thread_count();
}

TEST_OF_THE_THREAD(thread_runs_only_while_much_is_idle) {
    const int before = settled_thread_count();
    ebb_pool *pool = any_pool();
    take_and_rewind(pool, 4 * MIB);
    use_cache(any_cache(), 4 * MIB);
    ebb_pool *lasting = any_pool();
    CHECK_OK(ebb_pool_set_idle_seconds(lasting, EBB_NEVER));
    take_and_rewind(lasting, LARGE);
    CHECK(ebb_cache_malloc(any_cache(), LARGE));
    CHECK_EQUAL(thread_count(), before);
    take_and_rewind(pool, LARGE);
    CHECK_EQUAL(thread_count(), before + 1);
    hasty(pool);
    CHECK_SOON(thread_count() == before);
}

#ifndef _WIN32
TEST_OF_THE_THREAD(thread_takes_no_signal) {
    take_and_rewind(any_pool(), LARGE);
    sigset_t wanted;
    int taken;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    CHECK(pthread_sigmask(SIG_BLOCK, &wanted, NULL) == 0 && kill(getpid(), SIGUSR1) == 0);
    usleep(20000);
    CHECK(sigwait(&wanted, &taken) == 0 && taken == SIGUSR1);
}
#endif

TEST_OF_THE_THREAD(process_exits_and_reports_while_the_thread_runs) {
    setenv("EBB_REPORT", "1", 1);
    take_and_rewind(any_pool(), LARGE);
    take_and_rewind(hasty(any_pool()), LARGE);
}

#ifndef __SANITIZE_THREAD__ /* TSan's own thread would outlast the others. */
TEST_OF_THE_THREAD(thread_does_not_outlast_the_programs_own) {
    take_and_rewind(any_pool(), LARGE);
    pthread_exit(NULL);
}
#endif

static void use_a_large_scope_in_the_child(void) {
#ifdef __SANITIZE_THREAD__ /* It allows the child no thread. */
    take_and_rewind(ebb_local_pool("cpu"), LARGE);
#else
    check_that_a_scope_goes_back(ebb_local_pool("cpu"));
#endif
}

TEST_OF_THE_THREAD(child_of_a_fork_gets_a_thread_of_its_own) {
    ebb_pool *pool = hasty(ebb_local_pool("cpu"));
    for (int pass = 0; pass < 5; pass++) {
        take_and_rewind(pool, LARGE);
        usleep((useconds_t)(pass * 0.25e6 * SHORT_PERIOD));
        CHECK_IN_FORK(use_a_large_scope_in_the_child);
    }
    CHECK_SOON(held(pool) <= LITTLE);
}

static ebb_stream *inherited_streams[2];

static void check_that_the_child_holds_little(void) {
    CHECK_BETWEEN(held_on(inherited_streams[0]) + held_on(inherited_streams[1]), 0, LITTLE);
}

TEST_OF_THE_THREAD(child_of_a_fork_inherits_no_idle_memory) {
    ebb_pool *pool = any_pool();
    ebb_cache *cache = any_cache();
    inherited_streams[0] = ebb_pool_stream(pool);
    inherited_streams[1] = ebb_cache_stream(cache);
    for (int pass = 0; pass < 3; pass++) {
        take_and_rewind(pool, LARGE);
        use_cache(cache, LARGE);
    }
    CHECK_IN_FORK(check_that_the_child_holds_little);
    CHECK(held(pool) >= LARGE && cache_held(cache) >= LARGE);
}

#ifndef __SANITIZE_THREAD__ /* It allows the child no thread. */
static ebb_cache *inherited_cache;
static void *inherited_buffer;

static void free_the_buffer_in_the_child(void) {
    ebb_cache_free(inherited_cache, inherited_buffer);
    CHECK_SOON(held_on(ebb_cache_stream(inherited_cache)) <= LITTLE);
}

TEST_OF_THE_THREAD(child_of_a_fork_gives_back_what_it_frees) {
    inherited_cache = any_cache();
    CHECK_OK(ebb_cache_set_idle_seconds(inherited_cache, SHORT_PERIOD));
    use_cache(inherited_cache, LITTLE);
    inherited_buffer = ebb_cache_malloc(inherited_cache, LARGE);
    CHECK_IN_FORK(free_the_buffer_in_the_child);
    ebb_cache_free(inherited_cache, inherited_buffer);
}
#endif
