/* The peak resident memory of a process, with ebbpool and with each malloc. */
#include "bench.h"

#ifdef __linux__

#include "support/footprint.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define THREADS 400

typedef enum {
    FROM_A_POOL,
    FROM_A_CACHE,
    FROM_MALLOC
} source;

/* This process's. Each sample has a process of its own. */
static source chosen;

static void *reallocate(void *memory, size_t bytes) {
    memory = chosen == FROM_A_CACHE ? ebb_global_realloc(memory, bytes) : realloc(memory, bytes);
    require(memory, "an allocation");
    return memory;
}

static void release(void *memory) {
    (chosen == FROM_A_CACHE ? ebb_global_free : free)(memory);
}

/* Gives that many temporaries to `use`, each while those before it still live. */
static void with_temporaries(int count, size_t bytes, void (*use)(char *, size_t)) {
    if (count == 0)
        return;
    if (chosen == FROM_A_POOL) {
        EBB_SCOPE(s);
        use(ebb_new(s, char, bytes), bytes);
        with_temporaries(count - 1, bytes, use);
        return;
    }
    char *memory = reallocate(NULL, bytes);
    use(memory, bytes);
    with_temporaries(count - 1, bytes, use);
    release(memory);
}

static void write_all(char *memory, size_t bytes) {
    memset(memory, 1, bytes);
    USE(memory, memory, memory);
}

static void write_a_byte_in_2_mib(char *memory, size_t bytes) {
    for (size_t at = 0; at < bytes; at += 2 * MIB)
        write_all(memory + at, 1);
}

static void dense(void) {
    for (int pass = 0; pass < 30; pass++)
        with_temporaries(pass % 2 ? 3 : 10, pass % 2 ? 40 * MIB : 9 * MIB, write_all);
}

static void sparse(void) {
    for (int pass = 0; pass < 100; pass++)
        with_temporaries(1, 512 * MIB, write_a_byte_in_2_mib);
}

static pthread_barrier_t all_have_written;

static void write_8_kib_and_wait(char *memory, size_t bytes) {
    (void)bytes;
    write_all(memory, 8 * KIB);
    pthread_barrier_wait(&all_have_written);
}

static void *use_little_of_a_buffer(void *unused) {
    with_temporaries(1, MIB, write_8_kib_and_wait);
    return unused;
}

static void many_threads(void) {
    pthread_t threads[THREADS];
    pthread_barrier_init(&all_have_written, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, use_little_of_a_buffer, NULL) == 0, "a thread");
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void growing_temporaries(void) {
    for (size_t bytes = MIB; bytes < 64 * MIB; bytes += bytes / 16)
        with_temporaries(2, bytes, write_all);
}

static void growing_buffers(void) {
    char *buffers[2] = {NULL, NULL};
    for (size_t old = 0, bytes = MIB; bytes < 128 * MIB; old = bytes, bytes += bytes / 4) {
        for (int i = 0; i < 2; i++) {
            buffers[i] = reallocate(buffers[i], bytes);
            write_all(buffers[i] + old, bytes - old);
        }
    }
    release(buffers[0]);
    release(buffers[1]);
}

static const struct {
    const char *name;
    void (*run)(void);
    bool suits_a_pool;
} workloads[] = {
    {"dense temporaries", dense, true},
    {"a sparse temporary of 512 MiB", sparse, true},
    {"400 threads that write 8 KiB of 1 MiB", many_threads, true},
    {"two temporaries that grow to 64 MiB", growing_temporaries, true},
    {"two buffers that realloc grows to 128 MiB", growing_buffers, false},
};

/* In MiB. */
static double peak(source from, size_t workload) {
    chosen = from;
    int64_t before = peak_resident_bytes();
    workloads[workload].run();
    return (double)(peak_resident_bytes() - before) / MIB;
}

static double peak_pool(size_t workload) {
    return peak(FROM_A_POOL, workload);
}

static double peak_cache(size_t workload) {
    return peak(FROM_A_CACHE, workload);
}

static double peak_malloc(size_t workload) {
    return peak(FROM_MALLOC, workload);
}

static void compare(size_t workload) {
    static const contender field[] = {
        [FROM_A_POOL] = {"a pool", .count = peak_pool},
        [FROM_A_CACHE] = {"a cache", .count = peak_cache},
        {"system malloc", .count = peak_malloc},
        {"tcmalloc", .count = peak_malloc, .preload = TCMALLOC},
        {"mimalloc", .count = peak_malloc, .preload = MIMALLOC},
        {"jemalloc", .count = peak_malloc, .preload = JEMALLOC},
    };
    const char *name = workloads[workload].name;
    bool has_pool = workloads[workload].suits_a_pool;
    double peaks[COUNT_OF(field)];
    double least = NAN;
    printf("\nPeak resident memory: %s\n", name);
    for (size_t i = has_pool ? FROM_A_POOL : FROM_A_CACHE; i < COUNT_OF(field); i++) {
        peaks[i] = count_in_new_process(&field[i], workload);
        least = i >= FROM_MALLOC ? fmin(least, peaks[i]) : least;
        if (isnan(peaks[i]))
            printf("  %-44s not installed (scripts/install-deps.sh bench)\n", field[i].name);
        else
            printf("  %-44s %10.1f MiB\n", field[i].name, peaks[i]);
    }
    if (has_pool)
        judge(fmax(0, peaks[FROM_A_POOL] - 8) / least, AT_MOST, 1.1,
              "pool, %s: (peak - 8 MiB) / least malloc", name);
    judge(peaks[FROM_A_CACHE] / least, AT_MOST, 1.3, "cache, %s: peak / least malloc", name);
}

void bench_footprint(void) {
    for (size_t workload = 0; workload < COUNT_OF(workloads); workload++)
        compare(workload);
}

#else

void bench_footprint(void) {
    puts("\nNot run: the peaks of resident memory, which need Linux");
}

#endif
