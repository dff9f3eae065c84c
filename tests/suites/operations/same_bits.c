/* A result's bits depend on neither a view's gaps, nor its alignment, nor an element's position. */
#include "suites/operations/samples.h"

/* Copies of one array, whose axes all keep their order in memory. */
enum {
    DENSE,
    MISALIGNED,
    INTERIOR, /* With a border around it. */
    STEPPED,  /* With a gap after each element. */
    PLACES
};

static ebb_array placed(bench b, ebb_array dense, int place) {
    int64_t outer[EBB_MAX_RANK] = {0};
    const int last = dense.rank - 1;
    CHECK(last >= 0);
    for (int axis = 0; axis <= last; axis++)
        outer[axis] = dense.dims[axis] + (place == INTERIOR);
    outer[last] *= place == STEPPED ? 2 : 1;
    ebb_array view = ebb_acquire_nd(b.device, dense.dtype, dense.rank, outer);
    for (int axis = 0; place == INTERIOR && axis <= last; axis++)
        view = ebb_slice(view, axis, 1, outer[axis]);
    if (place == STEPPED)
        view = ebb_every(view, last, 2);
    if (place == MISALIGNED) {
        const int64_t length = ebb_length(dense);
        ebb_array longer = ebb_acquire(b.device, dense.dtype, length + 1);
        view = ebb_reshape_nd(ebb_slice(longer, 0, 1, length + 1), dense.rank, dense.dims);
    }
    CHECK_OK(ebb_copy(view, dense));
    return view;
}

static ebb_array random_array(bench b, ebb_dtype dtype, shape of) {
    return make_sample(b, dtype, of, PACKED).view;
}

static bool have_same_bits(bench b, ebb_array first, ebb_array second) {
    const size_t bytes = (size_t)ebb_length(first) * ebb_dtype_size(first.dtype);
    char *both = ebb_new(b.host, char, 2 * bytes);
    CHECK(ebb_download(both, first) == EBB_OK && ebb_download(both + bytes, second) == EBB_OK);
    return memcmp(both, both + bytes, bytes) == 0;
}

#define CHECK_SAME(first, second) CHECK(have_same_bits(b, first, second))

static void check_reductions(bench b, ebb_dtype dtype, shape of) {
    const ebb_scope s = b.device;
    const ebb_array x = random_array(b, dtype, of), y = random_array(b, dtype, of);
    for (int place = MISALIGNED; place < PLACES; place++) {
        const ebb_array view = placed(b, x, place);
        CHECK_SAME(ebb_sum(s, view), ebb_sum(s, x));
        CHECK_SAME(ebb_sum_along(s, view, 0), ebb_sum_along(s, x, 0));
        CHECK_SAME(ebb_sum_along(s, view, of.rank - 1), ebb_sum_along(s, x, of.rank - 1));
        if (is_complex(dtype) || dtype == EBB_F16)
            continue;
        CHECK_SAME(ebb_asum(s, view), ebb_asum(s, x));
        CHECK_SAME(ebb_nrm2(s, view), ebb_nrm2(s, x));
        CHECK_SAME(ebb_dot(s, view, placed(b, y, place)), ebb_dot(s, x, y));
        CHECK_SAME(ebb_dot(s, y, view), ebb_dot(s, y, x));
    }
}

TEST(reduction_of_a_view_has_the_bits_of_its_dense_copy) {
    static const shape shapes[] = {{1, {9001}},
                                   {2, {3, 17}},
                                   {2, {131, 75}},
                                   {2, {40, 20}},
                                   {2, {5, 70}},
                                   {2, {3001, 3}},
                                   {2, {3, 4999}},
                                   {2, {150, 64}},
                                   {2, {60, 171}},
                                   {3, {9, 11, 101}},
                                   {3, {1500, 2, 3}},
                                   {4, {7, 5, 9, 33}},
                                   {6, {5, 3, 4, 7, 3, 9}}};
    static const ebb_dtype types[] = {EBB_F32, EBB_F64, EBB_F16, EBB_C64, EBB_C128};
    ebb_pool *pool = any_pool();
    for (size_t i = 0; i < COUNT_OF(shapes) * COUNT_OF(types); i++) {
        const size_t type = i % COUNT_OF(types), number = i / COUNT_OF(types);
        OPEN_BENCH(b, pool, i);
        /* A device compiles again for many axes, so only floats have those. */
        if (type == 0 || shapes[number].rank < 3 || device_is("cpu"))
            check_reductions(b, narrowed(types[type]), shapes[number]);
    }
}

