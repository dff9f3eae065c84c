/* Programs whose memory the tests measure, alone and under `ebbpool run`. Each argument is a step,
 * and a number before its name repeats it: "3large small". A step that fails exits with 3. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#endif

#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define PHASE \
    (36 * MIB) /* What a step needs. glibc gives each allocation of that size new pages. */
#define SMALL (4 * KIB)
#define THREADS 3

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): some steps keep their memory. */

static void require(int condition) {
    if (!condition)
        exit(3);
}

static void *written(void *memory, size_t size) {
    require(memory && memory != MAP_FAILED);
    for (size_t at = 0; at < size; at += 4 * KIB)
        ((volatile char *)memory)[at] = 1;
    return memory;
}

static void *by_calloc(size_t size) {
    return calloc(1, size);
}

static void *by_realloc(size_t size) {
    return realloc(malloc(1), size);
}

static void *by_memalign(size_t size) {
    return memalign(64, size);
}

static void *blocks[PHASE / SMALL];

/* Makes that many bytes of blocks, and frees all but the last few. */
static void churn(void *(*allocate)(size_t), size_t total, size_t size, size_t survivors) {
    for (size_t i = 0; i < total / size; i++)
        blocks[i] = written(allocate(size), size);
    for (size_t i = 0; i < total / size - survivors; i++)
        free(blocks[i]);
}

static void large(void) {
    churn(malloc, PHASE, PHASE, 0);
}

static void medium(void) {
    churn(malloc, PHASE / 2, 64 * KIB, 0);
}

static void small(void) {
    churn(malloc, PHASE, SMALL, 0);
}

static void few_small(void) {
    churn(malloc, PHASE / 4, SMALL, 0);
}

static void small_calloc(void) {
    churn(by_calloc, PHASE, SMALL, 0);
}

static void small_realloc(void) {
    churn(by_realloc, PHASE, SMALL, 0);
}

static void small_aligned(void) {
    churn(by_memalign, PHASE, SMALL, 0);
}

/* glibc cannot trim its heap after this, but can serve `fitting` from it. */
static void pinned(void) {
    churn(malloc, PHASE, SMALL, 1);
}

static void fitting(void) {
    churn(malloc, PHASE - MIB, PHASE - MIB, 0);
}

static void extended(void) {
    void *array = written(malloc(PHASE - 2 * MIB), PHASE - 2 * MIB);
    free(written(realloc(array, PHASE - MIB), PHASE - MIB));
}

/* A table that is hardly written, beside an array that is. */
static void sparse_beside_dense(size_t table_size, size_t array_size) {
    void *table = written(calloc(1, table_size), SMALL);
    churn(malloc, array_size, array_size, 0);
    free(table);
}

static void table_as_large(void) {
    void *table = written(malloc(PHASE), SMALL);
    large();
    free(table);
}

static void tables(void) {
    sparse_beside_dense(8 * PHASE, PHASE + PHASE / 4);
    sparse_beside_dense(6 * PHASE, PHASE);
}

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t all_done;

static void *take_a_turn(void *unused) {
    pthread_mutex_lock(&turn);
    churn(malloc, PHASE / 2, SMALL, 0);
    pthread_mutex_unlock(&turn);
    pthread_barrier_wait(&all_done);
    return unused;
}

