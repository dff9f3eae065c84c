#include "command.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void print_help(void) {
    fputs("Usage: ebbpool profile [OPTIONS] PROGRAM [ARGUMENTS...]\n"
          "       ebbpool run [OPTIONS] PROGRAM [ARGUMENTS...]\n"
          "       ebbpool devices | --help | --version\n"
          "\n"
          "profile runs a program on its usual allocator. It then lists the places that make\n"
          "large allocations, the page faults that they cost, and what to do about each.\n"
          "  --json=FILE       also write the profile as JSON\n"
          "  --html=FILE       also write it as a page, with a chart of the live bytes\n"
          "  --skip=FUNCTION   name that function's callers instead of it (may be repeated)\n"
          "  --threshold=SIZE  the least size that is large, from 4K on (32K)\n"
          "\n"
          "run serves the large allocations of a program, and of its children, from a cache.\n"
          "  --mode=MODE       fast, or check to find overruns and late writes (fast)\n"
          "  --limit=SIZE      the most that each process's cache may hold, such as 2G\n"
          "  --report[=json]   print each cache's statistics at exit\n"
          "  --threshold=SIZE  as above\n"
          "\n"
          "devices lists the devices, and says why the others are absent.\n"
          "\n"
          "profile and run need Linux with glibc, and a dynamically linked program. They exit\n"
          "with its status, or with 125 for a mistake, 126 if it cannot be run, and 127 if it\n"
          "cannot be found.\n",
          stdout);
}

void fail(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("ebbpool: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(status);
}

void *must_have(void *memory) {
    if (!memory)
        fail(EXIT_MISTAKE, "the host is out of memory");
    return memory;
}

char *formatted(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must_have(length < 0 ? NULL : text);
}