TEST(dot_with_a_broadcast_or_transposed_input_has_the_bits_of_its_dense_copy) {
    static const shape shapes[] = {{2, {9, 13}}, {2, {37, 301}}, {2, {3, 5003}}};
    SKIP_IF(!device_is("cpu"), "only the CPU copies such an input, leaf by leaf");
    ebb_pool *pool = any_pool();
    for (size_t i = 0; i < COUNT_OF(shapes) * 2; i++) {
        OPEN_BENCH(b, pool, i);
        const ebb_array x = random_array(b, i % 2 ? EBB_F32 : EBB_F64, shapes[i / 2]);
        const int64_t rows = x.dims[0], columns = x.dims[1];
        const ebb_array views[] = {
            ebb_broadcast(random_array(b, x.dtype, (shape){2, {1, 1}}), rows, columns),
            ebb_broadcast(random_array(b, x.dtype, (shape){2, {rows, 1}}), rows, columns),
            ebb_broadcast(random_array(b, x.dtype, (shape){2, {1, columns}}), rows, columns),
            ebb_transpose(random_array(b, x.dtype, (shape){2, {columns, rows}}))};
        for (size_t view = 0; view < COUNT_OF(views); view++)
            CHECK_SAME(ebb_dot(b.device, x, views[view]),
                       ebb_dot(b.device, x, placed(b, views[view], DENSE)));
    }
}

TEST(sums_along_an_axis_have_the_same_bits_in_a_result_with_gaps) {
    OPEN_BENCH(b, any_pool(), 1);
    const ebb_array x = random_array(b, EBB_F32, (shape){4, {300, 4, 5, 6}});
    const ebb_array dense = ebb_sum_along(b.device, x, 0), with_gaps = placed(b, dense, INTERIOR);
    CHECK(ebb_fill(with_gaps, 0) == EBB_OK && ebb_sum_along_into(with_gaps, x, 0) == EBB_OK);
    CHECK_SAME(with_gaps, dense);
}

/* Changes x and y by every operation that has a product beside a sum. */
static void mix(ebb_array x, ebb_array y) {
    if (is_complex(x.dtype))
        CHECK(ebb_multiply(x, x, y) == EBB_OK && ebb_divide(y, x, y) == EBB_OK);
    else
        CHECK(ebb_axpy(x, 0.3, y) == EBB_OK && ebb_rot(x, y, 0.6, 0.8) == EBB_OK);
}

/* NaNs included, whose payloads some ways to convert would keep, and others not. */
TEST(every_half_gives_the_same_bits_with_and_without_gaps) {
    OPEN_BENCH(b, any_pool(), 1);
    uint16_t *all = ebb_new(b.host, uint16_t, 1 << 16);
    for (int i = 0; i < 1 << 16; i++)
        all[i] = (uint16_t)i;
    const ebb_array x = ebb_acquire(b.device, EBB_F16, 1 << 16),
                    wide = ebb_acquire(b.device, EBB_F32, 1 << 16);
    CHECK_OK(ebb_upload(x, (const void *)all));
    const ebb_array stepped = placed(b, x, STEPPED), wide_stepped = placed(b, wide, STEPPED);
    CHECK(ebb_convert(wide, x) == EBB_OK && ebb_convert(wide_stepped, stepped) == EBB_OK);
    CHECK_SAME(wide, wide_stepped);
    CHECK(ebb_multiply(x, x, x) == EBB_OK && ebb_multiply(stepped, stepped, stepped) == EBB_OK);
    CHECK_SAME(x, stepped);
}

