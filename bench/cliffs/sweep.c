/* Runs the cells whose labels have all the words that are given, and prints a line for table.py for
 * each. OMP_NUM_THREADS=1 leaves out the cells for two threads. */
#include "sweep.h"

#include <math.h>
#include <omp.h>
#include <stdarg.h>
#include <string.h>
#include <time.h>

/* Samples are short, so that some of each pass's escape the machine's noise. The least counts. */
#define SAMPLE_NANOSECONDS 1e5
#define CELL_NANOSECONDS 6e6
#define LEAST_ROUNDS 3

/* A cell that seems to miss its target gets this many times the rounds, for both of its passes. */
#define ATTEMPTS 4

/* On one thread, noise does not explain a ratio below this share of the target. */
#define CLEAR_MISS 0.6

const shape shapes[] = {{2, 5, "2x5"},
                        {10, 10, "10x10"},
                        {32, 32, "32x32"},
                        {90, 90, "90x90"},
                        {333, 333, "333x333"},
                        {600, 600, "600x600"},
                        {1000, 1000, "1000x1000"},
                        {1024, 1024, "1024x1024"},
                        {4096, 4096, "4096x4096"}};

static const family two_threads = {"two threads, against one", .worst = 0.95};

static void (*sweeps[64])(void);
static size_t sweep_count;
static char **words;
static bool has_two_threads;
static const family *cell_family;
static char cell_label[200];

void add_sweep(void (*sweep)(void)) {
    require(sweep_count < COUNT_OF(sweeps), "adding a sweep");
    sweeps[sweep_count++] = sweep;
}

/* A word that starts with a minus sign must be absent. */
static bool is_wanted(const char *label) {
    for (char **word = words; *word; word++) {
        const bool must_be_absent = **word == '-';
        if ((strstr(label, *word + must_be_absent) != NULL) == must_be_absent)
            return false;
    }
    return true;
}

bool start_cell(const family *kind, const char *label, ...) {
    va_list arguments;
    va_start(arguments, label);
    vsnprintf(cell_label, sizeof cell_label, label, arguments);
    va_end(arguments);
    cell_family = kind;
    return is_wanted(cell_label);
}

typedef struct {
    void (*pass)(void);
    int threads;
    double least; /* Nanoseconds a pass. */
} runner;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double nanoseconds_each(void (*pass)(void), long passes) {
    const double start = now();
    for (long i = 0; i < passes; i++)
        pass();
    return (now() - start) / (double)passes;
}

/* The first pass leaves the caches as this runner does. Else it would pay to write back what the
 * one before it had stored. */
static void take_sample(runner *one) {
    omp_set_num_threads(one->threads);
    one->pass();
    const long passes = 1 + (long)(SAMPLE_NANOSECONDS / one->least);
    one->least = fmin(one->least, nanoseconds_each(one->pass, passes));
}

static void take_rounds(runner runners[], int count) {
    const double end = now() + CELL_NANOSECONDS;
    for (int round = 0; round < LEAST_ROUNDS || now() < end; round++)
        for (int i = 0; i < count; i++)
            take_sample(&runners[i]);
}

/* The allowance takes at most three quarters of our time, which keeps a tiny cell's ratio finite.
 */
static double ratio_in(const family *kind, const runner *ours, const runner *rival) {
    return rival->least / fmax(ours->least - kind->allowance, ours->least / 4);
}

static bool is_in_doubt(const family *kind, const runner *ours, const runner *rival) {
    const double ratio = ratio_in(kind, ours, rival);
    return ratio < kind->worst && (ours->threads > 1 || ratio > CLEAR_MISS * kind->worst);
}

static void print_cell(const family *kind, const runner *ours, const runner *rival) {
    printf("%s\t%g\t%g\t%s\t%s\t%.1f\t%.1f\t%.3f\n", kind->name, kind->worst, kind->mean,
           SWEEP_BUILD, cell_label, ours->least, rival->least, ratio_in(kind, ours, rival));
}

void time_cell(void (*ours)(void), void (*rival)(void)) {
    runner runners[] = {{rival, 1, INFINITY}, {ours, 1, INFINITY}, {ours, 2, INFINITY}};
    const runner *theirs = &runners[0], *alone = &runners[1], *paired = &runners[2];
    bool needs_rounds = true;
    for (int attempt = 0; attempt < ATTEMPTS && needs_rounds; attempt++) {
        take_rounds(runners, 2 + has_two_threads);
        needs_rounds = is_in_doubt(cell_family, alone, theirs) ||
                       (has_two_threads && is_in_doubt(&two_threads, paired, alone));
    }
    require(ebb_stream_wait(ebb_local_stream("cpu")) == EBB_OK, cell_label);
    print_cell(cell_family, alone, theirs);
    if (has_two_threads)
        print_cell(&two_threads, paired, alone);
}

int main(int argc, char **argv) {
    (void)argc;
    words = argv + 1;
    has_two_threads = omp_get_max_threads() > 1;
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t i = 0; i < sweep_count; i++)
        sweeps[i]();
    return 0;
}
