/* Runs with three threads, beside the conformance tests of kernels. */
#include "kernels/reductions.h"
#include "support/test.h"

EBB_REDUCTION(last_thread, (i), int, EBB_MAX, int unused) {
    return omp_get_thread_num() + 0 * (unused + (int)i);
}

TEST(reduction_gives_the_same_bits_on_any_number_of_threads) {
    static const int64_t shapes[][2] = {{1, 5000},  {1, 20000000}, {3, 70001}, {3, 70001},
                                        {50, 9000}, {50, 9000},    {3000, 37}, {3000, 37}};
    EBB_SCOPE(s);
    CHECK_EQUAL(ebb_item(ebb_reduce(s, last_thread, (100000), 0)), 2);
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        const int64_t rows = shapes[i][0], columns = shapes[i][1];
        ebb_array x = i % 2 ? ebb_randn(s, EBB_F32, rows, columns)
                            : ebb_transpose(ebb_randn(s, EBB_F32, columns, rows));
        ebb_array sums = ebb_zeros(s, EBB_F32, 8, rows + 1);
        for (int threads = 1; threads < 8; threads++) {
            ebb_array own = ebb_select(sums, 0, threads);
            omp_set_num_threads(threads);
            CHECK_OK(ebb_reduce_into(ebb_slice(own, 0, 0, rows), row_totals, (rows, columns), x));
            CHECK_OK(ebb_reduce_into(ebb_select(own, 0, rows), row_totals, (rows, columns), x));
            CHECK(memcmp(own.data, ebb_select(sums, 0, 1).data,
                         (size_t)(rows + 1) * sizeof(float)) == 0);
        }
    }
}
