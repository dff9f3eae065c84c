/* How much a pool holds, and how often it allocates. Nothing here touches the memory. */
#include "support/test.h"

static void check_held_near_peak(const ebb_pool *pool) {
    double bytes = (double)peak(pool);
    CHECK_BETWEEN(held(pool), bytes, device_is("cpu") ? 1.05 * bytes + 2 * MIB : 1.5 * bytes);
}

/* Runs a program twice on a new pool. */
static ebb_pool *settle(void (*program)(ebb_pool *, int), int variant) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    program(pool, variant);
    check_held_near_peak(pool);
    uint64_t first_run = allocations(pool);
    program(pool, variant);
    CHECK_EQUAL(allocations(pool), first_run);
    return pool;
}

TEST(big_array_in_each_position_is_held_once) {
    for (int first = 0; first < 8; first++)
        CHECK_BETWEEN(held(settle(rotate_big_array, first)), 64 * MIB, 70 * MIB);
}

TEST(element_types_share_their_memory) {
    CHECK_BETWEEN(held(settle(rotate_types, 64)), 64 * MIB, 70 * MIB);
}

TEST(slow_growth_holds_little_and_allocates_seldom) {
    for (int outer_bytes = 0; outer_bytes <= 1000; outer_bytes += 1000) {
        ebb_pool *pool = settle(grow_slowly, outer_bytes);
        CHECK(device_is("cpu") || allocations(pool) <= 36);
        CHECK_OK(ebb_pool_trim(pool));
    }
}

static void fill_both_stacks(ebb_pool *pool, int kibibytes) {
    take_and_rewind(pool, kibibytes * KIB);
    take_and_rewind(ebb_pool_twin(pool), kibibytes * KIB);
}

TEST(twin_stays_within_the_bound) {
    settle(fill_both_stacks, 1024);
    settle(fill_both_stacks, 2048);
}

static void take_many(ebb_pool *pool, int count) {
    EBB_SCOPE_ON(s, pool);
    for (int i = 0; i < count; i++)
        ebb_acquire(s, EBB_U8, KIB);
}

TEST(many_small_arrays_need_few_allocations) {
    CHECK_BETWEEN(allocations(settle(take_many, 100000)), 1, 100);
}

TEST(random_programs_settle_in_one_run_and_hold_little) {
    enum {
        PROGRAMS = 41
    };
    int lean = 0;
    for (int seed = 0; seed < PROGRAMS; seed++) {
        ebb_pool *pool = ebb_pool_create(test_device);
        CHECK_OK(ebb_pool_set_mode(pool, EBB_MODE_FAST));
        random_program(pool, seed);
        uint64_t first_run = allocations(pool);
        random_program(pool, seed);
        random_program(pool, seed);
        CHECK_EQUAL(allocations(pool), first_run);
        if (device_is("cpu"))
            check_held_near_peak(pool);
        lean += (double)held(pool) <= 1.3 * (double)peak(pool);
        CHECK_OK(ebb_pool_destroy(pool));
    }
    CHECK_BETWEEN(lean, (PROGRAMS + 1) / 2.0, PROGRAMS);
}
