/* A cache among a user's own streams. Runs on real and simulated GPUs. */
#include "backends/cuda/driver_calls.h"

enum {
    WORDS = 2 << 20,
    ROUNDS = 40
};

/* Sets the memory to a value, and copies its last word to one element of `seen`. */
static void work(void *memory, unsigned value, ebb_array seen, CUstream stream) {
    CHECK(memory);
    CHECK_CUDA(cuMemsetD32Async((uintptr_t)memory, value, WORDS, stream));
    CHECK_CUDA(cuMemcpyAsync(address_of(seen) + 4 * value, (uintptr_t)memory + 4 * (WORDS - 1), 4,
                             stream));
}

/* Each stream ends with its work undone, and the next may well have the same handle. */
TEST(cache_follows_streams_that_come_and_go) {
    enter_device(0);
    ebb_cache *cache = cache_in(EBB_MODE_FAST);
    ebb_array seen = ebb_array_create("cuda", EBB_U32, ROUNDS);
    void *last = NULL;
    for (unsigned round = 0; round < ROUNDS; round++) {
        CUstream native = new_stream();
        ebb_stream *stream = ebb_stream_borrow("cuda", native);
        void *memory = ebb_cache_malloc_on(cache, stream, 4 * WORDS);
        CHECK(!last || memory == last);
        work(memory, round, seen, native);
        ebb_cache_free(cache, last = memory);
        CHECK_OK(ebb_stream_destroy(stream));
        CHECK_CUDA(cuStreamDestroy(native));
    }
    CHECK(cache_allocations(cache) == 1 && ebb_cache_stat(cache, EBB_STAT_WAITS) == 0);
    CHECK_OK(ebb_stream_wait(ebb_cache_stream(cache)));
    for (unsigned round = 0; round < ROUNDS; round++)
        CHECK_EQUAL(ebb_item(ebb_select(seen, 0, round)), round);
    CHECK_OK(ebb_array_destroy(seen));
}

TEST(each_of_many_streams_gets_its_own_memory_back) {
    enum {
        STREAMS = 40
    };
    ebb_cache *cache = cache_in(EBB_MODE_FAST);
    ebb_stream *streams[STREAMS];
    void *memory[STREAMS];
    for (int i = 0; i < STREAMS; i++) {
        streams[i] = ebb_stream_create("cuda");
        CHECK((memory[i] = ebb_cache_malloc_on(cache, streams[i], 4096)));
    }
    for (int i = 0; i < STREAMS; i++)
        ebb_cache_free(cache, memory[i]);
    for (int step = 0; step < STREAMS; step++) {
        const int i = step * 7 % STREAMS;
        CHECK(ebb_cache_malloc_on(cache, streams[i], 4096) == memory[i]);
        ebb_cache_free(cache, memory[i]);
        CHECK_OK(ebb_stream_destroy(streams[i]));
    }
    CHECK_OK(ebb_cache_trim(cache));
    CHECK_EQUAL(ebb_cache_stat(cache, EBB_STAT_HELD), 0);
}

TEST(memory_freed_on_another_stream_waits_for_that_one) {
    enter_device(0);
    ebb_cache *cache = cache_in(EBB_MODE_FAST);
    ebb_stream *other = ebb_stream_create("cuda");
    ebb_array seen = ebb_array_create_on(other, EBB_MEMORY_DEVICE, EBB_U32, 2);
    void *memory = ebb_cache_malloc(cache, 4 * WORDS);
    work(memory, 1, seen, ebb_stream_native(other));
    CHECK_OK(ebb_cache_free_on(cache, other, memory));

    unsigned word = 7;
    CUstream own = ebb_stream_native(ebb_cache_stream(cache));
    CHECK(ebb_cache_calloc(cache, WORDS, 4) == memory);
    CHECK_CUDA(cuStreamSynchronize(own));
    CHECK_EQUAL(ebb_item(ebb_select(seen, 0, 1)), 1);
    CHECK_CUDA(cuMemcpyAsync((uintptr_t)&word, (uintptr_t)memory + 4 * (WORDS - 1), 4, own));
    CHECK(cuStreamSynchronize(own) == CUDA_SUCCESS && word == 0);

    CHECK_FAILS(ebb_cache_free_on(cache, ebb_local_stream("cpu"), memory), EBB_ERROR_ARGUMENT,
                "the stream is on cpu");
    ebb_cache_free(cache, memory);
    CHECK(ebb_array_destroy(seen) == EBB_OK && ebb_stream_destroy(other) == EBB_OK);
}
