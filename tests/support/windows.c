#include "support/test.h"

#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <signal.h>
#include <windows.h>

#define ABORTED 134

int setenv(const char *name, const char *value, int overwrites) {
    return overwrites || !getenv(name) ? _putenv_s(name, value) : 0;
}

int unsetenv(const char *name) {
    return _putenv_s(name, "");
}

int run_in_fork(void (*body)(void), FILE *errors) {
    (void)body, (void)errors;
    test_fail(HERE, "Windows has no fork");
}

int restart_with(const char *const words[4], FILE *errors) {
    char path[MAX_PATH];
    CHECK(GetModuleFileNameA(NULL, path, sizeof path));
    const char *const command[] = {"test", words[1], words[2], words[3], NULL};
    const int own_errors = _dup(_fileno(stderr));
    _dup2(_fileno(errors), _fileno(stderr));
    const intptr_t status = _spawnv(_P_WAIT, path, command);
    _dup2(own_errors, _fileno(stderr));
    _close(own_errors);
    return (int)status;
}

bool has_aborted(int status) {
    return status == ABORTED;
}

/* Windows' own abort may open a dialog. */
static void exit_as_aborted(int signal_number) {
    (void)signal_number;
    fflush(stderr);
    _exit(ABORTED);
}

void prepare_child(void) {
    _setmode(_fileno(stderr), _O_BINARY);
    signal(SIGABRT, exit_as_aborted);
}

void ebb_internal_await_reapers(void);

void await_thread_clean_up(void) {
    ebb_internal_await_reapers();
}

/* Windows starts and ends threads of its own in any process. */
int thread_count(void) {
    return 0;
}
