#include "suites/operations/samples.h"

/* The batch axes of c, less some at the front, and with some dims of 1. */
static shape choose_operand(bench b, shape batch, int64_t rows, int64_t columns) {
    const int lacking = choose(b, 3) ? 0 : (int)choose(b, batch.rank + 1);
    shape chosen = {.rank = 0};
    for (int axis = lacking; axis < batch.rank; axis++)
        chosen.dims[chosen.rank++] = choose(b, 4) ? batch.dims[axis] : 1;
    chosen.dims[chosen.rank++] = rows;
    chosen.dims[chosen.rank++] = columns;
    return chosen;
}

static int64_t dim_from_end(shape of, int place) {
    return place <= of.rank ? of.dims[of.rank - place] : 1;
}

/* The operand's matrix for that product of c. */
static const exact *matrix_for(sample operand, shape of, shape c, int64_t number) {
    int64_t offset = 0, stride = dim_from_end(of, 1) * dim_from_end(of, 2);
    for (int place = 3; place <= c.rank; place++) {
        offset += number % dim_from_end(c, place) % dim_from_end(of, place) * stride;
        number /= dim_from_end(c, place);
        stride *= dim_from_end(of, place);
    }
    return operand.values + offset;
}

/* Half the packed operands have their matrices transposed in memory. */
static sample choose_matrices(bench b, ebb_dtype dtype, shape of, layout kind) {
    if (kind != PACKED || choose(b, 2))
        return make_sample(b, dtype, of, kind);
    shape turned = of;
    turned.dims[of.rank - 1] = of.dims[of.rank - 2];
    turned.dims[of.rank - 2] = of.dims[of.rank - 1];
    sample made = make_sample(b, dtype, turned, kind);
    made.view = ebb_swap_axes(made.view, -1, -2);
    made.values = download_exactly(b, made.view);
    return made;
}

static void check_batch(bench b, ebb_dtype dtype, shape batch, int64_t m, int64_t n, int64_t k) {
    const shape of_a = choose_operand(b, batch, m, k), of_b = choose_operand(b, batch, k, n);
    shape of_c = {of_a.rank > of_b.rank ? of_a.rank : of_b.rank, {0}};
    for (int place = 1; place <= of_c.rank; place++) {
        const bool is_of_b = place == 1 || (place > 2 && dim_from_end(of_a, place) == 1);
        of_c.dims[of_c.rank - place] = dim_from_end(is_of_b ? of_b : of_a, place);
    }
    const layout kind = choose(b, 2) ? PACKED : choose(b, 3);
    const sample left = choose_matrices(b, dtype, of_a, kind);
    const sample right = choose_matrices(b, dtype, of_b, kind);
    const sample c = choose_matrices(b, dtype, of_c, kind);
    const exact beta = choose(b, 2) ? 0 : 0.5;
    const ebb_coefficient alpha = make_coefficient(b, dtype, -2, choose(b, 4) == 0);
    if (beta == 0)
        CHECK_OK(ebb_fill(c.view, NAN));
    const uint64_t before = launches(b.device.pool);
    CHECK_OK(ebb_gemm(c.view, alpha, left.view, right.view, (double)beta));
    CHECK_EQUAL(launches(b.device.pool) - before, c.length > 0);

    const exact *results = download_exactly(b, c.view);
    for (int64_t i = 0; i < c.length; i++) {
        const exact *row = matrix_for(left, of_a, of_c, i / (m * n)) + i / n % m * k;
        const exact *column = matrix_for(right, of_b, of_c, i / (m * n)) + i % n;
        exact sum = 0;
        for (int64_t inner = 0; inner < k; inner++)
            sum += row[inner] * column[inner * n];
        CHECK_NEAR(dtype, results[i], -2 * sum + beta * c.values[i], 2, 32 * (k + 1));
    }
    check_frame(b, c);
}

TEST(batch_of_products_matches_the_reference_in_one_launch) {
    static const ebb_dtype types[] = {EBB_F32, EBB_F64, EBB_F32, EBB_C64, EBB_F64, EBB_C128};
    ebb_pool *pool = any_pool();
    for (int trial = 0; trial < (device_is("cpu") ? 300 : 60); trial++) {
        OPEN_BENCH(b, pool, trial);
        const bool is_large = trial % 5 == 4;
        shape batch = choose_shape(b, 1 + (int)choose(b, is_large ? 2 : 4), trial % 5 ? 3 : 2);
        batch.dims[0] = trial % 29 == 28 ? 0 : batch.dims[0];
        const int64_t least = is_large ? 20 : 1, range = is_large ? 18 : batch.rank > 2 ? 4 : 12;
        const int64_t m = least + choose(b, range), n = least + choose(b, range);
        check_batch(b, narrowed(types[trial % 6]), batch, m, n,
                    trial % 13 == 12 ? 0 : least + choose(b, range));
    }
}

/* As attention has them: each head is a block of columns. */
TEST(heads_of_one_matrix_are_a_batch) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = ebb_ones(s, EBB_F32, 30, 4, 24), out = ebb_zeros(s, EBB_F32, 30, 4, 24);
    const ebb_array heads = ebb_swap_axes(x, 0, 1), scores = ebb_acquire(s, EBB_F32, 4, 30, 30);
    CHECK_OK(ebb_fill(ebb_select(heads, 0, 3), 2));
    CHECK_OK(ebb_matmul(scores, heads, ebb_swap_axes(heads, 1, 2)));
    CHECK_OK(ebb_matmul(ebb_swap_axes(out, 0, 1), scores, heads));
    CHECK(all_equal(ebb_slice(out, 1, 0, 3), 720) && all_equal(ebb_select(out, 1, 3), 8 * 720));
}

TEST(batch_axes_that_do_not_broadcast_are_refused) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array two = ebb_ones(s, EBB_F32, 2, 4, 4), three = ebb_ones(s, EBB_F32, 3, 4, 4);
    const ebb_array c = ebb_zeros(s, EBB_F32, 3, 4, 4);
    CHECK_FAILS(ebb_matmul(c, two, three), EBB_ERROR_ARGUMENT, "a has 2 matrices and b has 3");
    CHECK_FAILS(ebb_matmul(c, two, ebb_select(three, 0, 0)), EBB_ERROR_ARGUMENT,
                "c must be f32[2][4][4]");
    CHECK_FAILS(ebb_matmul(c, three, ebb_ones(s, EBB_F32, 4)), EBB_ERROR_ARGUMENT,
                "b must have rank 2 or more");
    CHECK_FAILS(ebb_matmul(c, three, ebb_select(c, 0, 2)), EBB_ERROR_ARGUMENT, "c overlaps b");
    ebb_stream_clear_error(ebb_pool_stream(s.pool));
    CHECK(all_equal(c, 0));
}
