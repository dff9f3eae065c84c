#include "support/sequences.h"

#include "support/programs.h"

#include <stdlib.h>

#define SLOTS 256
#define ROUNDS 5

typedef struct {
    void *memory;
    ebb_array array;
    int64_t bytes;
} slot;

typedef struct {
    const char *device;
    ebb_cache *cache;
    bool has_addresses;
    ebb_cached_block block;
    slot slots[SLOTS];
    uint64_t live_bytes;
    uint64_t earlier_allocations;
    sequence_result seen;
} run;

double held_over_peak(sequence_result seen) {
    return ((double)seen.most_held - 4 * 1048576.0) / (double)seen.live_peak;
}

static void require(bool succeeded) {
    if (succeeded)
        return;
    fprintf(stderr, "a sequence failed: %s\n", ebb_last_error());
    abort();
}

static void start(run *job, const char *device) {
    *job = (run){.device = device, .cache = ebb_cache_create(device)};
    require(ebb_cache_set_mode(job->cache, EBB_MODE_FAST) == EBB_OK);
    ebb_cache_free(job->cache, ebb_cache_malloc(job->cache, SIZE_MAX));
    job->has_addresses = ebb_last_status() != EBB_ERROR_UNSUPPORTED;
    job->block = ebb_begin_cached(job->cache);
}

static void release(run *job, slot *old) {
    ebb_cache_free(job->cache, old->memory);
    require(ebb_array_destroy(old->array) == EBB_OK);
    job->live_bytes -= (uint64_t)old->bytes;
    *old = (slot){0};
}

/* The new one is made before the old one goes. */
static void replace(run *job, int64_t index, int64_t bytes) {
    slot made = {.bytes = bytes};
    if (job->has_addresses)
        made.memory = ebb_cache_malloc(job->cache, (size_t)bytes);
    else
        made.array = ebb_array_create(job->device, EBB_U8, bytes);
    require(made.memory || ebb_is_alive(made.array));
    uint64_t held = ebb_cache_stat(job->cache, EBB_STAT_HELD);
    job->live_bytes += (uint64_t)bytes;
    job->seen.most_held = held > job->seen.most_held ? held : job->seen.most_held;
    if (job->live_bytes > job->seen.live_peak)
        job->seen.live_peak = job->live_bytes;
    release(job, &job->slots[index]);
    job->slots[index] = made;
}

static void release_all(run *job) {
    for (int i = 0; i < SLOTS; i++)
        release(job, &job->slots[i]);
}

static void end_round(run *job, int round) {
    uint64_t allocations = ebb_cache_stat(job->cache, EBB_STAT_ALLOCATIONS);
    job->seen.allocations[round] = allocations - job->earlier_allocations;
    job->earlier_allocations = allocations;
}

static sequence_result finish(run *job) {
    release_all(job);
    ebb_end_cached(job->block);
    ebb_cache_destroy(job->cache);
    return job->seen;
}

static int64_t random_size(uint64_t *state, int doublings) {
    int64_t least = (int64_t)64 << random_below(state, doublings);
    return least + random_below(state, least);
}

static void take_steps(run *job, int seed, int steps) {
    uint64_t state = (uint64_t)seed;
    int64_t slots = 8 << 2 * (seed % 3);
    for (int step = 0; step < steps; step++) {
        /* Low slots come up more often, so their allocations are short-lived. */
        int64_t index = random_below(&state, 1 + random_below(&state, slots));
        if (random_below(&state, 4) == 0)
            release(job, &job->slots[index]);
        else
            replace(job, index, random_size(&state, 18));
    }
}

static sequence_result repeat(const char *device, int seed, bool ends_empty) {
    run job;
    start(&job, device);
    for (int round = 0; round < ROUNDS; round++) {
        take_steps(&job, seed, 200);
        if (ends_empty)
            release_all(&job);
        end_round(&job, round);
    }
    return finish(&job);
}

sequence_result repeating_sequence(const char *device, int seed) {
    return repeat(device, seed, true);
}

sequence_result overlapping_rounds(const char *device, int seed) {
    return repeat(device, seed, false);
}

sequence_result random_sequence(const char *device, int seed) {
    run job;
    start(&job, device);
    take_steps(&job, seed, 5000);
    end_round(&job, 0);
    return finish(&job);
}

sequence_result growing_sequence(const char *device, int seed) {
    run job;
    uint64_t state = (uint64_t)seed;
    start(&job, device);
    int64_t bytes = 1 << 16;
    for (int step = 0; bytes < 64 << 20; step++, bytes += bytes / 100) {
        int64_t buffer = random_below(&state, 4);
        replace(&job, buffer, bytes >> buffer);
        if (step % 10 == 0)
            replace(&job, 4 + step / 10, random_size(&state, 8));
    }
    end_round(&job, 0);
    return finish(&job);
}
