/* Runs with three threads, beside the conformance tests of kernels. */
#include "support/test.h"

#include <ebbpool/kernel.h>

EBB_KERNEL(note_thread, (i), EBB_ARRAY(double, 1) out) {
    ebb_at(out, i) = omp_get_thread_num();
}

TEST(long_range_is_shared_and_short_one_is_not) {
    EBB_SCOPE(s);
    ebb_array out = ebb_ones(s, EBB_F64, 3000);
    CHECK_OK(ebb_launch(note_thread, (3000), out));
    for (int64_t thread = 0; thread < 3; thread++)
        CHECK(all_equal(ebb_slice(out, 0, 1000 * thread, 1000 * (thread + 1)), (double)thread));
    CHECK_OK(ebb_launch(note_thread, (1023), out));
    CHECK(all_equal(ebb_slice(out, 0, 0, 1023), 0));
}
