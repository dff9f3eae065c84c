/* Metal's own objects beside ours, and its limits. These run on a Mac and on the simulated GPU. */
#include "backends/metal/messages.h"
#include "kernels/wide.h"

static void check_work_interleaves(ebb_pool *pool, void *(*queue_of)(ebb_pool *)) {
    EBB_SCOPE_ON(s, pool);
    ebb_array x = ebb_ones(s, EBB_I64, 100);
    ebb_array seen = ebb_similar(s, x);
    fill_natively(queue_of(pool), x, 0xff);
    CHECK_OK(ebb_copy(seen, x));
    fill_natively(queue_of(pool), x, 0);
    CHECK(all_equal(x, 0) && all_equal(seen, -1));
}

static void *native_queue(ebb_pool *pool) {
    return ebb_stream_native(ebb_pool_stream(pool));
}

TEST(own_work_on_the_native_queue_runs_in_order_with_ours) {
    check_work_interleaves(any_pool(), native_queue);
}

static void *borrowed;

static void *borrowed_queue(ebb_pool *pool) {
    (void)pool;
    return borrowed;
}

TEST(borrowed_queue_carries_a_pool_and_outlives_it) {
    borrowed = new_queue_on("metal");
    ebb_stream *stream = ebb_stream_borrow("metal", borrowed);
    ebb_pool *pool = ebb_pool_create_on(stream, EBB_MEMORY_DEVICE);
    check_work_interleaves(pool, borrowed_queue);
    CHECK(ebb_pool_destroy(pool) == EBB_OK && ebb_stream_destroy(stream) == EBB_OK);
    CHECK(ask(borrowed, "device"));
    ask(borrowed, "release");
    CHECK_REFUSED(ebb_stream_borrow("metal", NULL), EBB_ERROR_ARGUMENT, "is NULL");
}

TEST(joined_queue_writes_between_our_work) {
    void *queue = new_queue_on("metal");
    EBB_SCOPE_ON(s, any_pool());
    ebb_stream *stream = ebb_pool_stream(s.pool);
    ebb_array x = ebb_ones(s, EBB_I64, 100);
    CHECK_OK(ebb_stream_join(stream, queue));
    fill_natively(queue, x, 0xff);
    CHECK_OK(ebb_stream_join(stream, queue));
    CHECK_OK(ebb_add(x, x, x));
    CHECK(all_equal(x, -2));
    ask(queue, "release");
}

/* Long enough for a blit, which takes only whole words. */
TEST(long_fills_and_copies_take_any_offset_and_length) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array from = ebb_acquire(s, EBB_U8, MIB + 16);
    ebb_array to = ebb_similar(s, from);
    static const int64_t cases[][3] = {{0, 0, 0}, {4, 8, 4}, {1, 4, 0}, {4, 2, 0}, {4, 4, 3}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t source = cases[i][0], target = cases[i][1], length = MIB + cases[i][2];
        CHECK(ebb_fill(from, 1) == EBB_OK && ebb_fill(to, 2) == EBB_OK);
        CHECK_OK(ebb_fill(ebb_slice(from, 0, source, source + length), 7));
        CHECK_OK(ebb_copy(ebb_slice(to, 0, target, target + length),
                          ebb_slice(from, 0, source, source + length)));
        const uint8_t *bytes[] = {ebb_host_pointer(from), ebb_host_pointer(to)};
        for (int64_t k = 0; k < MIB + 16; k++)
            CHECK(bytes[0][k] == (k >= source && k < source + length ? 7 : 1) &&
                  bytes[1][k] == (k >= target && k < target + length ? 7 : 2));
    }
}

static void check_that_a_copy_arrives(ebb_array to, ebb_array from) {
    CHECK(ebb_fill(from, 7) == EBB_OK && ebb_copy(to, from) == EBB_OK);
    const uint8_t *bytes = ebb_host_pointer(to);
    for (int64_t k = 4095; k < to.dims[0]; k += 4096)
        CHECK_EQUAL(bytes[k], 7);
}

TEST(copy_of_4_mib_arrives) {
    EBB_SCOPE_ON(s, any_pool());
    check_that_a_copy_arrives(ebb_acquire(s, EBB_U8, 4 * MIB), ebb_acquire(s, EBB_U8, 4 * MIB));
}

/* Metal itself may drop so long a copy in silence. */
TEST(over_4_gib_arrives) {
    NEEDS_MACHINE(getenv("TEST_LARGE"), "9 GiB to spare. Set TEST_LARGE on one");
    const int64_t length = 4 * GIB + 512 * MIB;
    EBB_SCOPE_ON(s, any_pool());
    ebb_array from = ebb_try_acquire(s, EBB_U8, length);
    ebb_array to = ebb_try_acquire(s, EBB_U8, length);
    SKIP_IF(!ebb_is_alive(from) || !ebb_is_alive(to), "the device cannot hold 9 GiB");
    check_that_a_copy_arrives(to, from);
}

TEST(kernel_takes_thirty_arrays_and_no_more) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array one = ebb_ones(s, EBB_I32);
    five few = {one, one, one, one, one};
    thirty many = {few, few, few, few, few, few};
    CHECK(ebb_launch(thirty_arrays, (1), many) == EBB_OK && ebb_item(one) == 2);
    CHECK_FAILS(ebb_launch(thirty_one_arrays, (1), many, one), EBB_ERROR_UNSUPPORTED,
                "take 31 buffers, and the device's limit is 30");
}

TEST(only_shared_and_tracked_buffers_are_wrapped) {
    const size_t private_storage = 32, untracked = 256;
    const size_t options[] = {private_storage, untracked};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        void *buffer = new_buffer_on("metal", 64, options[i]);
        CHECK_RAISES(ebb_wrap_on(ebb_local_stream("metal"), EBB_MEMORY_DEVICE, buffer, 0, EBB_F32,
                                 0, NULL, NULL),
                     EBB_ERROR_UNSUPPORTED, "the default options");
        ask(buffer, "release");
    }
}
