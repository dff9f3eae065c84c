/* The ebbpool command: the choice of a subcommand. */
#include "command.h"

#include <ebbpool.h>

#include <string.h>

static int start_program(int argc, char **argv) {
#ifdef EBB_CAN_PRELOAD
    return strcmp(argv[0], "run") == 0 ? run_command(argc, argv) : profile_command(argc, argv);
#else
    (void)argc;
    fail(EXIT_MISTAKE,
         "%s needs Linux with glibc, and does not work on macOS, on Windows or with musl. Here, "
         "link the library",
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
