#include "training.h"
#include "sim/sim.h"
#include "support/test.h"

TEST(huge_training_loop_allocates_twice) {
    sim_restore_controls();
    sim_control.skip_work = true;
    ebb_cache *cache = cache_in(EBB_MODE_FAST);
    uint64_t before = sim_count.allocations;
    train_cached(cache, "cuda", GIB, 1000);
    CHECK_EQUAL(sim_count.allocations - before, 2);
    CHECK_EQUAL(cache_held(cache), 8 * GIB);
    train_uncached("cuda", GIB, 1000);
    CHECK_EQUAL(sim_count.allocations - before, 2002);
    CHECK_OK(ebb_stream_wait(ebb_local_stream("cuda")));
    sim_restore_controls();
}
