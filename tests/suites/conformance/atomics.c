#include "kernels/atomics.h"
#include "support/test.h"

typedef ebb_status contest(ebb_array cells, ebb_array olds, bool in_group);

#define DEFINE_RUN(T)                                                           \
    static ebb_status run_##T(ebb_array cells, ebb_array olds, bool in_group) { \
        return in_group ? ebb_launch(contend_in_group_##T, (1), cells, olds)    \
                        : ebb_launch(contend_##T, (olds.dims[0]), cells, olds); \
    }

DEFINE_RUN(int32_t)
DEFINE_RUN(uint32_t)
DEFINE_RUN(float)
DEFINE_RUN(int64_t)
DEFINE_RUN(uint64_t)
DEFINE_RUN(double)

/* The array's numbers on the host. */
static const double *as_doubles(ebb_scope host, ebb_array array) {
    ebb_array copy = ebb_acquire_nd(host, array.dtype, array.rank, array.dims);
    ebb_array wide = ebb_acquire_nd(host, EBB_F64, array.rank, array.dims);
    CHECK(ebb_copy(copy, array) == EBB_OK && ebb_convert(wide, copy) == EBB_OK);
    return ebb_host_pointer(wide);
}

/* The final value and the old ones together are 0 to `count`, once each. */
static void check_each_value_came_once(const double *cells, const double *olds, int cell,
                                       int64_t count) {
    EBB_SCOPE(host);
    int32_t *seen = ebb_zeros(host, EBB_I32, count + 1).data;
    for (int64_t i = 0; i <= count; i++) {
        double value = i < count ? olds[i * CELLS + cell] : cells[cell];
        CHECK_BETWEEN(value, 0, count);
        CHECK_EQUAL(seen[(int64_t)value]++, 0);
    }
}

static void check_contest(ebb_dtype dtype, contest *run, int64_t count, bool in_group) {
    EBB_SCOPE(host);
    EBB_SCOPE_ON(s, any_pool());
    ebb_array cell_array = ebb_zeros(s, dtype, CELLS);
    ebb_array old_array = ebb_acquire(s, dtype, count, CELLS);
    CHECK_OK(ebb_fill(ebb_select(cell_array, 0, LEAST), 1e6));
    CHECK_OK(run(cell_array, old_array, in_group));

    const double *cells = as_doubles(host, cell_array), *olds = as_doubles(host, old_array);
    CHECK(cells[ADDED] == (double)count && cells[LEAST] == 1 && cells[GREATEST] == (double)count);
    check_each_value_came_once(cells, olds, ADDED, count);
    check_each_value_came_once(cells, olds, EXCHANGED, count);
    int first_to_lower = 0, first_to_raise = 0;
    for (int64_t i = 0; i < count; i++) {
        first_to_lower += olds[i * CELLS + LEAST] == 1e6;
        first_to_raise += olds[i * CELLS + GREATEST] == 0;
        CHECK_EQUAL(olds[i * CELLS + CLAIMED],
                    (double)(i + 1) == cells[CLAIMED] ? 0 : cells[CLAIMED]);
    }
    CHECK(first_to_lower == 1 && first_to_raise == 1 && cells[CLAIMED] > 0);
}

static void check_both_memories(ebb_dtype dtype, contest *run) {
    check_contest(dtype, run, 2000, false);
    check_contest(dtype, run, CONTENDERS, true);
}

TEST(kernel_atomics_of_32_bits_lose_no_update) {
    check_both_memories(EBB_I32, run_int32_t);
    check_both_memories(EBB_U32, run_uint32_t);
    check_both_memories(EBB_F32, run_float);
}

static bool lacks_wide_atomics(ebb_scope s) {
    if (ebb_compile(contend_int64_t, ebb_pool_stream(s.pool)) == EBB_OK)
        return false;
    CHECK_FAILS(ebb_last_status(), EBB_ERROR_UNSUPPORTED, "it uses a 64-bit atomic");
    return true;
}

TEST(kernel_atomics_of_64_bits_lose_no_update_or_are_refused) {
    EBB_SCOPE_ON(s, any_pool());
    bool lacks_them = lacks_wide_atomics(s);
    CHECK(device_is("opencl") || lacks_them == device_is("metal"));
    SKIP_IF(lacks_them, "the device has no 64-bit atomics");
    check_both_memories(EBB_I64, run_int64_t);
    check_both_memories(EBB_U64, run_uint64_t);
    if (REAL == EBB_F64)
        check_both_memories(EBB_F64, run_double);
}

TEST(kernel_atomics_respect_signs_and_nans) {
    int32_t signs[] = {3, -100};
    uint32_t words[] = {1, 10};
    float reals[] = {1, 0, 0, 0};
    EBB_SCOPE_ON(s, any_pool());
    ebb_array arrays[] = {ebb_acquire(s, EBB_I32, 2), ebb_acquire(s, EBB_U32, 2),
                          ebb_acquire(s, EBB_F32, 4)};
    void *values[] = {signs, words, reals};
    for (int i = 0; i < 3; i++)
        CHECK_OK(ebb_upload(arrays[i], values[i]));
    CHECK_OK(ebb_launch(meet_edges, (4), arrays[0], arrays[1], arrays[2]));
    for (int i = 0; i < 3; i++)
        CHECK_OK(ebb_download(values[i], arrays[i]));
    CHECK(signs[0] == -8 && signs[1] == -5 && words[0] == UINT32_MAX && words[1] == 6);
    CHECK(reals[0] == -1.5F && isnan(reals[1]) && isnan(reals[2]) && reals[3] == 0);
}
