/* Random programs, held against a model that only remembers which arrays should be alive. */
#include "support/invariants.h"
#include "support/spy.h"
#include "support/test.h"

enum {
    MAX_DEPTH = 12,
    MAX_ARRAYS = 64,
    MAX_BYTES = 1 << 20
};

typedef struct {
    ebb_array array;
    int stack;
    int depth;
    size_t bytes;
    unsigned char stamp; /* In every byte. */
    void *buffer;
    uintptr_t position;
} live_array;

typedef struct {
    uint64_t seed;
    ebb_pool *stacks[2];
    ebb_scope scopes[2][MAX_DEPTH];
    int depths[2];
    live_array arrays[MAX_ARRAYS];
    int count;
    size_t limit;
    bool frozen;
    uint64_t highest_used;
    int acquired;
    int refused;
    uint64_t guarded_allocations;
} model;

static int64_t roll(model *m, int64_t bound) {
    return random_below(&m->seed, bound);
}

static void check_contents(const live_array *live) {
    static unsigned char bytes[MAX_BYTES];
    CHECK_OK(ebb_download(bytes, live->array));
    CHECK(live->bytes == 0 ||
          (bytes[0] == live->stamp && memcmp(bytes, bytes + 1, live->bytes - 1) == 0));
}

static void check_apart(const model *m, const live_array *fresh) {
    for (const live_array *old = m->arrays; old < m->arrays + m->count; old++) {
        bool same_buffer = !device_is("opencl") || old->buffer == fresh->buffer;
        bool meet = old->position < fresh->position + fresh->bytes &&
                    fresh->position < old->position + old->bytes;
        CHECK(!(same_buffer && meet && old->bytes > 0 && fresh->bytes > 0));
    }
}

static void admit(model *m, live_array live) {
    size_t offset;
    live.buffer = ebb_device_buffer(live.array, &offset);
    live.position = position_of(live.array);
    live.stamp = (unsigned char)++m->acquired;
    CHECK_EQUAL(live.position % (device_is("cpu") ? 64 : 256), 0);
    CHECK_EQUAL(live.position % ebb_dtype_size(live.array.dtype), 0);
    check_apart(m, &live);
    CHECK_OK(ebb_fill(ebb_reinterpret(live.array, EBB_U8), live.stamp));
    m->arrays[m->count++] = live;
}

static bool maybe_sabotage(model *m) {
    bool armed = roll(m, 6) == 0;
    if (armed)
        spy_fail_after(roll(m, 4));
    return armed;
}

static void acquire(model *m, int stack) {
    const ebb_dtype dtypes[] = {EBB_U8, EBB_F16, EBB_I64, ebb_dtype_opaque(16, 8),
                                ebb_dtype_opaque(1024, 1024)};
    if (m->depths[stack] == 0 || m->count == MAX_ARRAYS)
        return;
    ebb_dtype dtype = dtypes[roll(m, COUNT_OF(dtypes))];
    size_t length = (size_t)roll(m, MAX_BYTES >> roll(m, 16)) / ebb_dtype_size(dtype);
    live_array live = {
        .stack = stack, .depth = m->depths[stack], .bytes = length * ebb_dtype_size(dtype)};
    ebb_pool *pool = m->stacks[0];
    uint64_t before[] = {used(pool), held(pool), allocations(pool)};

    bool armed = maybe_sabotage(m);
    live.array = ebb_try_acquire(m->scopes[stack][live.depth - 1], dtype, (int64_t)length);
    bool sabotaged = spy_disarm() && armed;
    CHECK(held(pool) <= before[1] || allocations(pool) > before[2]);
    if (ebb_is_alive(live.array)) {
        CHECK_BETWEEN(used(pool) - before[0], live.bytes, live.bytes + 1024 + MAX_PADDING);
        admit(m, live);
        return;
    }
    m->refused++;
    CHECK_EQUAL(used(pool), before[0]);
    if (sabotaged || (m->frozen && ebb_last_status() == EBB_ERROR_STATE))
        return;
    CHECK_EQUAL(ebb_last_status(), EBB_ERROR_LIMIT);
    CHECK(before[1] + live.bytes + 64 * KIB > m->limit);
}

static void open_scope(model *m, int stack) {
    if (m->depths[stack] < MAX_DEPTH)
        m->scopes[stack][m->depths[stack]++] = ebb_checkpoint(m->stacks[stack]);
}

static void rewind_to(model *m, int stack, int depth) {
    if (depth < 0 || depth >= m->depths[stack])
        return;
    for (int i = 0; i < m->count; i++)
        if (m->arrays[i].stack == stack && m->arrays[i].depth > depth)
            check_contents(&m->arrays[i]);
    maybe_sabotage(m);
    ebb_rewind(m->scopes[stack][depth]);
    spy_disarm();
    m->depths[stack] = depth;
    int kept = 0;
    for (int i = 0; i < m->count; i++) {
        bool lives = m->arrays[i].stack != stack || m->arrays[i].depth <= depth;
        CHECK(ebb_is_alive(m->arrays[i].array) == lives);
        if (lives)
            m->arrays[kept++] = m->arrays[i];
    }
    m->count = kept;
}

