/* Memory that a graph uses is neither released nor reused while the graph can run. */
#include "backends/cuda/capturing.h"

enum {
    COUNT = 100000
};

/* Adds 2 to x, by way of two temporaries. */
static void step(ebb_pool *pool, ebb_array x) {
    EBB_SCOPE_ON(s, pool);
    ebb_array ones = ebb_ones(s, EBB_F32, x.dims[0]);
    ebb_array twos = ebb_similar(s, x);
    CHECK(ebb_add(twos, ones, ones) == EBB_OK && ebb_add(x, x, twos) == EBB_OK);
}

static CUgraphExec capture_step(ebb_pool *pool, ebb_array x) {
    begin_capture(pool);
    step(pool, x);
    return end_capture(pool);
}

TEST(graph_keeps_its_temporaries_through_growth_and_trims) {
    for (ebb_mode mode = EBB_MODE_FAST; mode <= EBB_MODE_TRACK; mode++) {
        ebb_pool *pool = pool_in(mode);
        ebb_array x = ebb_array_create_on(ebb_pool_stream(pool), EBB_MEMORY_DEVICE, EBB_F32, COUNT);
        CHECK_OK(ebb_fill(x, 0));
        step(pool, x);
        CUgraphExec graph = capture_step(pool, x);
        CHECK_OK(ebb_pool_thaw(pool));
        take_and_rewind(pool, 32 * MIB);
        replay(graph, pool, 1);
        CHECK_OK(ebb_pool_trim(pool));
        replay(graph, pool, 1);
        CHECK(all_equal(x, 6));
        CHECK_OK(ebb_array_destroy(x));
        replay(graph, pool, 1);
        CHECK_CUDA(cuGraphExecDestroy(graph));
    }
}

TEST(later_arrays_and_later_graphs_of_a_frozen_pool_keep_clear_of_a_graph) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    EBB_SCOPE_ON(s, pool);
    ebb_array x = ebb_zeros(s, EBB_F32, COUNT);
    step(pool, x);
    CUgraphExec first = capture_step(pool, x);
    CUgraphExec second = capture_step(pool, x);
    step(pool, x);
    const uint64_t warm = allocations(pool);
    step(pool, x);
    CHECK_EQUAL(allocations(pool), warm);

    ebb_array later = ebb_zeros(s, EBB_F32, 10);
    later = ebb_resize(s, later, COUNT);
    CHECK_OK(ebb_fill(later, 7));
    replay(first, pool, 1);
    replay(second, pool, 1);
    CHECK(all_equal(later, 7) && all_equal(x, 10));
    CHECK_RAISES(take_and_rewind(pool, 64 * MIB), EBB_ERROR_STATE, "frozen");
    CHECK_CUDA(cuGraphExecDestroy(first));
    CHECK_CUDA(cuGraphExecDestroy(second));
}

TEST(outer_array_from_inside_a_capture_keeps_clear_of_temporaries_that_steps_share) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    EBB_SCOPE_ON(s, pool);
    ebb_array x = ebb_zeros(s, EBB_F32, COUNT);
    step(pool, x);
    const uint64_t warm = allocations(pool);
    begin_capture(pool);
    for (int i = 0; i < 10; i++)
        step(pool, x);
    CHECK_EQUAL(allocations(pool), warm);
    ebb_array setting = ebb_acquire(s, EBB_F32, COUNT);
    CUgraphExec graph = end_capture(pool);
    CHECK_OK(ebb_fill(setting, 5));
    replay(graph, pool, 1);
    CHECK(all_equal(setting, 5) && all_equal(x, 22));
    CHECK_CUDA(cuGraphExecDestroy(graph));
}

TEST(graph_keeps_what_the_programs_own_calls_use_and_an_array_whose_scope_has_closed) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    CUstream stream = ebb_stream_native(ebb_pool_stream(pool));
    ebb_scope before = ebb_checkpoint(pool);
    ebb_array by_address = ebb_zeros(before, EBB_U8, KIB);
    ebb_array by_library = ebb_zeros(before, EBB_U8, KIB);
    begin_capture(pool);
    CHECK_CUDA(cuMemsetD8Async(address_of(by_address), 1, KIB, stream));
    CHECK_CUDA(cuMemsetD8Async((uintptr_t)ebb_new(before, char, KIB), 1, KIB, stream));
    CHECK_OK(ebb_fill(by_library, 1));
    CUgraphExec graph = end_capture(pool);
    ebb_rewind(before);

    EBB_SCOPE_ON(s, pool);
    ebb_array later = ebb_zeros(s, EBB_F32, KIB);
    replay(graph, pool, 1);
    CHECK(all_equal(later, 0));
    CHECK_CUDA(cuGraphExecDestroy(graph));
}