static const ebb_dtype blas_types[] = {EBB_F32, EBB_F64, EBB_C64, EBB_C128};

TEST(element_has_the_same_bits_at_any_position) {
    enum {
        length = 71
    };
    ebb_pool *pool = any_pool();
    for (size_t i = 0; i < COUNT_OF(blas_types); i++) {
        OPEN_BENCH(b, pool, i);
        const ebb_array x = random_array(b, narrowed(blas_types[i]), (shape){1, {length}});
        const ebb_array y = random_array(b, x.dtype, (shape){1, {length}});
        const ebb_array alone[] = {placed(b, x, DENSE), placed(b, y, DENSE)};
        for (int64_t k = 0; k < length; k++)
            mix(ebb_slice(alone[0], 0, k, k + 1), ebb_slice(alone[1], 0, k, k + 1));
        for (int place = DENSE; place < PLACES; place++) {
            const ebb_array together[] = {placed(b, x, place), placed(b, y, place)};
            mix(together[0], together[1]);
            CHECK_SAME(together[0], alone[0]);
            CHECK_SAME(together[1], alone[1]);
        }
    }
}

static void check_products(bench b, ebb_dtype dtype, shape of, double beta) {
    const int64_t rows = of.dims[0], depth = of.dims[1], columns = of.dims[2];
    const ebb_array a = random_array(b, dtype, (shape){2, {rows, depth}});
    const ebb_array right = random_array(b, dtype, (shape){2, {depth, columns}});
    const ebb_array old = random_array(b, dtype, (shape){2, {rows, columns}});
    ebb_array results[PLACES], vectors[PLACES];
    for (int place = DENSE; place < PLACES; place++) {
        const ebb_array left = placed(b, a, place), c = results[place] = placed(b, old, place);
        const ebb_array x = placed(b, ebb_select(right, 1, 0), place);
        CHECK_OK(ebb_gemm(c, 0.3, left, placed(b, right, place), beta));
        if (!is_complex(dtype))
            CHECK_OK(ebb_gemv(ebb_select(c, 1, 0), 0.3, left, x, 0.7));
        CHECK_SAME(c, results[DENSE]);
        if (is_complex(dtype))
            continue;
        CHECK_OK(ebb_gemv(x, 0.3, ebb_transpose(left), ebb_select(c, 1, 1), 0.7));
        vectors[place] = x;
        CHECK_SAME(x, vectors[DENSE]);
    }
}

TEST(builtin_product_of_views_has_the_bits_of_their_dense_copies) {
    const char *blas = getenv("EBB_BLAS");
    SKIP_IF(!blas || strcmp(blas, "builtin") != 0, "a vendor's products have their own order");
    ebb_pool *pool = any_pool();
    for (size_t i = 0; i < COUNT_OF(blas_types); i++) {
        OPEN_BENCH(b, pool, i);
        check_products(b, narrowed(blas_types[i]), (shape){3, {9, 13, 10}}, 0);
        check_products(b, narrowed(blas_types[i]), (shape){3, {9, 13, 10}}, 0.7);
        check_products(b, narrowed(blas_types[i]), (shape){3, {5, 530, 37}}, 0.7);
    }
}

TEST(normal_numbers_have_the_same_bits_at_any_length_and_step) {
    EBB_SCOPE(host);
    EBB_SCOPE_ON(device, any_pool());
    const ebb_dtype types[] = {EBB_F32, REAL};
    const bench b = {.host = host, .device = device};
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        ebb_seed(3);
        const ebb_array longest = ebb_randn(device, types[t], 600);
        for (int64_t length = 1; length < 300; length += 7) {
            const ebb_array stepped = ebb_every(ebb_acquire(device, types[t], 2 * length), 0, 2);
            ebb_seed(3);
            CHECK(have_same_bits(b, ebb_randn(device, types[t], length),
                                 ebb_slice(longest, 0, 0, length)));
            ebb_seed(3);
            CHECK_OK(ebb_fill_randn(stepped));
            CHECK(have_same_bits(b, stepped, ebb_slice(longest, 0, 0, length)));
        }
    }
}
