#include "support/test.h"

#include <glob.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

int run_in_fork(void (*body)(void), FILE *errors) {
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        in_child = true;
        dup2(fileno(errors), STDERR_FILENO);
        alarm(120); /* Ends a child that hangs. */
        body();
        _exit(0); /* A leak checker would miss the threads that the fork left behind. */
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    return status;
}

static _Thread_local const char *command[6];

static void become_command(void) {
    execvp(command[0], (char *const *)command);
    _exit(127);
}

int restart_with(const char *const words[4], FILE *errors) {
    command[0] = getenv("TEST_EMULATOR");
    memcpy((void *)(command + (command[0] != NULL)), (const void *)words, 4 * sizeof *words);
    return run_in_fork(become_command, errors);
}

bool has_aborted(int status) {
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT;
}

void prepare_child(void) {
}

void await_thread_clean_up(void) {
}

int thread_count(void) {
    glob_t tasks = {0};
    const int count = glob("/proc/self/task/*", 0, NULL, &tasks) == 0 ? (int)tasks.gl_pathc : 0;
    globfree(&tasks);
    return count;
}
