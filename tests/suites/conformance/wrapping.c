/* Arrays over memory that the program has. On a device, a created array stands for that memory. */
#include "kernels/basics.h"
#include "kernels/reductions.h"
#include "support/test.h"

/* A vector over a created array's memory, from that element on. */
static ebb_array part_of(ebb_array owner, int64_t first, int64_t length, int64_t stride) {
    size_t offset;
    void *buffer = ebb_device_buffer(owner, &offset);
    return ebb_wrap_on(ebb_array_stream(owner), test_memory(), buffer,
                       offset + (size_t)first * ebb_dtype_size(owner.dtype), owner.dtype, 1,
                       &length, &stride);
}

static ebb_array counting_to(int length) {
    ebb_array made = ebb_array_create(test_device, EBB_F32, length);
    float values[64];
    for (int i = 0; i < length; i++)
        values[i] = (float)i;
    CHECK_OK(ebb_upload(made, values));
    return made;
}

static double element(ebb_array vector, int64_t index) {
    return ebb_item(ebb_select(vector, 0, index));
}

TEST(kernels_work_in_place_on_wrapped_memory) {
    EBB_SCOPE_ON(s, ebb_local_pool(test_device));
    ebb_array owner = counting_to(64);
    ebb_array odd = part_of(owner, 1, 20, 2);
    CHECK_OK(ebb_launch(axpy, (20), odd, 100, ebb_ones(s, EBB_F32, 20)));
    CHECK(element(owner, 1) == 101 && element(owner, 2) == 2 && element(owner, 39) == 139);
    CHECK(element(owner, 41) == 41);

    CHECK_OK(ebb_reduce_into(ebb_select(part_of(owner, 63, 1, 1), 0, 0), total, (20), odd));
    CHECK(element(owner, 63) == 20 * 100 + 20 * 20);
    CHECK_OK(ebb_array_destroy(owner));
}

TEST(column_major_matrix_with_a_leading_dimension_is_wrapped) {
    EBB_SCOPE_ON(s, ebb_local_pool(test_device));
    ebb_array owner = counting_to(64);
    size_t offset;
    void *buffer = ebb_device_buffer(owner, &offset);
    ebb_array a = ebb_wrap_on(ebb_array_stream(owner), test_memory(), buffer, offset, EBB_F32, 2,
                              (int64_t[]){2, 3}, (int64_t[]){1, 10});
    ebb_array product = ebb_acquire(s, EBB_F32, 2, 2);
    float values[4];
    CHECK_OK(ebb_matmul(product, a, ebb_transpose(a)));
    CHECK_OK(ebb_download(values, product));
    CHECK(values[0] == 500 && values[1] == 530 && values[2] == 530 && values[3] == 563);
    CHECK_OK(ebb_array_destroy(owner));
}

TEST(wrapped_arrays_overlap_each_other_and_their_owner) {
    ebb_array owner = counting_to(40);
    ebb_array low = part_of(owner, 0, 30, 1);
    ebb_array high = part_of(owner, 3, 30, 1);
    CHECK_FAILS(ebb_add(high, low, low), EBB_ERROR_ARGUMENT, "overlaps");
    CHECK_FAILS(ebb_add(high, ebb_slice(owner, 0, 0, 30), high), EBB_ERROR_ARGUMENT, "overlaps");
    ebb_stream_clear_error(ebb_array_stream(owner));

    CHECK_OK(ebb_copy(high, low));
    CHECK(element(owner, 3) == 0 && element(owner, 20) == 17 && element(owner, 32) == 29);
    CHECK_OK(ebb_copy(ebb_slice(owner, 0, 0, 30), high));
    CHECK(element(owner, 0) == 0 && element(owner, 29) == 29);

    CHECK_OK(ebb_add(low, ebb_slice(owner, 0, 0, 30), low)); /* The same elements. */
    CHECK_OK(ebb_add(part_of(owner, 0, 5, 2), part_of(owner, 1, 5, 2), part_of(owner, 1, 5, 2)));
    CHECK(element(owner, 29) == 58 && element(owner, 4) == 20 && element(owner, 5) == 10);
    CHECK_OK(ebb_array_destroy(owner));
}

TEST(wrapped_memory_is_filled_and_copied_at_every_alignment) {
    EBB_SCOPE_ON(s, ebb_local_pool(test_device));
    ebb_array owner = ebb_array_create(test_device, EBB_F32, 5000);
    for (int64_t first = 0; first < 5; first++) {
        ebb_array part = part_of(owner, first, 4096, 1);
        CHECK(ebb_fill(owner, 0) == EBB_OK && ebb_fill(part, 1.5) == EBB_OK);
        CHECK_OK(ebb_add(part, part, ebb_ones(s, EBB_F32, 4096)));
        CHECK_OK(
            ebb_fill_exact(ebb_reinterpret(ebb_slice(part, 0, 0, 96), EBB_C64), &(ebb_c64){1, 2}));
        CHECK(ebb_item(ebb_sum(s, owner)) == 4000 * 2.5 + 48 * 3 && element(owner, first + 1) == 2);
    }
    CHECK_OK(ebb_array_destroy(owner));
}

