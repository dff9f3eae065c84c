/* ebb_wrap, for the CPU's memory. */
#include "base/spares.h"
#include "support/test.h"

TEST(wrapped_array_is_on_the_threads_stream_and_allocates_nothing) {
    double values[2][3] = {{1, 2, 3}, {4, 5, 6}};
    EBB_SCOPE(s);
    ebb_array matrix = ebb_wrap(values, EBB_F64, 2, 3);
    CHECK(matrix.data == values && ebb_array_stream(matrix) == ebb_pool_stream(s.pool));
    CHECK_EQUAL(ebb_stream_stat(ebb_array_stream(matrix), EBB_STAT_HELD), 0);
    CHECK(ebb_device_pointer(ebb_select(matrix, 0, 1)) == values[1]);
    CHECK_OK(ebb_sum_into(ebb_wrap(&values[0][0], EBB_F64), ebb_select(matrix, 0, 1)));
    CHECK(values[0][0] == 15 && ebb_item((ebb_wrap_nd)(&values[1][2], EBB_F64, 0, NULL)) == 6);

    uint64_t words[2] = {7, UINT64_C(1) << 63};
    CHECK(ebb_item(ebb_count_trues(s, ebb_wrap(words, EBB_BIT, 128))) == 4);
    CHECK(ebb_length(ebb_wrap(NULL, EBB_F64, 3, 0)) == 0);
}

TEST(wrap_names_its_call_site_and_what_is_wrong) {
    double values[4];
    CHECK_RAISES(ebb_wrap(NULL, EBB_F64, 2, 2), EBB_ERROR_ARGUMENT, "cannot wrap f64[2][2] on cpu");
    CHECK_CONTAINS(ebb_last_error(), "wrapping.c:");
    CHECK_RAISES(ebb_wrap((char *)values + 4, EBB_F64, 1), EBB_ERROR_ARGUMENT, "misaligned");
    CHECK_RAISES(ebb_wrap((void *)64, EBB_F64, 1), EBB_ERROR_ARGUMENT, "no address");
    CHECK_RAISES(ebb_wrap(values, EBB_F64, -1), EBB_ERROR_ARGUMENT, "negative");
    CHECK_RAISES(ebb_wrap(values, EBB_F64, GIB, GIB), EBB_ERROR_ARGUMENT, "more than any memory");
    CHECK_RAISES(ebb_wrap(values, 4), EBB_ERROR_ARGUMENT, "not an element type");
}

TEST(wrapped_memory_of_a_scope_belongs_to_it_in_every_mode) {
    for (ebb_mode mode = EBB_MODE_FAST; mode <= EBB_MODE_OFF; mode++) {
        EBB_SCOPE_ON(s, pool_in(mode));
        ebb_array ones = ebb_ones(s, EBB_F64, 10);
        ebb_array shifted = ebb_wrap((double *)ones.data + 1, EBB_F64, 9);
        CHECK(ebb_scope_owns_array(s, shifted));
        CHECK(!ebb_scope_owns_array(s, ebb_wrap(&(double){0}, EBB_F64)));
        CHECK_FAILS(ebb_axpy(shifted, 1, ebb_slice(ones, 0, 0, 9)), EBB_ERROR_ARGUMENT, "overlaps");
        ebb_stream_clear_error(ebb_array_stream(shifted));
    }
}

static int64_t shared_values[4];

static void *wrap_and_exit(void *array) {
    *(ebb_array *)array = ebb_wrap(shared_values, EBB_I64, 4);
    return NULL;
}

TEST(wrapped_array_outlives_its_thread_whose_stream_is_reused_unless_it_has_a_failure) {
    static ebb_array arrays[2 * EBB_SPARES_HELD_BACK];
    run_on_thread(wrap_and_exit, &arrays[0]);
    CHECK_FAILS(ebb_fill(arrays[0], 0.5), EBB_ERROR_ARGUMENT, "cannot hold");
    int reuses = 0;
    for (int i = 1; i < (int)COUNT_OF(arrays); i++) {
        run_on_thread(wrap_and_exit, &arrays[i]);
        CHECK(ebb_array_stream(arrays[i]) != ebb_array_stream(arrays[0]));
        reuses += ebb_array_stream(arrays[i]) == ebb_array_stream(arrays[1]);
    }
    for (int i = 1; i < (int)COUNT_OF(arrays); i++)
        CHECK(ebb_fill(arrays[i], i) == EBB_OK && shared_values[3] == i);
    CHECK_EQUAL(reuses, 2);
    CHECK_FAILS(ebb_stream_wait(ebb_array_stream(arrays[0])), EBB_ERROR_ARGUMENT, "hold 0.5");
}

TEST(pointer_to_another_number_type_is_refused) {
    static float row[8], grid[2][4], cube[2][2][2];
    static int32_t counts[4];
    const int64_t dims[] = {4};
    CHECK_RAISES(ebb_wrap(row, EBB_F64, 4), EBB_ERROR_ARGUMENT, "the pointer is to f32");
    CHECK_RAISES(ebb_wrap(grid, EBB_F64, 4), EBB_ERROR_ARGUMENT, "the pointer is to f32");
    CHECK_RAISES(ebb_wrap(cube, EBB_I32, 4), EBB_ERROR_ARGUMENT, "the pointer is to f32");
    CHECK_RAISES(ebb_wrap((const float *)row, EBB_C128, 1), EBB_ERROR_ARGUMENT, "is to f32");
    float *rows[] = {grid[0], grid[1]};
    CHECK_RAISES(ebb_wrap(rows, EBB_F32, 2, 2), EBB_ERROR_ARGUMENT, "is to pointers");
    CHECK_RAISES(ebb_wrap_nd(counts, EBB_U32, 1, dims), EBB_ERROR_ARGUMENT, "is to i32");
    CHECK_RAISES(
        ebb_wrap_on(ebb_local_stream("cpu"), EBB_MEMORY_DEVICE, counts, 0, EBB_F32, 1, dims, NULL),
        EBB_ERROR_ARGUMENT, "cast the pointer to void *");
}

TEST(void_bytes_structs_and_parts_of_complex_numbers_are_wrapped_as_named) {
    static double reals[4] = {1, 2, 3, 4};
    static struct { double x, y; } points[2] = {{1, 2}, {3, 4}};
    static ebb_c128 pairs[2] = {{1, 2}, {3, 4}};
    static uint16_t halves[1] = {0x3c00};
    double *evaluated_once = reals;
    double local = reals[1];
    const ebb_array fours[] = {ebb_wrap((void *)reals, EBB_F64, 4),
                               ebb_wrap((unsigned char *)reals, EBB_F64, 4),
                               ebb_wrap(points, EBB_F64, 4),
                               ebb_wrap(pairs, EBB_F64, 4),
                               ebb_reinterpret(ebb_wrap(reals, EBB_C128, 2), EBB_F64),
                               ebb_reinterpret(ebb_wrap(evaluated_once++, EBB_U8, 32), EBB_F64)};
    EBB_SCOPE(s);
    for (size_t i = 0; i < COUNT_OF(fours); i++)
        CHECK_EQUAL(ebb_item(ebb_sum(s, fours[i])), 10);
    CHECK(ebb_item(ebb_wrap(halves, EBB_F16)) == 1 && evaluated_once == reals + 1);
    CHECK_EQUAL(ebb_item(ebb_wrap(&(double){local}, EBB_F64)), 2);
}
