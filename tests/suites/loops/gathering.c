/* A kernel cannot tell that its broadcast and transposed inputs were gathered. */
#include "suites/loops/findings.h"
#include "suites/loops/gathering_kernels.h"
#include "support/test.h"

/* Bit 0 of a layout exchanges the last two axes in memory. The next two broadcast along them. */
enum {
    LAYOUTS = 8
};

static ebb_array random_view(ebb_scope s, ebb_dtype dtype, const int64_t dims[3], int layout) {
    const int64_t rows = layout & 2 ? 1 : dims[1], columns = layout & 4 ? 1 : dims[2];
    const ebb_array made = layout & 1
                               ? ebb_swap_axes(ebb_acquire(s, dtype, dims[0], columns, rows), 1, 2)
                               : ebb_acquire(s, dtype, dims[0], rows, columns);
    CHECK_OK(ebb_convert(made, ebb_randint(s, EBB_I32, 0, 100, dims[0], rows, columns)));
    return ebb_broadcast(made, dims[0], dims[1], dims[2]);
}

#define AT(T, x, i, j, k) \
    ((const T *)(x).data)[(i) * (x).strides[0] + (j) * (x).strides[1] + (k) * (x).strides[2]]

TEST(each_point_reads_its_own_elements_of_any_size_and_layout) {
    static const int64_t ranges[][3] = {{1, 17, 16}, {2, 45, 70}, {1, 3, 1100}, {3, 130, 33}};
    uint64_t seed = 3;
    for (size_t trial = 0; trial < 40 * COUNT_OF(ranges); trial++) {
        EBB_SCOPE(s);
        const int64_t *n = ranges[trial % COUNT_OF(ranges)];
        const int64_t larger[] = {n[0] + 1, n[1] + 1, n[2] + 1}, turned[] = {n[0], n[2], n[1]};
        const ebb_array out = random_view(s, EBB_F64, n, random_below(&seed, 4) == 0);
        const ebb_array a = random_view(s, EBB_U8, n, (int)random_below(&seed, LAYOUTS));
        const ebb_array b = random_view(s, EBB_I16, larger, (int)random_below(&seed, LAYOUTS));
        const ebb_array c = random_view(s, EBB_F32, larger, (int)random_below(&seed, LAYOUTS));
        const ebb_array d = random_view(s, EBB_F64, turned, (int)random_below(&seed, LAYOUTS));
        CHECK_OK(ebb_launch(mix_sizes, (n[0], n[1], n[2]), out, a, b, c, d));
        for (int64_t point = 0; point < n[0] * n[1] * n[2]; point++) {
            const int64_t i = point / n[2] / n[1], j = point / n[2] % n[1], k = point % n[2];
            CHECK_EQUAL(AT(double, out, i, j, k),
                        AT(uint8_t, a, i, j, k) + 100 * AT(int16_t, b, i, j + 1, k) +
                            1e4 * (double)AT(float, c, i + 1, j, k + 1) +
                            1e6 * AT(double, d, i, k, j) + 1e8 * (double)k);
        }
    }
    CHECK(FINDINGS_OF(mix_sizes).ignores_strides);
}

TEST(gathering_follows_exchanged_indices_and_joined_rows) {
    const int64_t n[] = {1, 37, 50}, larger[] = {1, 39, 51};
    for (int layouts = 0; layouts < 2 * LAYOUTS * LAYOUTS; layouts++) {
        EBB_SCOPE(s);
        const ebb_array out = random_view(s, EBB_F32, n, layouts % 2);
        const ebb_array a = random_view(s, EBB_F32, n, layouts / 2 % LAYOUTS);
        const ebb_array b = random_view(s, EBB_F32, larger, layouts / 2 / LAYOUTS);
        CHECK_OK(ebb_fill(out, 7));
        CHECK_OK(ebb_launch(add_shifted, (n[1], n[2]), ebb_select(out, 0, 0), ebb_select(a, 0, 0),
                            ebb_select(b, 0, 0)));
        for (int64_t i = 0; i < n[1]; i++)
            for (int64_t j = 0; j < n[2]; j++)
                CHECK_EQUAL(AT(float, out, 0, i, j),
                            7 + 100 * AT(float, a, 0, i, j) + 1e4F * AT(float, b, 0, i + 2, j + 1));
    }
}

TEST(kernel_that_reads_a_stride_sees_the_arrays_own) {
    EBB_SCOPE(s);
    ebb_array out = ebb_acquire(s, EBB_F32, 40, 50);
    CHECK_OK(ebb_launch(add_stride, (40, 50), out, ebb_transpose(ebb_ones(s, EBB_F32, 50, 40))));
    CHECK(all_equal(out, 41));
}

TEST(element_that_the_text_does_not_show_is_read_where_it_lies) {
    EBB_SCOPE(s);
    const int64_t rows = 32, columns = 300;
    const ebb_array x = random_view(s, EBB_F32, (int64_t[]){1, rows + 16, columns}, 1);
    const ebb_array out = ebb_acquire(s, EBB_F32, 3, rows, columns), plane = ebb_select(x, 0, 0);
    CHECK_OK(ebb_launch(by_narrow_index, (rows, columns), ebb_select(out, 0, 0), plane));
    CHECK_OK(ebb_launch(by_octal_offset, (rows, columns), ebb_select(out, 0, 1), plane));
    CHECK_OK(ebb_launch(by_pointer, (rows, columns), ebb_select(out, 0, 2), plane));
    for (int64_t i = 0; i < rows; i++) {
        for (int64_t j = 0; j < columns; j++) {
            CHECK_EQUAL(AT(float, out, 0, i, j), AT(float, x, 0, i, j % 256));
            CHECK_EQUAL(AT(float, out, 1, i, j), AT(float, x, 0, i + 8, j));
            CHECK_EQUAL(AT(float, out, 2, i, j), AT(float, x, 0, i + 1, j));
        }
    }
}
