/* Launching: ranges, indexing, arguments, streams, and what is refused. */
#include "kernels/basics.h"
#include "support/test.h"

#include <pthread.h>

/* Numbers a view inside a frame of zeros. With a step of 2, the view is strided. */
static void check_numbering(ebb_pool *pool, int rank, const int64_t *dims, int64_t step) {
    int64_t outer_dims[3];
    for (int axis = 0; axis < rank; axis++)
        outer_dims[axis] = step * dims[axis] + 2;
    EBB_SCOPE_ON(s, pool);
    ebb_array outer = ebb_zeros_nd(s, EBB_I32, rank, outer_dims);
    ebb_array view = outer;
    for (int axis = 0; axis < rank; axis++)
        view = ebb_every(ebb_slice(view, axis, 1, outer_dims[axis] - 1), axis, step);
    CHECK_OK(rank == 1   ? ebb_launch(number_1d, (dims[0]), view)
             : rank == 2 ? ebb_launch(number_2d, (dims[0], dims[1]), view)
                         : ebb_launch(number_3d, (dims[0], dims[1], dims[2]), view));

    EBB_SCOPE(host);
    int32_t *values = ebb_new(host, int32_t, ebb_length(outer));
    CHECK_OK(ebb_download(values, outer));
    int32_t next = 1;
    for (int64_t i = 0; i < ebb_length(outer); i++) {
        bool is_inside = true;
        for (int axis = 0; axis < rank; axis++) {
            int64_t index = i / outer.strides[axis] % outer_dims[axis] - 1;
            is_inside &= index >= 0 && index % step == 0 && index / step < dims[axis];
        }
        CHECK_EQUAL(values[i], is_inside ? next++ : 0);
    }
    CHECK_EQUAL(next - 1, ebb_length(view));
}

TEST(kernel_runs_each_point_once_and_no_other) {
    static const int64_t ranges[][4] = {{1, 1},       {1, 16},        {1, 255},     {1, 257},
                                        {1, 100003},  {2, 1, 1},      {2, 3, 257},  {2, 1031, 3},
                                        {3, 1, 1, 1}, {3, 2, 5, 131}, {3, 67, 7, 5}};
    ebb_pool *pool = any_pool();
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        for (int64_t step = 1; step <= 2; step++)
            check_numbering(pool, (int)ranges[i][0], &ranges[i][1], step);
    CHECK(launches(pool) == 2 * COUNT_OF(ranges));
}

/* Not under Oclgrind, which would take minutes. */
TEST(ranges_longer_than_a_grid_are_covered) {
    static const int64_t ranges[][3] = {{4300000, 1, 1}, {1, 66000, 256}};
    EBB_SCOPE_ON(s, any_pool());
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        const int64_t *n = ranges[i];
        int64_t last[3];
        ebb_array noted = ebb_zeros(s, EBB_I64, 3);
        CHECK_OK(ebb_launch(note_last, (n[0], n[1], n[2]), noted, n[0], n[1], n[2]));
        CHECK_OK(ebb_download(last, noted));
        CHECK(last[0] == n[0] - 1 && last[1] == n[1] - 1 && last[2] == n[2] - 1);
    }
}

TEST(kernel_indexes_arrays_of_every_rank) {
    int32_t values[64];
    for (int i = 0; i < 64; i++)
        values[i] = i;
    EBB_SCOPE_ON(s, any_pool());
    ebb_array all = ebb_acquire(s, EBB_I32, 64);
    ebb_array six = ebb_reshape(all, 2, 2, 2, 2, 2, 2);
    ebb_array five = ebb_select(six, 0, 1);
    ebb_array out = ebb_zeros(s, EBB_I32, 5);
    CHECK_OK(ebb_upload(all, values));
    CHECK_OK(ebb_launch(pick, (1), out, ebb_select(all, 0, 9), ebb_select(five, 4, 1), five,
                        ebb_transpose(six)));
    CHECK_OK(ebb_download(values, out));
    const int32_t expected[] = {9, 32 + 16 + 4 + 2 + 1, 32 + 8 + 4 + 1, 1 + 2 + 8 + 32, 132};
    for (int i = 0; i < 5; i++)
        CHECK_EQUAL(values[i], expected[i]);
}

TEST(kernel_gets_values_of_every_type) {
    const int64_t expected[] = {-5,        250,       -300, 1, 65000, -70000, 4000000000,
                                INT64_MIN, INT64_MAX, 11,   3, 7,     -8,     -9};
    int64_t echoed[COUNT_OF(expected)];
    particle moved[2];
    bool flags[2];
    EBB_SCOPE_ON(s, any_pool());
    ebb_array out = ebb_zeros(s, EBB_I64, COUNT_OF(expected));
    ebb_array particles = ebb_zeros(s, EBB_DTYPE_OF(particle), 2);
    ebb_array flag_array = ebb_zeros(s, EBB_BOOL, 2);
    CHECK_OK(ebb_launch(echo, (1), -5, out, 250, -300, true, 65000, -70000, 4000000000, INT64_MIN,
                        UINT64_MAX, 2.75F, 1e7F + 3, CLOSED, (ebb_c64){1, -8},
                        (particle){-9, true, {1, 2, 3}}, particles, flag_array));
    CHECK_OK(ebb_download(echoed, out));
    CHECK_OK(ebb_download(moved, particles));
    CHECK_OK(ebb_download(flags, flag_array));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        CHECK_EQUAL(echoed[i], expected[i]);
    CHECK(moved[0].tag == 0 && moved[1].tag == -9 && moved[1].place[2] == 3);
    CHECK(!flags[0] && flags[1]);
}

