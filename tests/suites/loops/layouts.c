/* A kernel's result does not depend on which of its loops ran it, nor on where in a loop. */
#include "suites/loops/findings.h"
#include "suites/loops/layouts_kernels.h"
#include "support/test.h"

/* Bit 0 of a layout reverses the order of the axes in memory, bit 1 leaves gaps between rows, and
 * bit 2 between elements. */
enum {
    LAYOUTS = 8
};

static ebb_array laid_out(ebb_scope s, ebb_array values, int layout) {
    const int last = values.rank - 1;
    const ebb_array ordered = layout & 1 ? ebb_transpose(values) : values;
    int64_t dims[EBB_MAX_RANK + 1];
    memcpy(dims, ordered.dims, sizeof ordered.dims);
    dims[last] += layout & 2 ? 3 : 0;
    dims[last + 1] = layout & 4 ? 2 : 1;
    ebb_array view = ebb_select(ebb_zeros_nd(s, values.dtype, last + 2, dims), last + 1, 0);
    view = ebb_slice(view, last, dims[last] - ordered.dims[last], dims[last]);
    CHECK_OK(ebb_copy(view, ordered));
    return layout & 1 ? ebb_transpose(view) : view;
}

static bool have_same_bits(ebb_array view, ebb_array dense) {
    EBB_SCOPE(s);
    const size_t bytes = (size_t)ebb_length(dense) * ebb_dtype_size(dense.dtype);
    return memcmp(laid_out(s, view, 0).data, dense.data, bytes) == 0;
}

static float *floats_of(ebb_array array) {
    return array.data;
}

static const int64_t shapes[][2] = {{3, 5}, {13, 31}, {37, 45}, {300, 43}};

TEST(point_has_the_same_bits_in_any_layout_and_alone) {
    for (size_t shape = 0; shape < COUNT_OF(shapes); shape++) {
        EBB_SCOPE(s);
        const int64_t rows = shapes[shape][0], columns = shapes[shape][1];
        ebb_array x = ebb_randn(s, EBB_F32, rows, columns), alone = ebb_similar(s, x);
        ebb_array down = ebb_randn(s, EBB_F32, rows), across = ebb_randn(s, EBB_F32, columns);
        for (int64_t n = 0, i = 0, j = 0; n < rows * columns;
             n++, i = n / columns, j = n % columns) {
            CHECK_OK(ebb_launch(blend, (1, 1),
                                ebb_slice(ebb_slice(alone, 0, i, rows), 1, j, columns),
                                ebb_slice(ebb_slice(x, 0, i, rows), 1, j, columns),
                                ebb_slice(down, 0, i, rows), ebb_slice(across, 0, j, columns)));
            const double own = floats_of(x)[n];
            const double root = hypot((double)floats_of(down)[i], (double)floats_of(across)[j]);
            CHECK_BETWEEN(floats_of(alone)[n] - root * tanh(own) - exp(own) * fmax(own, 0.25),
                          -1e-6 * (root + exp(own) * (1 + fabs(own))),
                          1e-6 * (root + exp(own) * (1 + fabs(own))));
        }
        for (int layouts = 0; layouts < LAYOUTS * LAYOUTS; layouts++) {
            EBB_SCOPE(inner);
            ebb_array out = laid_out(inner, x, layouts % LAYOUTS);
            CHECK_OK(ebb_launch(blend, (rows, columns), out, laid_out(inner, x, layouts / LAYOUTS),
                                down, across));
            CHECK(have_same_bits(out, alone));
            CHECK_OK(ebb_copy(out, x));
            CHECK_OK(ebb_launch(blend, (rows, columns), out, out, down, across));
            CHECK(have_same_bits(out, alone));
        }
    }
}

TEST(stencil_on_six_arrays_is_right_in_any_layout) {
    EBB_SCOPE(s);
    const int64_t rows = 41, columns = 39;
    ebb_array in[3], wanted = ebb_zeros(s, EBB_F32, rows, columns);
    for (int field = 0; field < 3; field++)
        in[field] = ebb_randn(s, EBB_F32, rows, columns);
    for (int64_t n = columns; n < (rows - 1) * columns; n++) {
        const float *v = floats_of(in[2]) + n, *h = floats_of(in[0]) + n;
        if (n % columns > 0 && n % columns < columns - 1)
            floats_of(wanted)[n] =
                (v[-columns] + v[columns] + v[1]) - (h[-columns] + h[columns] + h[1]) / 2;
    }
    for (int layout = 0; layout < LAYOUTS; layout++) {
        ebb_array out[3];
        for (int field = 0; field < 3; field++)
            out[field] = laid_out(s, ebb_zeros(s, EBB_F32, rows, columns), layout);
        CHECK_OK(ebb_launch(shallow_water, (rows - 2, columns - 2), out[0], out[1], out[2],
                            laid_out(s, in[0], layout), laid_out(s, in[1], layout),
                            laid_out(s, in[2], layout)));
        CHECK(have_same_bits(out[2], wanted));
    }
}