/* Each thread has a heap of its own. */
static void threads(void) {
    pthread_t started[THREADS];
    pthread_barrier_init(&all_done, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        require(pthread_create(&started[i], NULL, take_a_turn, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(started[i], NULL);
}

static void *own_pages(size_t size) {
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* As an interpreter with an allocator of its own. */
static void mapped(void) {
    for (size_t size = 0; size < PHASE; size += MIB) {
        written(own_pages(MIB), MIB);
        churn(malloc, 16 * SMALL, SMALL, 0);
    }
}

static void mapped_at_once(void) {
    written(own_pages(PHASE), PHASE);
}

static void vector(void) {
    void *elements = NULL;
    for (size_t size = 3 * KIB; size <= PHASE; size *= 2) {
        void *larger = written(malloc(size), size / 2);
        free(elements);
        elements = written(larger, size);
    }
}

static void trickle(void) {
    for (int i = 0; i < 20; i++) {
        churn(malloc, 64 * KIB, 16 * KIB, 0);
        usleep(10000);
    }
}

/* The tests that sleep have an idle period of 0.1 s. */
static void slept(void) {
    require(nanosleep(&(struct timespec){.tv_nsec = 110000000}, NULL) == 0);
}

static void slept_until(void) {
    struct timespec end;
    require(clock_gettime(CLOCK_MONOTONIC, &end) == 0);
    end.tv_sec += (end.tv_nsec + 150000000) / 1000000000;
    end.tv_nsec = (end.tv_nsec + 150000000) % 1000000000;
    require(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) == 0);
}

static void napped(void) {
    require(usleep(10000) == 0);
}

static void ignore(int number) {
    (void)number;
}

static void paused(void) {
    require(signal(SIGALRM, ignore) != SIG_ERR);
    ualarm(10000, 10000);
    pause();
    ualarm(0, 0);
}

/* Field 0 is the address space, and 1 is what is resident. */
static long statm_bytes(int field) {
    char text[100];
    FILE *file = fopen("/proc/self/statm", "r");
    require(file && fgets(text, sizeof text, file) && fclose(file) == 0);
    char *rest = text;
    long pages = strtol(rest, &rest, 10);
    return getpagesize() * (field == 0 ? pages : strtol(rest, NULL, 10));
}

/* Room for one phase and a third, beyond the address space at the start. */
static struct rlimit tight;

static void limit(void) {
    require(setrlimit(RLIMIT_AS, &tight) == 0);
}

static void limit_by_prlimit(void) {
    require(prlimit64(0, RLIMIT_AS, &(struct rlimit64){tight.rlim_cur, tight.rlim_max}, NULL) == 0);
}

static void keep_pages(void) {
    require(mallopt(M_MMAP_MAX, 0) && mallopt(M_TRIM_THRESHOLD, -1));
}

static void trim_early(void) {
    require(mallopt(M_TRIM_THRESHOLD, 64 * KIB));
}

static void padded_trim(void) {
    churn(malloc, MIB, MIB, 0);
    malloc_trim(4 * MIB);
}

/* The padding is just the size of the buffer, which the cache rounds up. */
static void tightly_padded_trim(void) {
    for (int pass = 0; pass < 100; pass++) {
        churn(malloc, 64 * KIB, 64 * KIB, 0);
        malloc_trim(64 * KIB);
    }
}

static void limit_in_a_child(void) {
    const pid_t child = vfork(); /* NOLINT(*.vfork): as a program that spawns another does. */
    if (child == 0)
        _exit(setrlimit(RLIMIT_AS, &tight)); /* NOLINT(*.Vfork) */
    require(waitpid(child, NULL, 0) == child);
}

/* Buffers that each swing in size for a while, and are kept small. */
static void swung(void) {
    for (size_t buffer = 0; buffer < 2 * PHASE / MIB; buffer++) {
        void *memory = NULL;
        for (int step = 0; step < 12; step++) {
            const size_t size = step % 2 ? 140 * KIB : MIB;
            memory = written(realloc(memory, size), size);
        }
    }
}

static void unwritten_growth(void) {
    void *volatile buffers[4];
    for (int i = 0; i < 4; i++)
        buffers[i] = malloc(PHASE);
    for (int i = 0; i < 4; i++)
        require((buffers[i] = realloc(buffers[i], PHASE + PHASE / 2)) != NULL);
    for (int i = 0; i < 4; i++)
        free(buffers[i]);
}

static void mapped_beside_an_array(void) {
    void *array = written(malloc(PHASE), PHASE);
    for (int i = 0; i < 1000; i++)
        require(munmap(own_pages(4 * MIB), 4 * MIB) == 0);
    free(array);
}

static void forked(void) {
    const pid_t child = fork();
    if (child == 0)
        _exit(0);
    require(waitpid(child, NULL, 0) == child);
}

/* A signal handler may fork in the middle of a small request, so a fork must leave glibc's heap
 * alone. Each of glibc's small bins gives out the chunk that it got last. */
static void forked_beside_the_heap(void) {
    void *last_freed[64];
    for (size_t bin = 0; bin < 64; bin++) {
        for (int i = 0; i < 8; i++)
            last_freed[bin] = malloc(16 * bin + 24);
        free(last_freed[bin]);
    }
    forked();
    for (size_t bin = 0; bin < 64; bin++)
        require(malloc(16 * bin + 24) == last_freed[bin]);
}

/* Frees every other one of many allocations that glibc would have in its heap. */
static void holed(void) {
    const size_t count = 2 * PHASE / (64 * KIB);
    churn(malloc, 2 * PHASE, 64 * KIB, count);
    for (size_t i = 0; i < count; i += 2)
        free(blocks[i]);
}

static void briefly_mapped(void) {
    require(munmap(own_pages(PHASE), PHASE) == 0);
}

static void many_large(void) {
    churn(malloc, PHASE, MIB, 0);
}

static void large_aligned(void) {
    churn(by_memalign, PHASE - MIB, PHASE - MIB, 0);
}

/* The buffer is under the threshold when its neighbour makes it move, past all earlier ones. */
static void regrown(void) {
    void *buffer = written(realloc(written(malloc(40 * KIB), 1), 20 * KIB), 1);
    void *neighbour = written(malloc(40 * KIB), 1);
    free(written(realloc(buffer, 30 * KIB), 1));
    free(neighbour);
}

/* These print a number. */

static void peak(void) {
    char line[100];
    FILE *file = fopen("/proc/self/status", "r");
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, "VmHWM:", 6) == 0)
            printf("%ld\n", strtol(line + 6, NULL, 10) / 1024);
    require(file && fclose(file) == 0);
}

static void resident(void) {
    printf("%ld\n", statm_bytes(1) >> 20);
}

static void faults(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_minflt);
}