static void trim(model *m) {
    bool armed = maybe_sabotage(m);
    ebb_status status = ebb_pool_trim(m->stacks[0]);
    if (spy_disarm() && armed)
        return;
    CHECK_EQUAL(status, m->frozen ? EBB_ERROR_STATE : EBB_OK);
    CHECK(m->frozen || used(m->stacks[0]) > 0 || held(m->stacks[0]) == 0);
}

static void change_setting(model *m, ebb_pool *pool) {
    size_t limit = roll(m, 2) ? EBB_NO_LIMIT : (size_t)roll(m, 4 * MIB);
    bool between_scopes = m->depths[0] + m->depths[1] == 0;
    switch (roll(m, 5)) {
    case 0:
        m->limit = ebb_pool_set_limit(pool, limit) == EBB_OK ? limit : m->limit;
        break;
    case 1:
        m->frozen = roll(m, 4) == 0;
        CHECK_OK(m->frozen ? ebb_pool_freeze(pool) : ebb_pool_thaw(pool));
        break;
    case 2:
        CHECK_OK(ebb_pool_set_idle_seconds(pool, roll(m, 2) ? 0 : EBB_NEVER));
        break;
    case 3:
        ebb_pool_reserve(pool, (size_t)roll(m, 2 * MIB));
        break;
    default:
        CHECK((ebb_pool_set_mode(pool, (ebb_mode)roll(m, 4)) == EBB_OK) == between_scopes);
    }
}

static void check_counters(model *m) {
    const ebb_pool *pool = m->stacks[0];
    size_t live_bytes = 0;
    for (int i = 0; i < m->count; i++)
        live_bytes += m->arrays[i].bytes;
    m->highest_used = used(pool) > m->highest_used ? used(pool) : m->highest_used;
    CHECK_BETWEEN(used(pool), live_bytes, live_bytes + (size_t)m->count * (1024 + MAX_PADDING));
    CHECK_BETWEEN(held(pool), used(pool), m->limit);
    CHECK_BETWEEN(peak(pool), m->highest_used, 2 * m->highest_used);
    uint64_t extra = ebb_stream_stat(ebb_pool_stream(pool), EBB_STAT_HELD) - held(pool);
    uint64_t extra_allocations =
        ebb_stream_stat(ebb_pool_stream(pool), EBB_STAT_ALLOCATIONS) - allocations(pool);
    if (ebb_pool_mode(pool) == EBB_MODE_CHECK) { /* Guarded arrays, and those held back. */
        CHECK_BETWEEN(extra, 0, 3 * peak(pool) + 10 * MIB);
        m->guarded_allocations = extra_allocations;
        return;
    }
    CHECK_EQUAL(extra, 0);
    CHECK_EQUAL(extra_allocations, m->guarded_allocations);
}

static void step(model *m) {
    int stack = roll(m, 4) == 0;
    int64_t choice = roll(m, 100);
    uint64_t held_before = held(m->stacks[0]);
    bool was_frozen = m->frozen;
    if (choice < 45)
        acquire(m, stack);
    else if (choice < 67)
        open_scope(m, stack);
    else if (choice < 83)
        rewind_to(m, stack, m->depths[stack] - 1);
    else if (choice < 87)
        rewind_to(m, stack, (int)roll(m, 3));
    else if (choice < 90)
        trim(m);
    else
        change_setting(m, m->stacks[stack]);
    CHECK(!was_frozen || held(m->stacks[0]) == held_before);
    check_counters(m);
    check_pool_invariants(m->stacks[0]);
}

TEST(random_programs_agree_with_the_model) {
    static model m;
    int acquired = 0;
    int refused = 0;
    for (uint64_t seed = 0; seed < 48; seed++) {
        ebb_pool *pool = ebb_pool_create(test_device);
        m = (model){.seed = seed, .stacks = {pool, ebb_pool_twin(pool)}, .limit = EBB_NO_LIMIT};
        CHECK_OK(ebb_pool_set_mode(pool, seed % 2 ? EBB_MODE_FAST : (ebb_mode)(seed / 2 % 4)));
        for (int i = 0; i < 500; i++)
            step(&m);
        rewind_to(&m, 0, 0);
        rewind_to(&m, 1, 0);
        CHECK_OK(ebb_pool_destroy(pool));
        acquired += m.acquired;
        refused += m.refused;
    }
    CHECK(acquired > 5000 && refused > 200);
}
