/* ebbpool profile. The program runs as a child, and this process reports when it has ended. */
#include "profile/profile.h"

#include "command.h"
#include "variables.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    void (*print)(const profile *found, FILE *file);
    const char *path; /* NULL if it was not asked for. */
    bool is_new;      /* The file was made empty, to be locked. */
} output;

enum {
    JSON,
    HTML,
    OUTPUTS,
    SKIP,
    THRESHOLD
};

static output outputs[OUTPUTS] = {[JSON] = {.print = print_json}, [HTML] = {.print = print_html}};
static char **wrappers;

static void read_options(int argc, char **argv) {
    static const struct option options[] = {{"json", required_argument, NULL, JSON},
                                            {"html", required_argument, NULL, HTML},
                                            {"skip", required_argument, NULL, SKIP},
                                            {"threshold", required_argument, NULL, THRESHOLD},
                                            HELP_OPTION,
                                            {0}};
    char **next_wrapper = wrappers = must_have(calloc((size_t)argc, sizeof *wrappers));
    for (int option; (option = next_option(argc, argv, options)) != -1;) {
        if (option == SKIP)
            *next_wrapper++ = optarg;
        else if (option == THRESHOLD)
            set_variable("EBB_THRESHOLD", optarg);
        else
            outputs[option].path = optarg;
    }
}

/* So that a mistyped path does not cost a long run. An old file stays until there is a new profile.
 * `--json ./solver input` takes the program for the file, which must not be the end of it. The lock
 * lasts as long as this process, and keeps MPI's ranks from writing over each other's profiles. */
static void claim(output *wanted) {
    const char *path = wanted->path;
    struct stat facts;
    bool exists = stat(path, &facts) == 0;
    if (exists && (S_ISDIR(facts.st_mode) || (S_ISREG(facts.st_mode) && facts.st_mode & S_IXUSR)))
        fail(EXIT_MISTAKE, "will not write the profile over %s, which is a folder or a program",
             path);
    if (exists && !S_ISREG(facts.st_mode) && access(path, W_OK) == 0)
        return; /* A pipe or a terminal, which any number may share. */
    const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        fail(EXIT_MISTAKE, "cannot write %s: %s", path, strerror(errno));
    if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        fail(EXIT_MISTAKE,
             "another profile is being written to %s. Give each its own file: under mpirun, put "
             "the rank in its name",
             path);
    wanted->is_new = !exists;
}

/* The program's processes open it by way of /proc, so there is no file to leave behind. */
static tallies *create_tallies(size_t threshold) {
    sighandler_t old_handler = signal(SIGXFSZ, SIG_IGN); /* So that `ulimit -f` gives an error. */
    int file = memfd_create("ebbpool profile", MFD_CLOEXEC);
    tallies *shared = file >= 0 && ftruncate(file, sizeof *shared) == 0
                          ? mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                          : MAP_FAILED;
    if (shared == MAP_FAILED)
        fail(EXIT_MISTAKE, "cannot share memory with the program: %s", strerror(errno));
    signal(SIGXFSZ, old_handler);
    shared->threshold = threshold;
    char *path = formatted("/proc/%d/fd/%d", getpid(), file);
    set_variable(TALLIES_VARIABLE, path);
    free(path);
    return shared;
}

static bool write_output(const output *wanted, const profile *found) {
    FILE *file = fopen(wanted->path, "w");
    if (file) {
        wanted->print(found, file);
        bool is_whole = !ferror(file);
        if (fclose(file) == 0 && is_whole)
            return true;
    }
    fprintf(stderr, "ebbpool: cannot write %s: %s\n", wanted->path, strerror(errno));
    return false;
}

/* False if a file could not be written. */
static bool report(const tallies *shared, const outcome *run, char **command) {
    if (shared->processes_seen == 0) {
        fputs("ebbpool: there is no profile, since no process could be watched\n", stderr);
        for (const output *each = outputs; each < outputs + OUTPUTS; each++)
            if (each->is_new)
                unlink(each->path);
        return !outputs[JSON].path && !outputs[HTML].path;
    }
    profile found = analyse(shared, run, command, wrappers);
    print_text(&found, stderr);
    bool is_written = true;
    for (const output *each = outputs; each < outputs + OUTPUTS; each++)
        is_written &= !each->path || write_output(each, &found);
    free(found.sites);
    return is_written;
}

/* By the same signal as the program, but with no core file in place of its own. */
static int end_as(int wait_status) {
    if (WIFEXITED(wait_status))
        return WEXITSTATUS(wait_status);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(WTERMSIG(wait_status), SIG_DFL);
    raise(WTERMSIG(wait_status));
    return 128 + WTERMSIG(wait_status);
}

int profile_command(int argc, char **argv) {
    static outcome run;
    read_options(argc, argv);
    program target = find_program(argc, argv);
    size_t threshold;
    if (read_threshold(&threshold) != EBB_OK)
        fail(EXIT_MISTAKE, "%s", ebb_last_error());
    for (output *each = outputs; each < outputs + OUTPUTS; each++)
        if (each->path)
            claim(each);
    if (target.obstacle)
        fprintf(stderr, "ebbpool: %s %s, so its allocations cannot be profiled\n",
                target.arguments[0], target.obstacle);
    tallies *shared = create_tallies(threshold);
    watch(&target, shared, &run);
    bool is_reported = report(shared, &run, target.arguments);
    return is_reported || run.wait_status != 0 ? end_as(run.wait_status) : EXIT_MISTAKE;
}