static void statistics(void) {
    large();
    churn(malloc, 2 * PHASE, PHASE, 2);
    churn(malloc, 8 * MIB, 64 * KIB, 64);
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    const struct mallinfo narrow = mallinfo();
    printf("%d %d\n", narrow.hblkhd >> 20, narrow.uordblks >> 20);
#if __GLIBC_PREREQ(2, 33)
    const struct mallinfo2 wide = mallinfo2();
    require(wide.hblkhd == (size_t)narrow.hblkhd && wide.uordblks + wide.fordblks == wide.arena);
#endif
    malloc_stats();
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */

#define STEP(name) \
    { #name, name }

static const struct {
    const char *name;
    void (*run)(void);
} steps[] = {STEP(large),
             STEP(medium),
             STEP(small),
             STEP(few_small),
             STEP(small_calloc),
             STEP(small_realloc),
             STEP(small_aligned),
             STEP(pinned),
             STEP(fitting),
             STEP(threads),
             STEP(mapped),
             STEP(mapped_at_once),
             STEP(vector),
             STEP(trickle),
             STEP(slept),
             STEP(slept_until),
             STEP(napped),
             STEP(paused),
             STEP(limit),
             STEP(limit_by_prlimit),
             STEP(keep_pages),
             STEP(trim_early),
             STEP(peak),
             STEP(resident),
             STEP(faults),
             STEP(statistics),
             STEP(tables),
             STEP(table_as_large),
             STEP(padded_trim),
             STEP(tightly_padded_trim),
             STEP(forked),
             STEP(forked_beside_the_heap),
             STEP(holed),
             STEP(briefly_mapped),
             STEP(many_large),
             STEP(large_aligned),
             STEP(regrown),
             STEP(extended),
             STEP(limit_in_a_child),
             STEP(swung),
             STEP(unwritten_growth),
             STEP(mapped_beside_an_array)};

int main(int argc, char **argv) {
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); /* So that the figures are the same everywhere. */
    setvbuf(stdout, NULL, _IONBF, 0);
    tight.rlim_cur = tight.rlim_max = (rlim_t)statm_bytes(0) + PHASE + PHASE / 3;
    for (int i = 1; i < argc; i++) {
        char *name;
        const long count = strtol(argv[i], &name, 10);
        size_t step = 0;
        while (strcmp(steps[step].name, name) != 0)
            require(++step < sizeof steps / sizeof *steps);
        for (long pass = 0; pass < (count > 0 ? count : 1); pass++)
            steps[step].run();
    }
}
