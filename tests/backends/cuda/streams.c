/* Our memory and streams among a user's own driver calls. Runs on real and simulated GPUs. */
#include "backends/cuda/driver_calls.h"

enum {
    WORDS = 1 << 20
};

static unsigned last_word(ebb_array array) {
    return (unsigned)ebb_item(ebb_select(array, 0, WORDS - 1));
}

TEST(names_find_the_same_gpu) {
    CHECK(ebb_local_pool("CUDA:0") == ebb_local_pool("cuda") &&
          ebb_local_pool("gpu") == ebb_local_pool("cuda"));
    ebb_pool *pinned = ebb_local_pool(" cuda:Pinned");
    CHECK(pinned != ebb_local_pool("cuda") && ebb_pool_stream(pinned) == ebb_local_stream("cuda"));
    CHECK_CONTAINS(report_of(pinned, EBB_FORMAT_TEXT), "cuda:0:pinned");
    CHECK_CONTAINS(device_listing(), "cuda:0 ");
}

TEST(legacy_stream_is_ordered_against_ours) {
    enter_device(0);
    EBB_SCOPE_ON(s, any_pool());
    ebb_array a = ebb_ones(s, EBB_U32, WORDS);
    CHECK_CUDA(cuMemsetD32Async(address_of(a), 7, WORDS, NULL));
    CHECK_EQUAL(last_word(a), 7);
}

TEST(pool_on_a_borrowed_stream_follows_its_order) {
    enter_device(0);
    CUstream own = new_stream();
    ebb_stream *stream = ebb_stream_borrow("cuda", own);
    ebb_pool *pool = ebb_pool_create_on(stream, EBB_MEMORY_DEVICE);
    CHECK(ebb_stream_native(stream) == own);
    {
        EBB_SCOPE_ON(s, pool);
        ebb_array a = ebb_ones(s, EBB_U32, WORDS);
        CHECK_CUDA(cuMemsetD32Async(address_of(a) + 4, 7, WORDS - 1, own));
        CHECK(last_word(a) == 7 && ebb_item(ebb_select(a, 0, 0)) == 1);
    }
    CHECK_OK(ebb_pool_destroy(pool));
    CHECK_OK(ebb_stream_destroy(stream));
    CHECK_CUDA(cuStreamSynchronize(own));
    CHECK_CUDA(cuStreamDestroy(own));
}

static void *read_then_write(void *array) {
    ebb_array a = *(ebb_array *)array;
    CHECK_EQUAL(last_word(a), 7);
    CHECK_OK(ebb_fill(a, 14));
    enter_device(0);
    CHECK_CUDA(cuMemsetD32Async(address_of(a), 3, 1, ebb_stream_native(ebb_array_stream(a))));
    return NULL;
}

TEST(borrowed_per_thread_stream_keeps_its_order_on_other_threads) {
    enter_device(0);
    ebb_stream *stream = ebb_stream_borrow("cuda", CU_STREAM_PER_THREAD);
    ebb_array a = ebb_array_create_on(stream, EBB_MEMORY_DEVICE, EBB_U32, WORDS);
    CHECK(ebb_stream_native(stream) == CU_STREAM_PER_THREAD);
    CHECK_CUDA(cuMemsetD32Async(address_of(a), 7, WORDS, CU_STREAM_PER_THREAD));
    run_on_thread(read_then_write, &a);
    CHECK(last_word(a) == 14 && ebb_item(ebb_select(a, 0, 0)) == 3);
    CHECK(ebb_array_destroy(a) == EBB_OK && ebb_stream_destroy(stream) == EBB_OK);
}

TEST(joined_per_thread_stream_is_ordered_against_ours) {
    enter_device(0);
    EBB_SCOPE_ON(s, any_pool());
    ebb_array a = ebb_ones(s, EBB_U32, WORDS);
    CHECK_OK(ebb_stream_join(ebb_pool_stream(s.pool), CU_STREAM_PER_THREAD));
    CHECK_CUDA(cuMemsetD32Async(address_of(a), 7, WORDS, CU_STREAM_PER_THREAD));
    CHECK_OK(ebb_stream_join(ebb_pool_stream(s.pool), CU_STREAM_PER_THREAD));
    CHECK_EQUAL(last_word(a), 7);
}

