/* NumPy under the cache, beside the other ways to spare it page faults. */
#include "bench.h"

#include <stdlib.h>

static const char *loop;

static result sample(const char *preload, const char *allocator, size_t bytes) {
    return result_of_command(
        "LD_PRELOAD=%s OPENBLAS_NUM_THREADS=1 \"$BENCH_PYTHON\" '%s/numpy_loops.py' %s %s %zu 2>&1",
        preload, BENCH_FOLDER, loop, allocator, bytes);
}

static result cached(size_t bytes) {
    return sample("", "cached", bytes);
}

static result stock(size_t bytes) {
    return sample("", "stock", bytes);
}

static result with_tcmalloc(size_t bytes) {
    return sample(TCMALLOC, "stock", bytes);
}

static result primed(size_t bytes) {
    return sample("", "primed", bytes);
}

void bench_numpy(void) {
    static const char *const loops[] = {"stencil", "formula", "training"};
    static const contender field[] = {{"ebbpool.cached()", .measure = cached},
                                      {"stock NumPy", .measure = stock},
                                      {"stock NumPy, tcmalloc preloaded", .measure = with_tcmalloc},
                                      {"stock NumPy, after freeing 30 MB", .measure = primed}};
    static const struct {
        size_t bytes;
        const char *label;
        double target;
    } sizes[] = {{1000000, "1 MB", 1.8}, {8000000, "8 MB", 1.2}};
    if (!getenv("BENCH_PYTHON")) {
        puts("\nNot run: NumPy, which needs a Python with ebbpool in BENCH_PYTHON (make bench sets "
             "it)");
        return;
    }
    for (size_t i = 0; i < COUNT_OF(loops); i++) {
        loop = loops[i];
        for (size_t bytes = 100; bytes <= 10000; bytes *= 100)
            judge(sample("", "paired", bytes).nanoseconds, AT_LEAST, 0.95,
                  "NumPy, %s, arrays of %zu B: stock / cached", loop, bytes);
        for (size_t j = 0; j < COUNT_OF(sizes); j++) {
            result medians[COUNT_OF(field)];
            run_race(&(race){loop, field, COUNT_OF(field), .rounds = 9, .in_process = true},
                     sizes[j].bytes, sizes[j].label, medians);
            judge(medians[1].nanoseconds / medians[0].nanoseconds, AT_LEAST, sizes[j].target,
                  "NumPy, %s, arrays of %s: stock / cached", loop, sizes[j].label);
        }
    }
}
