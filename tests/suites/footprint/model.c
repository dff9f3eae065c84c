/* Seeded random programs, with long-lived small allocations among large temporaries. After every
 * step, the process is held to what the pool and the cache say that they hold, and to what the
 * program has written. */
#include "suites/footprint/common.h"
#include "support/invariants.h"

enum {
    TEMPORARIES = 6,
    STEPS = 400
};

/* What the process may have beside the allocators' blocks: their books, and the test's own. */
#define OVERHEAD (4 * MIB)

typedef struct {
    char *memory;
    int64_t bytes;
} allocation;

typedef struct {
    uint64_t seed;
    bool is_sparse; /* Then no temporary is written whole. */
    ebb_pool *pool;
    ebb_cache *cache;
    allocation temporaries[TEMPORARIES];
    allocation survivors[STEPS];
    int survivor_count;
    int64_t written_pages; /* Since the program started. */
    int64_t resident_before;
    int64_t space_before;
    int64_t mappings_before;
} model;

/* Up to 64 MiB, from 512 KiB. In a sparse program from 32 MiB, where ebb_zeros stays sparse too. */
static int64_t large_size(model *m) {
    int64_t least = m->is_sparse ? 32 * MIB : 512 * KIB << random_below(&m->seed, 7);
    return least + random_below(&m->seed, least);
}

/* A small allocation is written whole, and a large one only at its ends and now and then. */
static allocation written(model *m, char *memory, int64_t bytes) {
    int64_t stride = bytes < 4 * MIB ? PAGE : m->is_sparse ? 1024 * PAGE : 64 * PAGE;
    touch(memory, bytes, stride);
    m->written_pages += bytes / stride + 2;
    memory[bytes - 1] = 1;
    return (allocation){memory, bytes};
}

static void release(model *m, allocation *old) {
    CHECK(!old->memory || (old->memory[0] == 1 && old->memory[old->bytes - 1] == 1));
    ebb_cache_free(m->cache, old->memory);
    *old = (allocation){0};
}

static void resize(model *m, allocation *old) {
    int64_t bytes = large_size(m);
    char *memory = ebb_cache_realloc(m->cache, old->memory, (size_t)bytes);
    CHECK(memory);
    CHECK(!old->memory || (memory[0] == 1 && (bytes < old->bytes || memory[old->bytes - 1] == 1)));
    *old = written(m, memory, bytes);
}

static void replace_by_zeros(model *m, allocation *old) {
    int64_t bytes = large_size(m);
    release(m, old);
    char *memory = ebb_cache_calloc(m->cache, 1, (size_t)bytes);
    CHECK(memory && memory[0] == 0 && memory[bytes - 1] == 0);
    *old = written(m, memory, bytes);
}

static int64_t pages_under(const allocation *each, int count) {
    int64_t pages = 0;
    for (; count > 0; count--, each++) /* A size is rounded up by an eighth, or by a page. */
        pages += each->memory
                     ? (each->bytes + (each->bytes <= 256 * KIB) * each->bytes / 8) / PAGE + 3
                     : 0;
    return pages;
}

static void trim(model *m) {
    CHECK(ebb_cache_trim(m->cache) == EBB_OK && ebb_pool_trim(m->pool) == EBB_OK);
    int64_t pages =
        pages_under(m->temporaries, TEMPORARIES) + pages_under(m->survivors, m->survivor_count);
    CHECK_BETWEEN(cache_held(m->cache) + held(m->pool), 0, pages * PAGE);
}

static void step(model *m) {
    allocation *temporary = &m->temporaries[random_below(&m->seed, TEMPORARIES)];
    int64_t choice = random_below(&m->seed, 100);
    if (choice < 35) {
        int64_t bytes = 1 + random_below(&m->seed, 300 * KIB >> random_below(&m->seed, 6));
        m->survivors[m->survivor_count++] =
            written(m, ebb_cache_malloc(m->cache, (size_t)bytes), bytes);
    } else if (choice < 60) {
        release(m, temporary);
    } else if (choice < 66) {
        replace_by_zeros(m, temporary);
    } else if (choice < 88) {
        resize(m, temporary);
    } else if (choice < 97) {
        EBB_SCOPE_ON(s, m->pool);
        int64_t bytes = large_size(m);
        written(m, choice % 2 ? ebb_new(s, char, bytes) : ebb_zeros(s, EBB_U8, bytes).data, bytes);
    } else {
        trim(m);
    }
}

static void check_process(const model *m) {
    int64_t held_bytes = (int64_t)(held(m->pool) + cache_held(m->cache));
    int64_t peak_bytes = (int64_t)(peak(m->pool) + ebb_cache_stat(m->cache, EBB_STAT_PEAK));
    CHECK_BETWEEN(held_bytes, 0, 1.5 * (double)peak_bytes + 6 * MIB);
    CHECK_BETWEEN(resident_bytes() - m->resident_before, -OVERHEAD, held_bytes + OVERHEAD);
    if (m->is_sparse)
        CHECK_BETWEEN(resident_bytes() - m->resident_before, -OVERHEAD,
                      m->written_pages * PAGE + OVERHEAD);
    CHECK_BETWEEN(address_space() - m->space_before, held_bytes - OVERHEAD,
                  2 * peak_bytes + 16 * MIB);
    CHECK_BETWEEN(mapping_count(), 0, m->mappings_before + 100);
    check_cache_invariants(m->cache);
}

static void run_programs(bool is_sparse) {
    static model m;
    for (uint64_t seed = 0; seed < 6; seed++) {
        m = (model){seed,
                    is_sparse,
                    any_pool(),
                    any_cache(),
                    .resident_before = resident_bytes(),
                    .space_before = address_space(),
                    .mappings_before = mapping_count()};
        if (seed % 3 == 2)
            CHECK(ebb_cache_set_idle_bytes(m.cache, 16 * MIB) == EBB_OK &&
                  ebb_pool_set_idle_bytes(m.pool, 16 * MIB) == EBB_OK);
        for (int i = 0; i < STEPS; i++) {
            step(&m);
            check_process(&m);
        }
        for (int i = 0; i < TEMPORARIES; i++)
            release(&m, &m.temporaries[i]);
        while (m.survivor_count > 0)
            release(&m, &m.survivors[--m.survivor_count]);
        trim(&m);
        CHECK_BETWEEN(address_space() - m.space_before, -OVERHEAD, OVERHEAD);
        CHECK_BETWEEN(mapping_count(), 0, m.mappings_before + 3);
    }
}

TEST_IN_NEW_PROCESS(random_programs_are_light_on_the_process) {
    run_programs(false);
}

TEST_IN_NEW_PROCESS(random_sparse_programs_stay_sparse) {
    run_programs(true);
}

/* The cache has up to 202 MiB in use, and the pool 64. With no limit they map 343 MiB. */
TEST_IN_NEW_PROCESS(random_programs_fit_under_a_limit_on_address_space) {
    CHECK(limit_address_space(320 * MIB));
    run_programs(false);
}
