/* A cache's malloc and free beside the best mallocs, and how much it holds. */
#include "bench.h"
#include "support/sequences.h"

#include <stdlib.h>

#define MAX_LIVE 100000
#define ACTIVE 1000
#define SEEDS 101

static ebb_cache *cache;

__attribute__((constructor)) static void create_cache(void) {
    cache = ebb_cache_create("cpu");
}

static void *cache_malloc(size_t size) {
    return ebb_cache_malloc(cache, size);
}

static void cache_free(void *memory) {
    ebb_cache_free(cache, memory);
}

typedef struct {
    void *(*allocate)(size_t);
    void (*release)(void *);
} family;

static const family ours = {cache_malloc, cache_free};
static const family theirs = {malloc, free};

static inline void pair(family calls, size_t size) {
    void *memory = calls.allocate(size);
    USE(memory, memory, memory);
    calls.release(memory);
}

/* Replaces one of the live allocations, at random, by one of a random size. */
static inline void churn(family calls, size_t live, size_t least, int doublings) {
    static void *slots[MAX_LIVE];
    static uint64_t state = 1;
    for (size_t i = live; i > 0 && !slots[i - 1]; i--)
        slots[i - 1] = calls.allocate(least << i % (size_t)doublings);
    state = state * 6364136223846793005 + 1442695040888963407;
    size_t size = least << ((state >> 24 & 255) * (size_t)doublings >> 8);
    void **slot = &slots[(state >> 32) * live >> 32];
    calls.release(*slot);
    *slot = calls.allocate(size + (size * (state >> 16 & 255) >> 8));
    USE(*slot, *slot, *slot);
}

#define PASSES(name, statement)                      \
    NOINLINE static void our_##name(size_t size) {   \
        const family calls = ours;                   \
        statement;                                   \
    }                                                \
    NOINLINE static void their_##name(size_t size) { \
        const family calls = theirs;                 \
        statement;                                   \
    }

PASSES(pair, pair(calls, size))
PASSES(small_churn, churn(calls, size, 64, 7))
PASSES(large_churn, churn(calls, size, MIB, 6))

/* Until each allocation has been replaced a few times. */
static result time_settled(void (*pass)(size_t), size_t live) {
    for (size_t i = 0; i < 5 * live; i++)
        pass(live);
    return time_pass(pass, live);
}

static result our_settled_churn(size_t live) {
    return time_settled(our_small_churn, live);
}

static result their_settled_churn(size_t live) {
    return time_settled(their_small_churn, live);
}

/* Most allocations lie still, so the processor's caches hold all that the calls touch. */
static result time_among(family calls, void (*pass)(size_t), size_t live) {
    for (size_t i = ACTIVE; i < live; i++) {
        void *gap = calls.allocate(64 << i % 7);
        void *kept = calls.allocate(64 << i % 7);
        USE(gap, kept, kept);
        calls.release(gap);
    }
    return time_settled(pass, ACTIVE);
}

static result our_churn_among(size_t live) {
    return time_among(ours, our_small_churn, live);
}

static result their_churn_among(size_t live) {
    return time_among(theirs, their_small_churn, live);
}

static result our_pair_on_two(size_t size) {
    return time_beside_a_thread(our_pair, size);
}

static result their_pair_on_two(size_t size) {
    return time_beside_a_thread(their_pair, size);
}