TEST(each_point_of_three_dims_runs_once_in_any_layout) {
    for (int layout = 0; layout < LAYOUTS; layout++) {
        EBB_SCOPE(s);
        ebb_array out = laid_out(s, ebb_zeros(s, EBB_F32, 270, 3, 35), layout);
        CHECK_OK(ebb_launch(number_points, (270, 3, 35), out));
        const float *found = floats_of(laid_out(s, out, 0));
        for (int n = 0; n < 270 * 3 * 35; n++) {
            const int number = n / 105 * 10000 + n / 35 % 3 * 100 + n % 35;
            CHECK_EQUAL(found[n], number);
        }
    }
}

TEST(short_rows_are_joined_only_where_no_point_can_tell) {
    static const int64_t boxes[][3] = {{50, 9, 3}, {40, 30, 1}, {1, 400, 3}};
    for (size_t trial = 0; trial < COUNT_OF(boxes) * LAYOUTS; trial++) {
        EBB_SCOPE(s);
        const int64_t *n = boxes[trial / LAYOUTS];
        const int layout = (int)(trial % LAYOUTS);
        ebb_array dense = ebb_acquire(s, EBB_F32, n[0], n[1], n[2]);
        for (int64_t at = 0; at < ebb_length(dense); at++)
            floats_of(dense)[at] = (float)at;
        ebb_array x = laid_out(s, dense, layout);
        ebb_array out = laid_out(s, ebb_zeros(s, EBB_F32, n[0], n[1], n[2]), layout);
        CHECK_OK(ebb_launch(scale_all, (n[0], n[1], n[2]), out, x, ebb_scalar(s, EBB_F32, 5)));
        CHECK_OK(ebb_launch(scale_by_last, (n[0], n[1], n[2]), out, x));
        CHECK_OK(ebb_launch(scale_by_first, (n[0], n[1], n[2]), out, x));
        const float *found = floats_of(laid_out(s, out, 0));
        for (int64_t at = 0; at < ebb_length(dense); at++)
            CHECK_EQUAL(found[at], (5 + at) * at);
    }
    CHECK(FINDINGS_OF(scale_all).indices_only_choose_elements);
}

TEST(indices_in_the_other_order_reach_the_same_elements) {
    EBB_SCOPE(s);
    const int64_t rows = 90, columns = 103;
    ebb_array x = ebb_randn(s, EBB_F32, rows, columns),
              wanted = ebb_zeros(s, EBB_F32, rows, columns);
    CHECK_OK(ebb_copy(ebb_slice(ebb_slice(wanted, 0, 1, rows), 1, 0, columns - 3),
                      ebb_slice(ebb_slice(x, 0, 0, rows - 1), 1, 3, columns)));
    for (int layouts = 0; layouts < LAYOUTS * LAYOUTS; layouts++) {
        EBB_SCOPE(inner);
        ebb_array out =
            laid_out(inner, ebb_zeros(inner, EBB_F32, rows, columns), layouts % LAYOUTS);
        CHECK_OK(ebb_launch(shift_down_columns, (columns - 3, rows - 1), out,
                            laid_out(inner, x, layouts / LAYOUTS)));
        CHECK(have_same_bits(out, wanted));
    }
}

TEST(each_point_has_its_own_local_arrays) {
    EBB_SCOPE(s);
    ebb_array x = ebb_randn(s, EBB_F32, 100), out = ebb_similar(s, x);
    CHECK_OK(ebb_launch(look_up, (100), out, x));
    for (int i = 0; i < 100; i++)
        CHECK_EQUAL(floats_of(out)[i], (float)(1 + i * i % 4) * floats_of(x)[i]);
}

TEST(update_in_place_keeps_the_order_of_its_loads_and_stores) {
    EBB_SCOPE(s);
    ebb_array x = ebb_ones(s, EBB_F32, 100), seen = ebb_similar(s, x);
    CHECK_OK(ebb_launch(move_out, (100), x, x, seen));
    CHECK(all_equal(seen, 1 - 1000));
    ebb_array pairs = ebb_ones(s, EBB_C64, 101);
    CHECK_OK(ebb_launch(swap_parts, (101), pairs, pairs));
    for (int i = 0; i < 202; i++)
        CHECK_EQUAL(floats_of(pairs)[i], i % 2 ? 2 : 0);
}