TEST(kernel_takes_size_t_long_and_the_other_integers_of_c) {
    const int64_t large = INT64_C(1) << 40;
    const long large_long = LONG_MAX / (1L << 23) + 1; /* The same, unless long has 32 bits. */
    EBB_SCOPE_ON(s, any_pool());
    ebb_array longs = ebb_zeros(s, EBB_DTYPE_OF(long), 5);
    ebb_array shorts = ebb_zeros(s, EBB_U16, 1);
    ebb_array last = ebb_zeros_nd(s, EBB_U64, 0, NULL);
    const tally counted = {ebb_ones(s, EBB_DTYPE_OF(size_t), 2), -3 * large};
    CHECK_OK(ebb_fill(shorts, 65000));
    CHECK_OK(ebb_launch(echo_integers, (1), -300, longs, UINT_MAX, UINT_MAX - 1, -large_long, 250,
                        ULLONG_MAX, large, SIZE_MAX - 5, counted, shorts, last));

    const int64_t expected[] = {-300, INT64_C(8589934589), 250 - large_long, -2 * large, 65000};
    long echoed[COUNT_OF(expected)];
    size_t sizes[2];
    CHECK_OK(ebb_download(echoed, longs));
    CHECK_OK(ebb_download(sizes, counted.sizes));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        CHECK_EQUAL(echoed[i], (long)expected[i]);
    CHECK(sizes[1] == SIZE_MAX - 4);
    CHECK(ebb_item(last) == 1);
}

TEST(kernel_gets_f64_whole_or_is_refused_it) {
    EBB_SCOPE_ON(s, any_pool());
    if (REAL != EBB_F64) {
        CHECK_FAILS(ebb_compile(add_f64, ebb_pool_stream(s.pool)), EBB_ERROR_UNSUPPORTED,
                    "y is f64");
        return;
    }
    ebb_array y = ebb_ones(s, EBB_F64, 3);
    CHECK(ebb_launch(add_f64, (3), y, true, 1e15) == EBB_OK && all_equal(y, 1e15 + 2));
}

TEST(kernel_may_write_the_array_that_it_reads) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array x = ebb_ones(s, EBB_F32, 2000);
    CHECK_OK(ebb_launch(axpy, (2000), x, 2, x));
    CHECK(all_equal(x, 3));
}

TEST(kernel_over_an_empty_range_does_nothing) {
    ebb_pool *pool = any_pool();
    EBB_SCOPE_ON(s, pool);
    ebb_array y = ebb_ones(s, EBB_F32, 4);
    CHECK_OK(ebb_launch(axpy, (0), y, 2, y));
    CHECK_OK(ebb_launch(number_3d, (5, 0, 100), ebb_acquire(s, EBB_I32, 5, 0, 100)));
    CHECK(launches(pool) == 0 && all_equal(y, 1));
}

TEST(kernel_refuses_wrong_arguments_before_it_runs) {
    ebb_pool *pool = any_pool();
    EBB_SCOPE_ON(s, pool);
    ebb_array y = ebb_ones(s, EBB_F32, 4);
    ebb_scope inner = ebb_checkpoint(pool);
    ebb_array stale = ebb_ones(inner, EBB_F32, 4);
    ebb_rewind(inner);
    ebb_array cube = ebb_zeros(s, EBB_I32, 2, 2, 2);

    CHECK_FAILS(ebb_launch(axpy, (4), y, 1, ebb_ones(s, EBB_I32, 4)), EBB_ERROR_ARGUMENT,
                "cannot launch axpy: x is i32[4] on ");
    CHECK_CONTAINS(ebb_last_error(), "it is declared as f32");
    CHECK_CONTAINS(ebb_last_error(), "kernels.c:");
    CHECK_FAILS(ebb_launch(axpy, (4), y, 1, ebb_reshape(y, 2, 2)), EBB_ERROR_ARGUMENT,
                "x has rank 2, and is declared with rank 1");
    CHECK_FAILS(ebb_launch(axpy, (4), y, 1, stale), EBB_ERROR_LIFETIME,
                "x is f32[4]: the array's scope has closed");
    CHECK_FAILS(ebb_launch(axpy, (0), (ebb_array){0}, 1, y), EBB_ERROR_ARGUMENT,
                "y is a null array");
    CHECK_FAILS(ebb_launch(axpy, (-1), y, 1, y), EBB_ERROR_ARGUMENT, "the range (-1) is negative");
    CHECK_FAILS(ebb_launch(number_3d, (-2, -2, 2), cube), EBB_ERROR_ARGUMENT, "(-2, -2, 2)");
    CHECK_FAILS(ebb_launch(number_3d, (GIB, GIB, GIB), cube), EBB_ERROR_ARGUMENT, "too large");
    CHECK_FAILS(ebb_launch(without_arrays, (1), 1), EBB_ERROR_ARGUMENT, "no array");
    CHECK_FAILS(ebb_compile(axpy, NULL), EBB_ERROR_ARGUMENT,
                "cannot compile axpy: the stream is NULL");

    CHECK_FAILS(ebb_stream_wait(ebb_pool_stream(pool)), EBB_ERROR_ARGUMENT, "x is i32[4]");
    CHECK(launches(pool) == 0 && all_equal(y, 1));
}