#define FIELD(how, name)                                            \
    {                                                               \
        {"ebb_cache_malloc", .how = our_##name},                    \
            {"tcmalloc", .how = their_##name, .preload = TCMALLOC}, \
            {"mimalloc", .how = their_##name, .preload = MIMALLOC}, \
            {"jemalloc", .how = their_##name, .preload = JEMALLOC}, \
            {"system malloc", .how = their_##name},                 \
    }

enum {
    CONTENDERS = 5
};

/* Gives our time, and that over the best of the three rivals'. */
static double compare(const char *title, const contender *field, size_t size, const char *label,
                      double *ratio) {
    result medians[CONTENDERS];
    run_race(&(race){title, field, CONTENDERS, .rounds = 7}, size, label, medians);
    *ratio = medians[0].nanoseconds / best_time(medians, 1, 3);
    return medians[0].nanoseconds;
}

static void compare_growth(const char *title, const contender *field) {
    double ratio;
    double few = compare(title, field, MAX_LIVE / 10, "10,000 live", &ratio);
    judge(ratio, AT_MOST, 3, "cache: %s, 10,000 live: ours / best malloc", title);
    double many = compare(title, field, MAX_LIVE, "100,000 live", &ratio);
    judge(ratio, AT_MOST, 3, "cache: %s, 100,000 live: ours / best malloc", title);
    judge(many / few, AT_MOST, 1.15, "cache: %s: 100,000 live / 10,000", title);
}

static void allocate_4_kib(size_t unused) {
    (void)unused;
    require(cache_malloc(4 * KIB), "ebb_cache_malloc");
}

/* Each idle piece is in the request's size class, and just too small. */
static result time_among_idle_pieces(size_t count) {
    static void *pieces[3 * MAX_LIVE];
    for (size_t i = 0; i < 3 * count; i++)
        pieces[i] = cache_malloc(2 * KIB);
    for (size_t i = 0; i < 3 * count; i++)
        cache_free(i % 3 ? pieces[i] : NULL);
    return time_passes(allocate_4_kib, 0, (long)count);
}

static void find_global_cache(size_t unused) {
    (void)unused;
    require(ebb_global_cache("cpu"), "ebb_global_cache");
}

static result time_lookup_after_caches(size_t count) {
    static ebb_cache *caches[MAX_LIVE];
    find_global_cache(0);
    for (size_t i = 0; i < count; i++)
        caches[i] = ebb_cache_create("cpu");
    for (size_t i = 0; i < count; i++)
        ebb_cache_destroy(caches[i]);
    return time_pass(find_global_cache, 0);
}

static void compare_with_a_tenth(const char *title, const contender *runner, size_t count,
                                 double target) {
    result few;
    result many;
    run_race(&(race){title, runner, 1, .rounds = 7}, count / 10, "a tenth", &few);
    run_race(&(race){title, runner, 1, .rounds = 7}, count, "all", &many);
    judge(many.nanoseconds / few.nanoseconds, AT_MOST, target, "cache: %s / a tenth of them",
          title);
}

void bench_cache_scaling(void) {
    static const contender among = {"ebb_cache_malloc", .measure = time_among_idle_pieces};
    static const contender lookup = {"ebb_global_cache", .measure = time_lookup_after_caches};
    compare_with_a_tenth("A miss among 100,000 idle pieces", &among, MAX_LIVE, 1.5);
    compare_with_a_tenth("A lookup after 10,000 caches", &lookup, MAX_LIVE / 10, 1.5);
}

void bench_cache(void) {
    static const contender among[] = FIELD(measure, churn_among);
    static const contender pairs[2][CONTENDERS] = {FIELD(pass, pair), FIELD(measure, pair_on_two)};
    static const contender small[] = FIELD(measure, settled_churn);
    static const contender large[] = FIELD(pass, large_churn);
    static const char *const titles[] = {"malloc and free", "malloc and free, on two threads"};
    static const struct {
        size_t size;
        const char *label;
    } sizes[] = {{100, "100 B"},
                 {64 * KIB, "64 KiB"},
                 {MIB, "1 MiB"},
                 {8 * MIB, "8 MiB"},
                 {64 * MIB, "64 MiB"}};
    double ratio;
    for (int two = 0; two < 2; two++) {
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            compare(titles[two], pairs[two], sizes[i].size, sizes[i].label, &ratio);
            judge(ratio, AT_MOST, sizes[i].size < MIB ? 2 : 1, "cache, %s, %s: ours / best malloc",
                  titles[two], sizes[i].label);
        }
    }
    compare("Random sizes from 1 to 64 MiB", large, 16, "16 live", &ratio);
    judge(ratio, AT_MOST, 1, "cache, random sizes from 1 to 64 MiB: ours / best malloc");
    compare_growth("Small random sizes, replacing any of 1,000", among);
    compare_growth("Small random sizes, replacing any of all", small);
}

static int by_value(const void *a, const void *b) {
    double difference = *(const double *)a - *(const double *)b;
    return (difference > 0) - (difference < 0);
}

static void bench_cache_holding_on(const char *device) {
    static const struct {
        const char *name;
        sequence *run;
    } kinds[] = {{"repeating", repeating_sequence},
                 {"repeating, with overlapping rounds", overlapping_rounds},
                 {"growing", growing_sequence},
                 {"random", random_sequence}};
    printf("\nA cache on %s: (most held - 4 MiB) / live peak, over %d seeds\n", device, SEEDS);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        double ratios[SEEDS];
        int unsettled = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            sequence_result seen = kinds[i].run(device, seed);
            ratios[seed] = held_over_peak(seen);
            unsettled += seen.allocations[2] + seen.allocations[3] + seen.allocations[4] > 0;
        }
        qsort(ratios, SEEDS, sizeof *ratios, by_value);
        printf("  %-44s median %.2f, worst %.2f\n", kinds[i].name, ratios[SEEDS / 2],
               ratios[SEEDS - 1]);
        judge(ratios[SEEDS - 1], AT_MOST, 1.5, "cache on %s, %s: worst (held - 4 MiB) / peak",
              device, kinds[i].name);
        if (i < 2)
            judge(unsettled, AT_MOST, 0, "cache on %s, %s: seeds that allocate in rounds 3 to 5",
                  device, kinds[i].name);
    }
}

void bench_cache_holding(void) {
    bench_cache_holding_on("cpu");
    if (has_device("opencl"))
        bench_cache_holding_on("opencl");
}
