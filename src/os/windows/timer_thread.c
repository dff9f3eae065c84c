#include "os/timer_thread.h"

#include "os/sizes.h"
#include "os/thread.h"
#include "os/timer.h"
#include "os/windows/exiting.h"

#include <process.h>

#define STACK_BYTES (512 * EBB_KIB)

static CONDITION_VARIABLE waking = CONDITION_VARIABLE_INIT;
static void *(*body)(void *);

static unsigned WINAPI run_body(void *argument) {
    body(argument);
    return 0;
}

void ebb_timer_thread_prepare(void) {
}

/* Nothing ever waits for the thread to start or to end, since both need the loader's lock, which
 * the caller may hold. It is told to stop before the process's exit would end it in mid-step. */
bool ebb_timer_thread_start(void *(*run)(void *), void *argument) {
    static bool stops_at_exit;
    stops_at_exit = stops_at_exit || ebb_at_process_exit(ebb_timer_stop);
    body = run;
    HANDLE thread = (HANDLE)_beginthreadex(NULL, STACK_BYTES, run_body, argument,
                                           STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread && CloseHandle(thread);
}

void ebb_timer_thread_sleep(ebb_mutex *lock, double seconds) {
    SleepConditionVariableSRW(&waking, (SRWLOCK *)lock, (DWORD)(1000 * seconds) + 1, 0);
}

void ebb_timer_thread_wake(void) {
    WakeConditionVariable(&waking);
}

void ebb_timer_thread_detach(void) {
}

void ebb_timer_thread_join(void) {
}

void ebb_timer_thread_forget(void) {
}

bool ebb_timer_thread_was_killed(void) {
    return RtlDllShutdownInProgress();
}
