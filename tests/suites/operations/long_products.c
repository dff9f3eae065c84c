#include "suites/operations/samples.h"

/* Added one after another, these terms would be wrong by 2,000 epsilons or more. */
#define DEPTH 40003
#define TERM 0.01

static void check_long_product(bench b, ebb_dtype dtype, int64_t columns) {
    ebb_array a = ebb_acquire(b.device, dtype, 2, DEPTH);
    ebb_array c = ebb_acquire(b.device, dtype, 2, columns);
    CHECK_OK(ebb_fill(a, TERM));
    const exact expected = DEPTH * *download_exactly(b, ebb_select(ebb_select(a, 0, 0), 0, 0));
    /* No vendor takes a matrix in which neither stride is 1. */
    ebb_array ones = ebb_every(ebb_ones(b.device, dtype, DEPTH, 2 * columns), 1, 2);
    CHECK_OK(ebb_matmul(c, a, ones));
    const exact *values = download_exactly(b, c);
    for (int64_t i = 0; i < 2 * columns; i++)
        CHECK_NEAR(dtype, values[i], expected, 100, cabsl(expected));
}

TEST(long_matrix_product_keeps_its_digits) {
    static const ebb_dtype types[] = {EBB_F32, EBB_F64, EBB_C64, EBB_C128};
    ebb_pool *pool = any_pool();
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        OPEN_BENCH(b, pool, i);
        check_long_product(b, narrowed(types[i]), i % 3 ? 3 : 33);
    }
}

TEST(long_matrix_product_keeps_an_infinity) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array a = ebb_ones(s, EBB_F32, 2, 5000), c = ebb_acquire(s, EBB_F32, 2, 2);
    CHECK_OK(ebb_fill(ebb_select(ebb_select(a, 0, 0), 0, 600), INFINITY));
    CHECK_OK(ebb_matmul(c, a, ebb_every(ebb_ones(s, EBB_F32, 5000, 4), 1, 2)));
    CHECK(all_equal(ebb_select(c, 0, 0), INFINITY) && all_equal(ebb_select(c, 0, 1), 5000));
}
