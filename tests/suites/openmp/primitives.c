/* Threads change no bit of a primitive or a batch. */
#include "support/test.h"

#include <omp.h>

#define LENGTH 600000

enum {
    SCANNED,
    SCANNED_ROWS,
    TAKEN,
    KEPT,
    SORTED,
    MOVED,
    SORTED_ROWS,
    SMALL,
    LARGER,
    RESULTS
};

static void multiply_batch(ebb_array out, ebb_array x, int64_t side) {
    const ebb_array matrices = ebb_reshape(x, -1, side, side);
    CHECK_OK(ebb_matmul(ebb_reshape(out, -1, side, side), matrices, matrices));
}

static ebb_array compute(ebb_scope s, ebb_array x, ebb_array indices, ebb_array mask) {
    const ebb_array all = ebb_zeros(s, EBB_F32, RESULTS, LENGTH);
#define ROW(number) ebb_select(all, 0, number)
    CHECK_OK(ebb_scan_exclusive(ROW(SCANNED), x));
    CHECK_OK(ebb_scan(ebb_reshape(ROW(SCANNED_ROWS), 100, -1), ebb_reshape(x, 100, -1)));
    CHECK_OK(ebb_take(ROW(TAKEN), x, indices));
    CHECK_OK(ebb_compact(ROW(KEPT), ebb_acquire(s, EBB_I64), x, mask));
    CHECK(ebb_copy(ROW(SORTED), ROW(TAKEN)) == EBB_OK && ebb_copy(ROW(MOVED), x) == EBB_OK);
    CHECK_OK(ebb_sort_by_key(ROW(SORTED), ROW(MOVED)));
    CHECK_OK(ebb_copy(ROW(SORTED_ROWS), x));
    CHECK_OK(ebb_sort(ebb_transpose(ebb_reshape(ROW(SORTED_ROWS), -1, 5))));
    multiply_batch(ROW(SMALL), x, 5);
    multiply_batch(ROW(LARGER), x, 25);
    return all;
}

TEST(primitives_and_batches_give_the_same_bits_on_any_threads) {
    EBB_SCOPE(s);
    const int usual = omp_get_max_threads();
    ebb_seed(3);
    const ebb_array x = ebb_randn(s, EBB_F32, LENGTH);
    const ebb_array indices = ebb_randint(s, EBB_I32, 0, LENGTH, LENGTH);
    const ebb_array mask = ebb_eval(s, "x > 0", x);
    omp_set_num_threads(1);
    const ebb_array alone = compute(s, x, indices, mask);
    for (int threads = 2; threads < 8; threads = 2 * threads - 1) {
        EBB_SCOPE(inner);
        omp_set_num_threads(threads);
        CHECK(memcmp(compute(inner, x, indices, mask).data, alone.data,
                     RESULTS * LENGTH * sizeof(float)) == 0);
    }
    omp_set_num_threads(usual);
}