TEST(joined_stream_reads_the_old_values) {
    enter_device(0);
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    CUstream foreign = new_stream();
    ebb_array seen = ebb_array_create("cuda", EBB_U32, WORDS);
    {
        EBB_SCOPE_ON(s, pool);
        ebb_array x = ebb_ones(s, EBB_U32, WORDS);
        CHECK_OK(ebb_stream_join(ebb_pool_stream(pool), foreign));
        CHECK_CUDA(
            cuMemcpyAsync(address_of(seen), address_of(x), sizeof(unsigned) * WORDS, foreign));
        CHECK_OK(ebb_stream_join(ebb_pool_stream(pool), foreign));
    }
    EBB_SCOPE_ON(s, pool);
    ebb_array reused = ebb_acquire(s, EBB_U32, WORDS);
    CHECK_OK(ebb_fill(reused, 2));
    CHECK_EQUAL(waits(pool), 0);
    CHECK_EQUAL(last_word(reused), 2);
    CHECK_CUDA(cuStreamSynchronize(foreign));
    CHECK_EQUAL(last_word(seen), 1);
    CHECK_OK(ebb_array_destroy(seen));
    CHECK_CUDA(cuStreamDestroy(foreign));
}

TEST(copy_from_the_device_to_pinned_memory_does_not_wait) {
    EBB_SCOPE_ON(s, ebb_local_pool("cuda"));
    EBB_SCOPE_ON(pinned, ebb_local_pool("cuda:pinned"));
    ebb_array staged = ebb_acquire(pinned, EBB_U32, WORDS);
    CHECK_OK(ebb_copy(staged, ebb_ones(s, EBB_U32, WORDS)));
    CHECK_EQUAL(waits(s.pool), 0);
    CHECK_EQUAL(((unsigned *)ebb_host_pointer(staged))[WORDS - 1], 1);
}

static void step(ebb_pool *pool, ebb_array state) {
    EBB_SCOPE_ON(s, pool);
    ebb_array shifted = ebb_ones(s, EBB_F64, 5);
    CHECK_OK(ebb_copy(ebb_slice(shifted, 0, 1, 5), ebb_slice(state, 0, 0, 4)));
    CHECK_OK(ebb_copy(state, shifted));
}

static CUgraphExec end_capture(CUstream stream) {
    CUgraph graph;
    CUgraphExec executable;
    CHECK_CUDA(cuStreamEndCapture(stream, &graph));
    CHECK_CUDA(cuGraphInstantiate(&executable, graph, 0));
    return executable;
}