TEST(kernel_refuses_arrays_of_two_devices) {
    SKIP_IF(device_is("cpu"), "it needs a device besides the CPU");
    EBB_SCOPE(host);
    EBB_SCOPE_ON(s, any_pool());
    ebb_array y = ebb_ones(host, EBB_F32, 4);
    CHECK_FAILS(ebb_launch(axpy, (4), y, 1, ebb_ones(s, EBB_F32, 4)), EBB_ERROR_ARGUMENT,
                ", and the first array is on cpu");
    CHECK_OK(ebb_stream_wait(ebb_pool_stream(s.pool)));
    CHECK(ebb_stream_wait(ebb_array_stream(y)) == EBB_ERROR_ARGUMENT && all_equal(y, 1));
}

TEST(kernel_orders_the_streams_of_its_arrays) {
    EBB_SCOPE_ON(s, any_pool());
    EBB_SCOPE_ON(t, any_pool());
    ebb_array y = ebb_ones(s, EBB_F32, 5000);
    ebb_array x = ebb_ones(t, EBB_F32, 5000);
    CHECK_OK(ebb_launch(axpy, (5000), y, 2, x));
    CHECK_OK(ebb_fill(x, 100));
    CHECK_EQUAL(waits(s.pool) + waits(t.pool), 0);
    CHECK(all_equal(x, 100) && all_equal(y, 3));
}

TEST(kernel_runs_on_a_given_stream_in_order_with_its_arrays) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_pool *other = any_pool();
    ebb_array y = ebb_ones(s, EBB_F32, 5000);
    ebb_array x = ebb_ones(s, EBB_F32, 5000);
    CHECK_OK(ebb_launch_on(ebb_pool_stream(other), axpy, (5000), y, 2, x));
    CHECK_OK(ebb_fill(x, 100));
    CHECK(launches(other) == 1 && waits(s.pool) + waits(other) == 0 && all_equal(y, 3));
    CHECK_FAILS(ebb_launch_on(NULL, axpy, (5000), y, 2, x), EBB_ERROR_ARGUMENT, "the stream");
    if (!device_is("cpu"))
        CHECK_FAILS(ebb_launch_on(ebb_local_stream("cpu"), axpy, (5000), y, 2, x),
                    EBB_ERROR_ARGUMENT, "the stream is on cpu");
}

TEST(kernel_passes_on_the_failure_of_an_input) {
    EBB_SCOPE_ON(s, any_pool());
    EBB_SCOPE_ON(t, any_pool());
    ebb_array y = ebb_ones(s, EBB_F32, 4);
    ebb_array x = ebb_ones(t, EBB_F32, 4);
    CHECK(ebb_upload(x, NULL) != EBB_OK);
    CHECK_OK(ebb_launch(axpy, (4), y, 2, x));
    CHECK_FAILS(ebb_stream_wait(ebb_array_stream(y)), EBB_ERROR_ARGUMENT, "cannot upload");
}

static void *launch_often(void *factor) {
    EBB_SCOPE_ON(s, ebb_local_pool(test_device));
    ebb_array y = ebb_zeros(s, EBB_F32, 16);
    ebb_array x = ebb_ones(s, EBB_F32, 16);
    for (int i = 0; i < 200; i++)
        CHECK_OK(ebb_launch(axpy, (16), y, (float)(intptr_t)factor, x));
    CHECK(all_equal(y, 200.0 * (double)(intptr_t)factor));
    return NULL;
}

static void race_to_the_first_launch(void) {
    pthread_t threads[4];
    for (intptr_t i = 0; i < 4; i++)
        CHECK(pthread_create(&threads[i], NULL, launch_often, (void *)(i + 1)) == 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

TEST(threads_compile_and_launch_at_once) {
    CHECK_IN_NEW_PROCESS(race_to_the_first_launch);
}

TEST(each_point_of_a_kernel_has_local_arrays_of_its_own) {
    float values[100];
    EBB_SCOPE_ON(s, any_pool());
    ebb_array x = ebb_acquire(s, EBB_F32, 100);
    CHECK(ebb_launch(pick_from_local_array, (100), x) == EBB_OK &&
          ebb_download(values, x) == EBB_OK);
    for (int i = 0; i < 100; i++)
        CHECK_EQUAL(values[i], i % 4 == i / 4 % 4 ? 0 : i);
}
