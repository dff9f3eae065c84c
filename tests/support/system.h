/* What the harness needs from each system: posix.c and windows.c have it. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include <stdbool.h>
#include <stdio.h>

#ifdef _WIN32
#define CAN_FORK false
int setenv(const char *name, const char *value, int overwrites);
int unsetenv(const char *name);
#else
#define CAN_FORK true
#endif

/* These give a wait status, which is 0 for success. The child's stderr goes to the file. */
int run_in_fork(void (*body)(void), FILE *errors);
/* Runs this program again. The first word is its name. */
int restart_with(const char *const words[4], FILE *errors);

bool has_aborted(int status);

/* A failed check then ends the process. */
extern bool in_child;

/* For a process that restart_with started. */
void prepare_child(void);

/* For a thread that has been joined: waits until the library has freed what it owned. */
void await_thread_clean_up(void);

/* The threads of this process, or 0 where the system does not list them. */
int thread_count(void);

#endif