TEST(frozen_pool_is_captured_and_replayed) {
    enter_device(0);
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    CUstream stream = ebb_stream_native(ebb_pool_stream(pool));
    EBB_SCOPE_ON(s, pool);
    ebb_array state = ebb_zeros(s, EBB_F64, 5);
    step(pool, state);
    CHECK_OK(ebb_pool_freeze(pool));

    CHECK_CUDA(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    step(pool, state);
    CHECK_RAISES(take_and_rewind(pool, 8 * MIB), EBB_ERROR_STATE, "frozen");
    CUgraphExec graph = end_capture(stream);
    CHECK(allocations(pool) == 1 && waits(pool) == 0);

    CHECK_FAILS(ebb_pool_trim(pool), EBB_ERROR_STATE, "frozen");
    for (int i = 0; i < 3; i++)
        CHECK_CUDA(cuGraphLaunch(graph, stream));
    CHECK(all_equal(ebb_slice(state, 0, 0, 4), 1) && all_equal(ebb_slice(state, 0, 4, 5), 0));
}

TEST(capture_survives_whatever_would_allocate_or_wait) {
    enter_device(0);
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    ebb_pool *bystander = any_pool();
    CUstream stream = ebb_stream_native(ebb_pool_stream(pool));
    EBB_SCOPE_ON(s, pool);
    ebb_array state = ebb_zeros(s, EBB_F64, 5);
    take_and_rewind(pool, 4 * MIB);
    uint64_t warm = held(pool);
    double values[5] = {0};

    CHECK_CUDA(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CHECK_OK(ebb_pool_set_idle_seconds(pool, 0));
    for (int i = 0; i < 1000; i++)
        take_and_rewind(pool, 1);
    CHECK_RAISES(take_and_rewind(pool, 64 * MIB), EBB_ERROR_STATE, "capturing a graph");
    CHECK_FAILS(ebb_pool_trim(pool), EBB_ERROR_STATE, "capturing");
    CHECK_FAILS(ebb_upload(state, values), EBB_ERROR_STATE, "capturing");
    CHECK_FAILS(ebb_download(values, state), EBB_ERROR_STATE, "capturing");
    EBB_SCOPE_ON(beside, bystander);
    CHECK_FAILS(ebb_copy(state, ebb_ones(beside, EBB_F64, 5)), EBB_ERROR_STATE, "another stream");
    step(pool, state);
    CHECK_EQUAL(held(pool), warm);
    CHECK_CUDA(cuGraphLaunch(end_capture(stream), stream));
    ebb_stream_clear_error(ebb_pool_stream(pool));
    CHECK_EQUAL(ebb_item(ebb_select(state, 0, 0)), 1);
}

TEST(own_allocation_is_wrapped_on_an_own_stream) {
    enter_device(0);
    CUstream native = new_stream();
    CUdeviceptr memory;
    CHECK_CUDA(cuMemAlloc(&memory, 4096));
    CHECK_CUDA(cuMemsetD32Async(memory, 3, 1024, native));
    ebb_stream *stream = ebb_stream_borrow("cuda:0", native);
    void *address = (void *)(uintptr_t)memory;
    ebb_array threes =
        ebb_wrap_on(stream, EBB_MEMORY_DEVICE, address, 4, EBB_I32, 1, (int64_t[]){1000}, NULL);
    CHECK(!threes.data && address_of(threes) == memory + 4);
    CHECK_EQUAL(ebb_stream_stat(stream, EBB_STAT_ALLOCATIONS), 0);
    CHECK_OK(ebb_add(threes, threes, threes));
    int32_t values[1024];
    CHECK_OK(ebb_download(values, ebb_wrap_on(stream, EBB_MEMORY_DEVICE, address, 0, EBB_I32, 1,
                                              (int64_t[]){1024}, NULL)));
    CHECK(values[0] == 3 && values[1] == 6 && values[1000] == 6 && values[1001] == 3);
    CHECK_OK(ebb_stream_destroy(stream));
    CHECK_CUDA(cuMemFree(memory));
    CHECK_CUDA(cuStreamDestroy(native));
}

TEST(wrap_asks_the_driver_which_kind_of_memory_an_address_is) {
    ebb_stream *stream = ebb_local_stream(test_device);
    ebb_array on_device = ebb_array_create_on(stream, EBB_MEMORY_DEVICE, EBB_F32);
    ebb_array pinned = ebb_array_create_on(stream, EBB_MEMORY_PINNED, EBB_F32);
    float plain;
#define WRAP(memory, address) ebb_wrap_on(stream, memory, address, 0, EBB_F32, 0, NULL, NULL)
    CHECK_RAISES(WRAP(EBB_MEMORY_DEVICE, &plain), EBB_ERROR_ARGUMENT, "does not know that address");
    CHECK_RAISES(WRAP(EBB_MEMORY_PINNED, &plain), EBB_ERROR_ARGUMENT, "does not know that address");
    CHECK_RAISES(WRAP(EBB_MEMORY_PINNED, ebb_device_pointer(on_device)), EBB_ERROR_ARGUMENT,
                 "Pass EBB_MEMORY_DEVICE");
    CHECK_RAISES(WRAP(EBB_MEMORY_MANAGED, pinned.data), EBB_ERROR_ARGUMENT,
                 "Pass EBB_MEMORY_PINNED");
    CHECK(WRAP(EBB_MEMORY_DEVICE, pinned.data).data == pinned.data);
    CHECK(ebb_array_destroy(on_device) == EBB_OK && ebb_array_destroy(pinned) == EBB_OK);
}
