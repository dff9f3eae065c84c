/* What graphs held goes back to the driver when they end. */
#include "backends/cuda/capturing.h"
#include "sim/sim.h"

TEST(memory_of_ended_graphs_is_reused_and_released) {
    const size_t before = sim_count.held_bytes[0];
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    ebb_stream *stream = ebb_pool_stream(pool);
    ebb_cache *cache = ebb_cache_create_on(stream, EBB_MEMORY_DEVICE);
    CHECK_OK(ebb_cache_set_mode(cache, EBB_MODE_FAST));
    ebb_cache_free(cache, ebb_cache_malloc(cache, MIB));
    for (int pass = 0; pass < 20; pass++) {
        ebb_array owned = ebb_array_create_on(stream, EBB_MEMORY_DEVICE, EBB_F32, MIB);
        if (pass > 0)
            begin_capture(pool);
        {
            EBB_SCOPE_ON(s, pool);
            CHECK_OK(ebb_copy(owned, ebb_rand(s, EBB_F32, MIB)));
            ebb_sum(s, owned);
        }
        ebb_cache_free(cache, ebb_cache_malloc(cache, MIB));
        CHECK_OK(ebb_array_destroy(owned));
        if (pass > 0)
            CHECK_CUDA(cuGraphExecDestroy(end_capture(pool)));
        CHECK_OK(ebb_stream_wait(stream));
        CHECK_BETWEEN(sim_count.held_bytes[0] - before, 5 * MIB, 8 * MIB);
    }
    ebb_cache_destroy(cache);
    CHECK(ebb_pool_thaw(pool) == EBB_OK && ebb_pool_trim(pool) == EBB_OK);
    CHECK_EQUAL(sim_count.held_bytes[0], before);
}

TEST(wrap_refuses_another_gpus_memory) {
    ebb_array far = ebb_array_create("cuda:1", EBB_F32);
    CHECK_RAISES(ebb_wrap_on(ebb_local_stream("cuda:0"), EBB_MEMORY_DEVICE, ebb_device_pointer(far),
                             0, EBB_F32, 0, NULL, NULL),
                 EBB_ERROR_ARGUMENT, "its memory is on cuda:1");
    CHECK_OK(ebb_array_destroy(far));
}
