/* The next allocator, and what to tell the user about it. family.c fills both variables in. */
#include "preload/family.h"
#include "variables.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void free_nothing(void *null) {
    (void)null;
}

malloc_family next = {.free = free_nothing};

const char *program_name;

static bool is_first_process(void) {
    const char *first = getenv(FIRST_PROCESS_VARIABLE);
    return first && strtol(first, NULL, 10) == getpid();
}

void explain_setting(const char *name) {
    if (is_first_process())
        dprintf(STDERR_FILENO,
                "ebbpool: %s is set for glibc's malloc, so %s runs without the cache\n", name,
                program_name);
}

void explain_once(const usual_allocator *usual, const char *consequence) {
    if (!is_first_process())
        return;
    if (usual->is_sanitizer)
        dprintf(STDERR_FILENO, "ebbpool: %s is built with a sanitizer, so %s\n", program_name,
                consequence);
    else
        dprintf(STDERR_FILENO, "ebbpool: %s uses the allocator of %s, so %s\n", program_name,
                usual->file, consequence);
}
