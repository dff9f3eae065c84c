/* OpenCL drivers grant buffers that do not fit. Some also touch them, so this device is made to
 * look small. */
#include "support/invariants.h"
#include "support/spy.h"
#include "support/test.h"

static void fill_a_small_device(void) {
    spy_opencl_memory_bytes = 100 * MIB;
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    {
        EBB_SCOPE_ON(s, pool);
        for (int i = 0; i < 3; i++)
            ebb_acquire(s, EBB_U8, 30 * MIB);
        CHECK_RAISES(ebb_acquire(s, EBB_U8, 30 * MIB), EBB_ERROR_MEMORY, "out of memory");
        CHECK_BETWEEN(held(pool), 90 * MIB, 100 * MIB);
    }
    CHECK_OK(ebb_pool_destroy(pool));
}

TEST(pool_never_holds_more_than_an_opencl_device_has) {
    SKIP_IF(!device_is("opencl"), "it is about OpenCL");
    CHECK_IN_NEW_PROCESS(fill_a_small_device);
}

/* On this device a block of 64 MiB gets a small link. Only an array's ends are touched. */
static void mix_large_and_small_arrays(ebb_pool *pool, uint64_t *seed, int depth) {
    EBB_SCOPE_ON(s, pool);
    ebb_array ends[3][2];
    for (int i = 0; i < 3; i++) {
        int64_t bytes = random_below(seed, 4) == 0 ? 64 * MIB + random_below(seed, 16 * MIB)
                                                   : 8 + random_below(seed, 200 * KIB);
        int64_t length = bytes / 8;
        ebb_array array = ebb_acquire(s, EBB_I64, length);
        ends[i][0] = ebb_slice(array, 0, 0, 1);
        ends[i][1] = ebb_slice(array, 0, length - 1, length);
        CHECK(ebb_fill(ends[i][0], 3 * depth + i) == EBB_OK &&
              ebb_fill(ends[i][1], 3 * depth + i) == EBB_OK);
        check_pool_invariants(pool);
        if (depth < 1 && random_below(seed, 2) == 0)
            mix_large_and_small_arrays(pool, seed, depth + 1);
        check_pool_invariants(pool);
    }
    for (int i = 0; i < 3; i++)
        CHECK(all_equal(ends[i][0], 3 * depth + i) && all_equal(ends[i][1], 3 * depth + i));
}

static void repeat_programs_with_small_links(void) {
    spy_opencl_memory_bytes = GIB;
    for (uint64_t program = 0; program < 20; program++) {
        ebb_pool *pool = ebb_pool_create(test_device);
        CHECK_OK(ebb_pool_set_mode(pool, EBB_MODE_FAST));
        uint64_t first_run = 0;
        for (int run = 0; run < 3; run++) {
            uint64_t seed = program;
            for (int part = 0; part < 3; part++)
                mix_large_and_small_arrays(pool, &seed, 0);
            first_run = run == 0 ? allocations(pool) : first_run;
        }
        CHECK_EQUAL(allocations(pool), first_run);
        CHECK_OK(ebb_pool_destroy(pool));
    }
}

TEST(programs_with_very_large_blocks_settle_in_one_run) {
    SKIP_IF(!device_is("opencl"), "only an OpenCL device can be made to look small");
    CHECK_IN_NEW_PROCESS(repeat_programs_with_small_links);
}
