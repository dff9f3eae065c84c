/* Memory that is wrapped from a pointer to const. */
#include "kernels/read_only.h"
#include "support/test.h"

#define CHECK_NOT_WRITTEN(call)                                 \
    (CHECK_FAILS(call, EBB_ERROR_ARGUMENT, "can only be read"), \
     ebb_stream_clear_error(ebb_local_stream("cpu")))

/* A write to this would fault. */
static const float table[8][8] = {{1, 2, 3, 4}};

TEST(no_operation_writes_to_an_array_from_a_pointer_to_const) {
    EBB_SCOPE(s);
    const ebb_array fixed = ebb_wrap(table, EBB_F32, 8, 8);
    const ebb_array row = ebb_select(fixed, 0, 0);
    const ebb_array element = ebb_select(row, 0, 0);
    ebb_array ones = ebb_ones(s, EBB_F32, 8, 8);
    CHECK_NOT_WRITTEN(ebb_fill(fixed, 0));
    CHECK_NOT_WRITTEN(ebb_fill_exact(ebb_transpose(fixed), &(float){0}));
    CHECK_NOT_WRITTEN(ebb_copy(fixed, ones));
    CHECK_NOT_WRITTEN(ebb_upload(row, (float[8]){0}));
    CHECK_NOT_WRITTEN(ebb_add(fixed, ones, ones));
    CHECK_NOT_WRITTEN(ebb_convert(ebb_reinterpret(fixed, EBB_I32), ones));
    CHECK_NOT_WRITTEN(ebb_axpy(fixed, 1, ones));
    CHECK_NOT_WRITTEN(ebb_scal(fixed, 2));
    CHECK_NOT_WRITTEN(ebb_rot(ones, fixed, 1, 0));
    CHECK_NOT_WRITTEN(ebb_matmul(fixed, ones, ones));
    CHECK_NOT_WRITTEN(ebb_gemv(row, 1, ones, ebb_select(ones, 0, 0), 0));
    CHECK_NOT_WRITTEN(ebb_sum_into(element, ones));
    CHECK_NOT_WRITTEN(ebb_nrm2_into(element, ones));
    CHECK_NOT_WRITTEN(ebb_sum_along_into(row, ones, 0));
    CHECK_NOT_WRITTEN(ebb_fill_rand(fixed));
    CHECK_NOT_WRITTEN(ebb_set_bit(ebb_wrap(&(const uint64_t){0}, EBB_BIT, 64), 0, true));

    CHECK(ebb_add(ones, ones, fixed) == EBB_OK && ebb_axpy(ones, element, fixed) == EBB_OK);
    CHECK_EQUAL(ebb_item(ebb_sum(s, ones)), 64 + 2 * 10);
    CHECK_OK(ebb_fill(ebb_similar(s, fixed), 0));
}

TEST(kernel_takes_an_array_from_a_pointer_to_const_only_where_it_is_const) {
    EBB_SCOPE(s);
    const ebb_array fixed = ebb_wrap(table, EBB_F32, 4);
    const ebb_array zeros = ebb_zeros(s, EBB_F32, 4);
    const signal_pair forwards = {fixed, zeros};
    const signal_pair backwards = {zeros, fixed};
    CHECK_NOT_WRITTEN(ebb_launch(relay, (4), backwards));
    CHECK_CONTAINS(ebb_last_error(), "pair.target is wrapped from a pointer to const");
    CHECK_NOT_WRITTEN(ebb_reduce_into(ebb_select(fixed, 0, 0), sum_of_pair, (4), forwards));
    CHECK_OK(ebb_launch(relay, (4), forwards));
    CHECK_EQUAL(ebb_item(ebb_reduce(s, sum_of_pair, (4), backwards)), 20);
}

TEST(struct_goes_back_past_a_const_field_in_read_only_memory) {
    EBB_SCOPE(s);
    signal_pair pair = {ebb_wrap(table, EBB_F32, 4), ebb_zeros(s, EBB_F32, 4)};
    const signal_pair adapted = ebb_adapt(s, signal_pair, &pair);
    CHECK_OK(ebb_launch(relay, (4), adapted));
    CHECK_OK(ebb_struct_copy(signal_pair, &pair, &adapted));
    CHECK_EQUAL(ebb_item(ebb_sum(s, pair.target)), 10);
    pair.target = ebb_wrap(table[1], EBB_F32, 4);
    CHECK_NOT_WRITTEN(ebb_struct_copy(signal_pair, &pair, &adapted));
}

TEST(arrays_say_whether_they_are_writable_and_overlap) {
    double values[6] = {0};
    const ebb_array all = ebb_wrap(values, EBB_F64, 6), even = ebb_every(all, 0, 2);
    const ebb_array odd = ebb_every(ebb_slice(all, 0, 1, 6), 0, 2);
    CHECK(ebb_is_writable(odd) && !ebb_is_writable(ebb_broadcast(all, 2, 6)));
    CHECK(!ebb_is_writable(ebb_wrap((const double *)values, EBB_F64, 6)));
    CHECK(ebb_overlap(all, odd) && !ebb_overlap(even, odd));
    CHECK(!ebb_is_writable((ebb_array){0}) && !ebb_overlap(all, (ebb_array){0}));
}
