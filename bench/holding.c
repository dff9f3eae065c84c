/* How much a pool holds beside its peak, and whether a repeated program still allocates. */
#include "bench.h"
#include "support/programs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define RANDOM_PROGRAMS 201

typedef struct {
    double ratio; /* Held over peak. On the CPU, 2 MiB are taken off the held bytes first. */
    uint64_t first_allocations;
    uint64_t later_allocations;
} outcome;

static outcome run_thrice(const char *device, void (*program)(ebb_pool *, int), int variant) {
    ebb_pool *pool = ebb_pool_create(device);
    program(pool, variant);
    outcome seen = {.first_allocations = ebb_pool_stat(pool, EBB_STAT_ALLOCATIONS)};
    program(pool, variant);
    program(pool, variant);
    seen.later_allocations = ebb_pool_stat(pool, EBB_STAT_ALLOCATIONS) - seen.first_allocations;
    double held =
        (double)ebb_pool_stat(pool, EBB_STAT_HELD) - (strcmp(device, "cpu") ? 0 : 2.0 * MIB);
    seen.ratio = held / (double)ebb_pool_stat(pool, EBB_STAT_PEAK);
    require(ebb_pool_destroy(pool) == EBB_OK, "ebb_pool_destroy");
    return seen;
}

static void print_outcome(const char *name, outcome seen) {
    printf("  %-44s %6.3fx %6.0f allocations, then %.0f\n", name, seen.ratio,
           (double)seen.first_allocations, (double)seen.later_allocations);
}

static int by_ratio(const void *a, const void *b) {
    double difference = ((const outcome *)a)->ratio - ((const outcome *)b)->ratio;
    return (difference > 0) - (difference < 0);
}

void bench_holding_on(const char *device) {
    bool is_cpu = strcmp(device, "cpu") == 0;
    printf("\nHeld%s over peak on %s, and allocations in the first run and the next two\n",
           is_cpu ? " less 2 MiB" : "", device);
    const char *const names[] = {"one of eight arrays is big", "four types in turn",
                                 "growing 1% a scope"};
    const outcome fixed[] = {run_thrice(device, rotate_big_array, 0),
                             run_thrice(device, rotate_types, 64),
                             run_thrice(device, grow_slowly, 0)};
    double worst_fixed = 0;
    uint64_t later = 0;
    for (size_t i = 0; i < COUNT_OF(fixed); i++) {
        print_outcome(names[i], fixed[i]);
        worst_fixed = fmax(worst_fixed, fixed[i].ratio);
        later += fixed[i].later_allocations;
    }
    outcome random[RANDOM_PROGRAMS];
    for (int seed = 0; seed < RANDOM_PROGRAMS; seed++) {
        random[seed] = run_thrice(device, random_program, seed);
        later += random[seed].later_allocations;
    }
    qsort(random, RANDOM_PROGRAMS, sizeof *random, by_ratio);
    print_outcome("median of 201 random programs", random[RANDOM_PROGRAMS / 2]);
    print_outcome("worst of them", random[RANDOM_PROGRAMS - 1]);

    if (is_cpu) {
        judge(fmax(worst_fixed, random[RANDOM_PROGRAMS - 1].ratio), AT_MOST, 1.05,
              "cpu: (held - 2 MiB) / peak, worst of all programs");
    } else {
        judge(worst_fixed, AT_MOST, 1.5, "%s: held / peak, worst of three patterns", device);
        judge(random[RANDOM_PROGRAMS / 2].ratio, AT_MOST, 1.3,
              "%s: held / peak, median random program", device);
    }
    judge((double)later, AT_MOST, 0, "%s: allocations after the first run, all programs", device);
}

void bench_holding(void) {
    bench_holding_on("cpu");
}
