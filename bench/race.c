#include "bench.h"

#include <dlfcn.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MAX_CONTENDERS 16
#define MAX_ROUNDS 31
#define SAMPLE_NANOSECONDS 4e7

static const char *program;

static result spent_so_far(void) {
    struct timespec now;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (result){1e9 * (double)now.tv_sec + (double)now.tv_nsec, (double)usage.ru_minflt};
}

NOINLINE result time_passes(void (*pass)(size_t), size_t size, long passes) {
    result start = spent_so_far();
    for (long i = 0; i < passes; i++)
        pass(size);
    result end = spent_so_far();
    return (result){(end.nanoseconds - start.nanoseconds) / (double)passes,
                    (end.page_faults - start.page_faults) / (double)passes};
}

result time_pass(void (*pass)(size_t), size_t size) {
    long passes = 2;
    time_passes(pass, size, 2);
    while (time_passes(pass, size, passes).nanoseconds * (double)passes < SAMPLE_NANOSECONDS / 4)
        passes *= 2;
    return time_passes(pass, size, 2 * passes);
}

static result sample(const contender *runner, size_t size) {
    if (runner->count) /* The figure travels in the time's place. */
        return (result){runner->count(size), 0};
    return runner->measure ? runner->measure(size) : time_pass(runner->pass, size);
}

static bool is_malloc(const char *library) {
    Dl_info found;
    return dladdr(dlsym(RTLD_DEFAULT, "malloc"), &found) && strstr(found.dli_fname, library);
}

/* A contender is named to the new process by its distance from a variable of this program. */
bool serve_sample(int argc, char **argv) {
    program = argv[0];
    if (argc != 4 || strcmp(argv[1], "--sample") != 0)
        return false;
    const contender *runner =
        (const contender *)((uintptr_t)&program + strtoull(argv[2], NULL, 10));
    result taken = {NAN, NAN};
    if (!runner->preload || is_malloc(runner->preload))
        taken = sample(runner, strtoull(argv[3], NULL, 10));
    require(write(STDOUT_FILENO, &taken, sizeof taken) == sizeof taken, "write");
    return true;
}

static void become_sampler(const contender *runner, size_t size) {
    char distance[32];
    char size_text[32];
    snprintf(distance, sizeof distance, "%zu", (size_t)((uintptr_t)runner - (uintptr_t)&program));
    snprintf(size_text, sizeof size_text, "%zu", size);
    if (runner->preload) {
        setenv("LD_PRELOAD", runner->preload, 1);
        close(STDERR_FILENO); /* The loader complains of a missing library at every sample. */
    }
    if (runner->setting)
        putenv((char *)runner->setting);
    if (runner->threads) {
        setenv("OMP_NUM_THREADS", runner->threads, 1);
        /* Two threads that spin on one core take two time slices for any pass, and so tie. */
        setenv("OMP_PROC_BIND", "spread", 1);
    }
    execlp(program, program, "--sample", distance, size_text, (char *)NULL);
    _exit(1);
}

static result sample_in_new_process(const contender *runner, size_t size) {
    int ends[2];
    require(pipe(ends) == 0, "pipe");
    pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        become_sampler(runner, size);
    }
    close(ends[1]);
    result taken;
    require(read(ends[0], &taken, sizeof taken) == sizeof taken, runner->name);
    close(ends[0]);
    waitpid(child, NULL, 0);
    return taken;
}

double count_in_new_process(const contender *runner, size_t size) {
    return sample_in_new_process(runner, size).nanoseconds;
}

result result_of_command(const char *format, ...) {
    char command[2000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    char line[200] = "";
    FILE *output = popen(command, "r");
    require(output && fgets(line, sizeof line, output), command);
    while (fgetc(output) != EOF) {
    }
    require(pclose(output) == 0, line);
    char *rest;
    double time = strtod(line, &rest);
    /* The loader's complaint comes first. */
    return (result){rest > line ? time : NAN, strtod(rest, NULL)};
}

coprocess start_python(const char *script) {
    if (!getenv("BENCH_PYTHON"))
        return (coprocess){0};
    int down[2], up[2];
    require(pipe(down) == 0, "pipe");
    require(pipe(up) == 0, "pipe");
    if (fork() == 0) {
        dup2(down[0], STDIN_FILENO);
        dup2(up[1], STDOUT_FILENO);
        close(down[1]);
        execl("/bin/sh", "sh", "-c", "exec \"$BENCH_PYTHON\" \"$0/$1\"", BENCH_FOLDER, script,
              (char *)NULL);
        _exit(1);
    }
    close(down[0]);
    close(up[1]);
    return (coprocess){fdopen(down[1], "w"), fdopen(up[0], "r")};
}

void end_python(coprocess python) {
    if (!python.input)
        return;
    fclose(python.input);
    fclose(python.output);
    wait(NULL);
}

static int by_time(const void *a, const void *b) {
    double difference = ((const result *)a)->nanoseconds - ((const result *)b)->nanoseconds;
    return (difference > 0) - (difference < 0);
}

static void print_result(const char *name, result median, double first) {
    if (isnan(median.nanoseconds)) {
        printf("  %-44s not installed (scripts/install-deps.sh bench)\n", name);
        return;
    }
    bool is_long = median.nanoseconds >= 1e4;
    printf("  %-44s %10.2f %s %9.2fx", name, median.nanoseconds / (is_long ? 1e3 : 1),
           is_long ? "us" : "ns", median.nanoseconds / first);
    if (!isnan(median.page_faults))
        printf(" %10.0f page faults", median.page_faults);
    putchar('\n');
}

void run_race(const race *event, size_t size, const char *size_label, result *medians) {
    static result samples[MAX_CONTENDERS][MAX_ROUNDS];
    require(event->count <= MAX_CONTENDERS && event->rounds <= MAX_ROUNDS, "the size of the race");
    printf("\n%s: %s\n", event->title, size_label);
    for (int round = 0; round < event->rounds; round++)
        for (size_t i = 0; i < event->count; i++)
            samples[i][round] =
                (event->in_process ? sample : sample_in_new_process)(&event->contenders[i], size);
    for (size_t i = 1; i < event->count; i++)
        for (int round = 0; round < event->rounds; round++)
            samples[i][round].nanoseconds /= samples[0][round].nanoseconds;
    for (size_t i = 0; i < event->count; i++) {
        qsort(samples[i], (size_t)event->rounds, sizeof(result), by_time);
        medians[i] = samples[i][event->rounds / 2];
        medians[i].nanoseconds *= i > 0 ? medians[0].nanoseconds : 1;
        print_result(event->contenders[i].name, medians[i], medians[0].nanoseconds);
    }
}

double best_time(const result *medians, size_t first, size_t last) {
    double best = NAN;
    for (size_t i = first; i <= last; i++)
        best = fmin(best, medians[i].nanoseconds);
    return best;
}
