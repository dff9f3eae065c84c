/* The ebbpool command: its help, and the choice of a subcommand. */
#include "command.h"

#include <ebbpool.h>

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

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

static int start_program(int argc, char **argv) {
#ifdef EBB_CAN_PRELOAD
    return strcmp(argv[0], "run") == 0 ? run_command(argc, argv) : profile_command(argc, argv);
#else
    (void)argc;
    fail(EXIT_MISTAKE,
         "%s needs Linux with glibc, and does not work on macOS or with musl. Here, link the "
         "library, or use the Python package",
         argv[0]);
#endif
}

int main(int argc, char **argv) {
    if (argc < 2)
        fail(EXIT_MISTAKE, "name a command: profile, run or devices. See ebbpool --help");
    const char *name = argv[1];
    if (strcmp(name, "run") == 0 || strcmp(name, "profile") == 0)
        return start_program(argc - 1, argv + 1);
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0)
        print_help();
    else if (strcmp(name, "--version") == 0)
        printf("ebbpool %d.%d.%d\n", EBB_VERSION_MAJOR, EBB_VERSION_MINOR, EBB_VERSION_PATCH);
    else if (strcmp(name, "devices") != 0)
        fail(EXIT_MISTAKE, "there is no command \"%s\". Choose profile, run or devices", name);
    else if (argc > 2)
        fail(EXIT_MISTAKE, "devices takes no arguments");
    else if (ebb_print_devices(stdout) != EBB_OK)
        fail(EXIT_MISTAKE, "%s", ebb_last_error());
    return 0;
}
