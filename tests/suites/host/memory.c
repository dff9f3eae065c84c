/* What only a CPU pool does. */
#include "support/footprint.h"
#include "support/test.h"

TEST(large_arrays_of_one_size_start_in_different_cache_sets) {
    const size_t sizes[] = {4096, 16384, 16384 - 192, 16384 - 128, 1 << 20};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        EBB_SCOPE(s);
        uint64_t sets = 0;
        for (int array = 0; array < 16; array++)
            sets |= UINT64_C(1) << ((uintptr_t)ebb_new(s, char, sizes[i]) / 64 % 64);
        CHECK_EQUAL(__builtin_popcountll(sets), 16);
    }
}

TEST(cold_and_warm_acquires_give_the_same_arrays) {
    ebb_array arrays[2][3];
    for (int pass = 0; pass < 2; pass++) {
        EBB_SCOPE(s);
        ebb_new(s, char, 5000);
        arrays[pass][0] = ebb_acquire(s, EBB_F32, 30, 50);
        arrays[pass][1] = ebb_acquire(s, EBB_BIT, 1000);
        arrays[pass][2] = ebb_acquire(s, EBB_C128);
    }
    for (int i = 0; i < 3; i++) {
        const ebb_array *cold = &arrays[0][i], *warm = &arrays[1][i];
        CHECK(cold->data == warm->data && cold->internal_offset == warm->internal_offset);
        CHECK(memcmp(cold->strides, warm->strides, sizeof cold->strides) == 0);
    }
}

TEST(pool_grows_in_place) {
    EBB_SCOPE(s);
    char *first = ebb_new(s, char, 64);
    char *large = ebb_new(s, char, 200 * MIB);
    CHECK(large == first + 64);
    large[200 * MIB - 1] = 1;
}

TEST(thousands_of_pools_leave_address_space_for_others) {
    static ebb_pool *pools[10000];
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        pools[i] = ebb_pool_create("cpu");
        take_and_rewind(pools[i], 100);
    }
    {
        /* The last pool has little room to grow in place, and goes on in a second block. */
        EBB_SCOPE_ON(s, pools[COUNT_OF(pools) - 1]);
        ebb_array small = ebb_ones(s, EBB_F64, 8);
        ebb_new(s, char, GIB)[GIB - 1] = 1;
        CHECK(all_equal(small, 1));
    }
    for (size_t i = 0; i < COUNT_OF(pools); i++)
        CHECK_OK(ebb_pool_destroy(pools[i]));
}

#ifdef __linux__
static void work_with_little_address_space(void) {
    CHECK(limit_address_space(400 * MIB));
    ebb_pool *pool = ebb_local_pool("cpu");
    uint64_t first_run = 0;
    for (int run = 0; run < 3; run++) {
        EBB_SCOPE(s);
        ebb_array arrays[12];
        for (int i = 0; i < 12; i++) {
            arrays[i] = ebb_acquire(s, EBB_F64, 500 << i);
            CHECK_OK(ebb_fill(arrays[i], i));
            random_program(pool, i);
        }
        for (int i = 0; i < 12; i++)
            CHECK(all_equal(arrays[i], i) && ((double *)arrays[i].data)[0] == i);
        first_run = run == 0 ? allocations(pool) : first_run;
    }
    CHECK_EQUAL(allocations(pool), first_run);
    EBB_SCOPE(s);
    CHECK_REFUSED(ebb_try_new(s, char, GIB), EBB_ERROR_MEMORY, "the system refused 1 GiB");
    CHECK(ebb_try_new(s, char, 300 * MIB));
}

TEST(pool_works_under_a_limit_on_address_space) {
    SKIP_IF(getenv("TEST_EMULATOR"), "qemu-user ignores limits on memory");
    CHECK_IN_NEW_PROCESS(work_with_little_address_space);
}
#endif

static void gather_arrays(void) {
    ebb_pool *pool = pool_in(EBB_MODE_CHECK);
    for (int turn = 0; turn < 3000; turn++) {
        EBB_SCOPE_ON(right, pool);
        ebb_new(right, short, 1);
    }
    for (int round = 0; round < 2; round++) {
        EBB_SCOPE_ON(wrong, pool);
        for (int turn = 0; turn < 2500; turn++) {
            ebb_new(wrong, char, 1);
            if (turn % 2 == 0)
                ebb_new(wrong, int, 1);
        }
    }
}

TEST(mode_check_warns_once_of_a_scope_that_gathers_arrays_from_one_line) {
    CHECK_IN_NEW_PROCESS(gather_arrays);
    CHECK_CONTAINS(child_output, "has gathered 2000 arrays from ");
    CHECK(!strstr(strstr(child_output, "has gathered") + 1, "has gathered"));
}
