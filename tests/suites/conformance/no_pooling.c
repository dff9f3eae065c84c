#define EBB_NO_POOLING
#include "support/test.h"

TEST(no_pooling_turns_off_the_scopes_of_one_file) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    take_and_rewind(pool, MIB); /* In another file, so it is pooled. */
    uint64_t warm = held(pool);
    {
        EBB_SCOPE_ON(s, pool);
        ebb_array a = ebb_ones(s, EBB_I64, 10);
        ebb_acquire(s, EBB_I64, 10);
        take_and_rewind(pool, MIB);
        CHECK_EQUAL(allocations(pool), 3);
        CHECK_EQUAL(held(pool), warm + 160);
        CHECK_BETWEEN(peak(pool), MIB + 160, MIB + 160 + MAX_PADDING);
        CHECK(all_equal(a, 1));
    }
    CHECK_EQUAL(held(pool), warm);
    CHECK_EQUAL(ebb_pool_mode(pool), EBB_MODE_FAST);
}