TEST(wrapping_refuses_what_it_cannot_serve) {
    ebb_array owner = counting_to(64);
    ebb_stream *stream = ebb_array_stream(owner);
    size_t offset;
    void *buffer = ebb_device_buffer(owner, &offset);
    const int64_t dims[] = {3, 4};
#define WRAP(buffer, offset, dtype, strides) \
    ebb_wrap_on(stream, test_memory(), buffer, offset, dtype, 2, dims, strides)
#define STRIDES(...) ((const int64_t[]){__VA_ARGS__})
    CHECK_RAISES(WRAP(NULL, 0, EBB_F32, NULL), EBB_ERROR_ARGUMENT, "its memory is NULL");
    CHECK_RAISES(WRAP(buffer, offset + 2, EBB_F32, NULL), EBB_ERROR_ARGUMENT,
                 "multiple of 4 bytes");
    CHECK_RAISES(WRAP(buffer, SIZE_MAX - 3, EBB_F32, NULL), EBB_ERROR_ARGUMENT, "offset");
    CHECK_RAISES(WRAP(buffer, offset, EBB_F32, STRIDES(4, -1)), EBB_ERROR_UNSUPPORTED, "negative");
    CHECK_RAISES(WRAP(buffer, offset, EBB_F32, STRIDES(3, 1)), EBB_ERROR_UNSUPPORTED, "run into");
    CHECK_RAISES(WRAP(buffer, offset, EBB_F32, STRIDES(2, 2)), EBB_ERROR_UNSUPPORTED, "run into");
    CHECK_RAISES(WRAP(buffer, offset, EBB_F32, STRIDES(INT64_MAX, 1)), EBB_ERROR_ARGUMENT,
                 "more than any");
    CHECK_RAISES(WRAP(buffer, offset, EBB_BIT, NULL), EBB_ERROR_UNSUPPORTED, "whole words");
    CHECK_RAISES(WRAP(buffer, offset, 3, NULL), EBB_ERROR_ARGUMENT, "not an element type");
    CHECK_RAISES(ebb_wrap_on(NULL, 0, buffer, 0, EBB_F32, 2, dims, NULL), EBB_ERROR_ARGUMENT,
                 "stream");
    if (!has_addresses())
        CHECK_RAISES(WRAP(buffer, offset, EBB_F32, STRIDES(1000, 1)), EBB_ERROR_ARGUMENT,
                     "the buffer has only");

    ebb_array repeated = WRAP(buffer, offset, EBB_F32, STRIDES(0, 1));
    CHECK_FAILS(ebb_fill(repeated, 1), EBB_ERROR_ARGUMENT, "can only be read");
    CHECK_FAILS(ebb_array_destroy(repeated), EBB_ERROR_ARGUMENT, "the program's to free");
    ebb_stream_clear_error(stream);
    CHECK(element(ebb_select(repeated, 0, 2), 3) == 3);
    CHECK_OK(ebb_array_destroy(owner));
}

TEST(empty_array_is_wrapped_without_memory) {
    EBB_SCOPE_ON(s, ebb_local_pool(test_device));
    ebb_array none = ebb_wrap_on(ebb_pool_stream(s.pool), test_memory(), NULL, 0, EBB_F32, 1,
                                 (int64_t[]){0}, (int64_t[]){-7});
    CHECK(ebb_fill(none, 1) == EBB_OK && ebb_item(ebb_sum(s, none)) == 0);
    CHECK_OK(ebb_launch(axpy, (0), ebb_ones(s, EBB_F32, 1), 1, none));
    CHECK(ebb_item(ebb_reduce(s, total, (0), none)) == 0);
}

TEST(wrapped_array_dies_with_its_stream_and_stays_dead) {
    ebb_array owner = counting_to(4);
    size_t offset;
    void *buffer = ebb_device_buffer(owner, &offset);
    CHECK_OK(ebb_stream_wait(ebb_array_stream(owner)));
    ebb_array earlier = {0};
    for (int i = 0; i < 3; i++) {
        ebb_stream *stream = ebb_stream_create(test_device);
        ebb_array scalar =
            ebb_wrap_on(stream, test_memory(), buffer, offset + 8, EBB_F32, 0, NULL, NULL);
        CHECK(ebb_item(scalar) == 2 && !ebb_is_alive(earlier));
        CHECK_OK(ebb_stream_destroy(stream));
        CHECK_FAILS(ebb_fill(scalar, 1), EBB_ERROR_LIFETIME, "was wrapped on has ended");
        earlier = scalar;
    }
    CHECK_OK(ebb_array_destroy(owner));
}

TEST(array_goes_through_dlpack_and_back) {
    ebb_array owner = counting_to(64);
    ebb_array view = ebb_transpose(ebb_slice(ebb_reshape(owner, 8, 8), 1, 3, 6));
    struct DLManagedTensorVersioned *lent = ebb_to_dlpack(view);
    ebb_array back = ebb_from_dlpack(lent, ebb_array_stream(owner));
    CHECK(back.rank == 2 && back.dims[0] == 3 && back.strides[1] == 8 && back.dtype == EBB_F32);
    CHECK_OK(ebb_fill(ebb_select(back, 0, 1), -1));
    CHECK(element(owner, 3) == 3 && element(owner, 4) == -1 && element(owner, 60) == -1);
    ebb_dlpack_release(lent);

    struct DLManagedTensorVersioned *moved = ebb_move_to_dlpack(view);
    CHECK(element(ebb_select(ebb_from_dlpack(moved, NULL), 0, 2), 1) == 13);
    ebb_dlpack_release(moved);
    CHECK(!ebb_is_alive(owner));
}
