#define EBB_NO_POOLING
#include <ebbpool.hpp>

extern "C" {
#include "support/test.h"
}

TEST(no_pooling_turns_off_the_guards_of_one_file) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    take_and_rewind(pool, MIB);
    ebb::scope s(pool);
    s.acquire<int>(1);
    s.acquire<int>(1);
    CHECK_EQUAL(allocations(pool), 3);
}