TEST(cache_reuses_nothing_that_a_graph_uses) {
    ebb_pool *pool = any_pool();
    ebb_stream *stream = ebb_pool_stream(pool);
    ebb_cache *cache = ebb_cache_create_on(stream, EBB_MEMORY_DEVICE);
    CHECK_OK(ebb_cache_set_mode(cache, EBB_MODE_FAST));
    ebb_cache_free(cache, ebb_cache_malloc(cache, MIB));
    EBB_CACHED(cache);
    begin_capture(pool);
    for (int i = 0; i < 3; i++) {
        ebb_array temporary = ebb_array_create_on(stream, EBB_MEMORY_DEVICE, EBB_U8, MIB);
        CHECK(ebb_fill(temporary, 1) == EBB_OK && ebb_array_destroy(temporary) == EBB_OK);
    }
    void *raw = ebb_cache_malloc(cache, MIB);
    CHECK_CUDA(cuMemsetD8Async((uintptr_t)raw, 1, MIB, ebb_stream_native(stream)));
    CUgraphExec graph = end_capture(pool);
    ebb_cache_free(cache, ebb_cache_realloc(cache, raw, 64));
    CHECK(cache_used(cache) == 0 && ebb_cache_trim(cache) == EBB_OK);

    ebb_array later = ebb_array_create_on(stream, EBB_MEMORY_DEVICE, EBB_F32, MIB / 8);
    CHECK_OK(ebb_fill(later, 7));
    replay(graph, pool, 1);
    CHECK(all_equal(later, 7));
    ebb_cache_destroy(cache);
    replay(graph, pool, 1);
    CHECK_CUDA(cuGraphExecDestroy(graph));
}

TEST(capture_survives_a_deleter_and_the_destruction_of_an_array) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_stream *stream = ebb_pool_stream(s.pool);
    ebb_array x = ebb_zeros(s, EBB_F32, 10);
    ebb_array moved = ebb_array_create_on(stream, EBB_MEMORY_DEVICE, EBB_F32, 10);
    ebb_array busy = ebb_array_create_on(stream, EBB_MEMORY_DEVICE, EBB_F32, 10);
    CHECK(ebb_fill(moved, 3) == EBB_OK && ebb_fill(busy, 1) == EBB_OK);
    struct DLManagedTensorVersioned *tensor = ebb_move_to_dlpack(moved);
    begin_capture(s.pool);
    CHECK_OK(ebb_copy(x, moved));
    ebb_dlpack_release(tensor);
    CHECK_OK(ebb_array_destroy(busy));
    CUgraphExec graph = end_capture(s.pool);
    CHECK(!ebb_is_alive(moved) && ebb_stream_wait(stream) == EBB_OK);
    replay(graph, s.pool, 1);
    CHECK(all_equal(x, 3));
    CHECK_CUDA(cuGraphExecDestroy(graph));
}

TEST(capture_survives_work_for_the_legacy_stream_and_joins) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_stream *legacy = ebb_stream_borrow(test_device, NULL);
    ebb_stream *bystander = ebb_pool_stream(any_pool());
    ebb_array x = ebb_zeros(s, EBB_F32, 4, 4);
    ebb_array other = ebb_array_create_on(legacy, EBB_MEMORY_DEVICE, EBB_F32, 4, 4);
    ebb_array another = ebb_array_create_on(legacy, EBB_MEMORY_DEVICE, EBB_F32, 4, 4);
    CHECK(ebb_fill(other, 1) == EBB_OK && ebb_add(other, other, other) == EBB_OK);
    CHECK_OK(ebb_matmul(another, other, other));
    begin_capture(s.pool);
    CHECK_OK(ebb_fill(x, 2));
    CHECK_FAILS(ebb_fill(other, 3), EBB_ERROR_STATE, "legacy default stream");
    CHECK_FAILS(ebb_add(other, other, other), EBB_ERROR_STATE, "legacy default stream");
    CHECK_FAILS(ebb_copy(another, other), EBB_ERROR_STATE, "legacy default stream");
    CHECK_FAILS(ebb_matmul(another, other, other), EBB_ERROR_STATE, "legacy default stream");
    CHECK(ebb_device_pointer(other) && ebb_array_destroy(another) == EBB_OK);
    CHECK_FAILS(ebb_stream_join(bystander, NULL), EBB_ERROR_STATE, "legacy default stream");
    CHECK_FAILS(ebb_stream_join(bystander, ebb_stream_native(ebb_pool_stream(s.pool))),
                EBB_ERROR_STATE, "Join before the capture");
    replay(end_capture(s.pool), s.pool, 1);
    ebb_stream_clear_error(legacy);
    ebb_stream_clear_error(bystander);
    CHECK(all_equal(x, 2) && all_equal(other, 2));
    CHECK(ebb_array_destroy(other) == EBB_OK && ebb_stream_destroy(legacy) == EBB_OK);
}
