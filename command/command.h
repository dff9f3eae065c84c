/* What the parts of the ebbpool command share. docs/architecture.md has the whole picture. */
#ifndef EBB_COMMAND_H
#define EBB_COMMAND_H

#include "os/attributes.h"

#include <stddef.h>

/* As env and timeout have them, so that they seldom clash with the program's own. */
enum {
    EXIT_MISTAKE = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

/* Prints "ebbpool: " and the message, and exits. */
__attribute__((noreturn, format(EBB_PRINTF_KIND, 2, 3))) void fail(int status, const char *format,
                                                                   ...);

/* Gives its argument, or fails for lack of memory if that is NULL. */
void *must_have(void *memory);

/* Gives a new string. */
__attribute__((format(EBB_PRINTF_KIND, 1, 2))) char *formatted(const char *format, ...);

/* The two subcommands, given their own arguments, of which the first is their name. */
int run_command(int argc, char **argv);
int profile_command(int argc, char **argv);

void print_help(void);

#endif