/* A result of that rank, from the first dims of x. */
static ebb_array weighted_sums(ebb_scope s, ebb_array x, int kept) {
    ebb_array sums = ebb_zeros_nd(s, EBB_F32, kept, x.dims);
    if (kept > 0)
        sums = laid_out(s, sums, x.strides[0] % 2 ? 5 : 0);
    CHECK_OK(ebb_reduce_into(sums, weighted, (x.dims[0], x.dims[1], x.dims[2]), x, 0.3F));
    return kept > 0 ? laid_out(s, sums, 0) : sums;
}

static void check_sums(ebb_array sums, ebb_array x) {
    const int64_t terms = ebb_length(x) / ebb_length(sums);
    for (int64_t row = 0; row < ebb_length(sums); row++) {
        double exact = 0;
        for (int64_t n = 0; n < terms; n++)
            exact += 0.3 * floats_of(x)[row * terms + n] + (double)(n % x.dims[2]);
        CHECK_BETWEEN(floats_of(sums)[row], exact * (1 - 1e-6), exact * (1 + 1e-6));
    }
}

TEST(sums_are_right_in_either_order_and_gaps_change_no_bit) {
    static const int64_t boxes[][3] = {{2, 3, 4},   {9, 1, 130},  {31, 7, 23},   {1100, 2, 21},
                                       {8, 50, 90}, {2500, 3, 3}, {70000, 1, 17}};
    for (size_t box = 0; box < COUNT_OF(boxes) * 3; box++) {
        EBB_SCOPE(s);
        const int kept = (int)(box % 3);
        const int64_t *dims = boxes[box / 3];
        ebb_array x = ebb_rand(s, EBB_F32, dims[0], dims[1], dims[2]);
        for (int order = 0; order < 2; order++) {
            const ebb_array dense = weighted_sums(s, laid_out(s, x, order), kept);
            check_sums(dense, x);
            for (int layout = order + 2; layout < LAYOUTS; layout += 2) {
                const ebb_array gapped = weighted_sums(s, laid_out(s, x, layout), kept);
                CHECK(memcmp(gapped.data, dense.data, (size_t)ebb_length(dense) * 4) == 0);
            }
        }
    }
}

TEST(joined_terms_have_the_bits_of_rows_with_gaps) {
    static const int64_t boxes[][3] = {{9, 13, 20}, {40, 1, 127}, {40, 1, 128}, {21, 700, 17},
                                       {8, 9, 700}, {1025, 2, 9}, {500, 3, 3}};
    for (size_t trial = 0; trial < COUNT_OF(boxes) * 3; trial++) {
        EBB_SCOPE(s);
        const int64_t *n = boxes[trial / 3];
        const ebb_array x = ebb_randn(s, EBB_F32, n[0], n[1], n[2]);
        ebb_array sums[LAYOUTS];
        for (int layout = 0; layout < LAYOUTS; layout++) {
            sums[layout] = ebb_zeros_nd(s, EBB_F32, (int)(trial % 3), n);
            CHECK_OK(
                ebb_reduce_into(sums[layout], squares, (n[0], n[1], n[2]), laid_out(s, x, layout)));
            CHECK(memcmp(sums[layout].data, sums[layout % 2].data,
                         (size_t)ebb_length(sums[0]) * 4) == 0);
        }
        const int64_t terms = ebb_length(x) / ebb_length(sums[0]);
        for (int64_t row = 0; row < ebb_length(sums[0]); row++) {
            double exact = 0;
            for (int64_t at = row * terms; at < (row + 1) * terms; at++)
                exact += (double)floats_of(x)[at] * floats_of(x)[at];
            for (int order = 0; order < 2; order++)
                CHECK_BETWEEN(floats_of(sums[order])[row] / exact, 1 - 1e-6, 1 + 1e-6);
        }
    }
    CHECK(FINDINGS_OF(squares).indices_only_choose_elements);
}

TEST(reduction_down_columns_visits_each_point_once) {
    EBB_SCOPE(s);
    const int64_t rows = 77, columns = 190;
    ebb_array visits = ebb_zeros(s, EBB_F32, rows, columns);
    ebb_array tallies = ebb_acquire(s, EBB_DTYPE_OF(tally), columns);
    CHECK_OK(ebb_reduce_into(tallies, tally_columns, (columns, rows), visits));
    for (int64_t j = 0; j < columns; j++) {
        const tally found = ((const tally *)tallies.data)[j];
        CHECK(found.count == rows && found.most == rows - 1 + 1000 * j && found.first_place == 0);
    }
    const tally *all = ebb_reduce(s, tally_columns, (columns, rows), visits).data;
    CHECK(all->count == rows * columns && all->most == rows - 1 + 1000 * (columns - 1));
    CHECK(all_equal(visits, 2));
}
