/* Windows' own threads and fibers, and the ways in which a process exits. */
#include "committed.h"
#include "support/test.h"

#include <process.h>
#include <stdatomic.h>
#include <windows.h>

static void *address_in_own_pool(void) {
    EBB_SCOPE(s);
    CHECK(s.pool == ebb_local_pool("cpu"));
    return ebb_new(s, char, MIB);
}

static DWORD WINAPI use_own_pool(void *address) {
    *(void **)address = address_in_own_pool();
    CHECK(is_committed(*(void **)address));
    return 0;
}

static void run_on_native_thread(LPTHREAD_START_ROUTINE body, void *argument) {
    HANDLE thread = CreateThread(NULL, 0, body, argument, 0, NULL);
    CHECK(thread && WaitForSingleObject(thread, INFINITE) == WAIT_OBJECT_0 && CloseHandle(thread));
}

TEST(pool_of_a_native_thread_is_freed_when_it_ends) {
    void *own = address_in_own_pool();
    void *other = NULL;
    run_on_native_thread(use_own_pool, (void *)&other);
    CHECK(other && other != own && is_soon_decommitted(other) && is_committed(own));
}

static void *_Atomic latest_address;
static atomic_int uses_in_callback;
static atomic_bool callback_uses_pool;

/* It runs under the loader's lock, in the library's own threads too, and after its callback. */
static void NTAPI use_pool_as_thread_starts_or_ends(void *module, DWORD event, void *unused) {
    (void)module, (void)event, (void)unused;
    if (!callback_uses_pool)
        return;
    void *address = address_in_own_pool();
    if (uses_in_callback++ == 0)
        latest_address = address;
}

__attribute__((section(".CRT$XLYZ"), used)) static const PIMAGE_TLS_CALLBACK last_callback =
    use_pool_as_thread_starts_or_ends;

static DWORD WINAPI let_callback_use_pool(void *unused) {
    (void)unused;
    callback_uses_pool = true;
    return 0;
}

static void use_pools_in_callback(void) {
    run_on_native_thread(let_callback_use_pool, NULL);
    await_thread_clean_up();
    Sleep(50);
    callback_uses_pool = false;
    CHECK_BETWEEN(uses_in_callback, 2,
                  3); /* That thread's end, and the start and end of one more. */
    void *other;
    run_on_native_thread(use_own_pool, (void *)&other);
    CHECK(is_soon_decommitted(latest_address));
}

TEST(pool_that_is_first_used_in_a_threads_last_callback_is_freed) {
    CHECK_IN_NEW_PROCESS(use_pools_in_callback);
}

static void WINAPI make_pool_and_go_back(void *first_fiber) {
    latest_address = address_in_own_pool();
    SwitchToFiber(first_fiber);
}

static DWORD WINAPI use_pool_of_deleted_fiber(void *unused) {
    (void)unused;
    void *fiber = CreateFiber(0, make_pool_and_go_back, ConvertThreadToFiber(NULL));
    SwitchToFiber(fiber);
    {
        EBB_SCOPE(s);
        ebb_array kept = ebb_ones(s, EBB_F64, 100);
        DeleteFiber(fiber);
        CHECK(ebb_is_alive(kept) && all_equal(kept, 1));
    }
    return 0;
}

TEST(pool_outlives_the_fiber_that_made_it_but_not_its_thread) {
    run_on_native_thread(use_pool_of_deleted_fiber, NULL);
    CHECK(is_soon_decommitted(latest_address));
}

static void leave_the_timer_running(void) {
    setenv("EBB_REPORT", "1", 1);
    setenv("EBB_IDLE_SECONDS", "1000", 1);
    take_and_rewind(ebb_local_pool("cpu"), 64 * MIB);
}

static void end_without_the_c_library(void) {
    leave_the_timer_running();
    ExitProcess(7);
}

TEST(process_ends_either_way_while_the_timer_runs) {
    CHECK_IN_NEW_PROCESS(leave_the_timer_running);
    CHECK_CONTAINS(child_output, "0 B used, 64 MiB peak");
    CHECK_EQUAL(run_in_child(end_without_the_c_library, false), 7);
}

/* Windows' msvcrt.dll does this as it is detached, and wine's does not. */
static void WINAPI run_exit_list(void *unused) {
    (void)unused;
    fputs("[late]", stderr);
    _cexit();
}

static void end_and_then_run_the_exit_list(void) {
    CHECK(FlsSetValue(FlsAlloc(run_exit_list), "any value"));
    leave_the_timer_running();
    ExitProcess(0);
}

TEST(no_exit_handler_runs_once_the_other_threads_are_dead) {
    CHECK_IN_NEW_PROCESS(end_and_then_run_the_exit_list);
    CHECK_CONTAINS(child_output, "[late]");
    CHECK(!strstr(child_output, "peak"));
}

static HANDLE late_thread;

/* Each of these needs a handler at exit, and first needs it under one of the library's locks. */
static DWORD WINAPI need_exit_handlers(void *unused) {
    (void)unused;
    leave_the_timer_running();
    setenv("EBB_MODE", "check", 1);
    EBB_SCOPE_ON(s, ebb_pool_create("cpu"));
    CHECK(ebb_fill(ebb_acquire(s, EBB_I32, 1), 0.5) == EBB_ERROR_ARGUMENT);
    return 0;
}

static void await_late_thread(void) {
    ResumeThread(late_thread);
    CHECK(WaitForSingleObject(late_thread, 20000) == WAIT_OBJECT_0);
}

static void exit_beside_a_thread(void) {
    address_in_own_pool();
    late_thread = CreateThread(NULL, 0, need_exit_handlers, NULL, CREATE_SUSPENDED, NULL);
    CHECK(late_thread && atexit(await_late_thread) == 0);
}

/* Windows' C libraries hold a lock while they run the handlers, and take it to add one. */
TEST(no_thread_waits_for_the_lock_of_one_that_exits) {
    CHECK_IN_NEW_PROCESS(exit_beside_a_thread);
    CHECK_CONTAINS(child_output, "64 MiB peak");
    CHECK_CONTAINS(child_output, "no wait returned its failure");
}
