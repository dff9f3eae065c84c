/* Which launches get threads by default. The rest of this suite sets EBB_PARALLEL_ITEMS, so that it
 * always gets them. */
#undef EBB_PARALLEL_ITEMS

#include "support/test.h"

#include <ebbpool/kernel.h>

#include <unistd.h>

EBB_KERNEL_FILE("suites/openmp/default_threshold.c");

EBB_KERNEL(note_thread, (i), EBB_ARRAY(double, 1) out) {
    ebb_at(out, i) = omp_get_thread_num();
}

TEST(long_range_is_shared_and_short_one_is_not) {
    EBB_SCOPE(s);
    ebb_array out = ebb_ones(s, EBB_F64, 3072);
    CHECK_OK(ebb_launch(note_thread, (3072), out));
    for (int64_t thread = 0; thread < 3; thread++)
        CHECK(all_equal(ebb_slice(out, 0, 1024 * thread, 1024 * (thread + 1)), (double)thread));
    CHECK_OK(ebb_launch(note_thread, (1023), out));
    CHECK(all_equal(ebb_slice(out, 0, 0, 1023), 0));
}

EBB_KERNEL(note_last_thread, (i), EBB_ARRAY(double, 0) out, bool is_slow) {
    if (i == 0 && is_slow)
        usleep(1000); /* Windows rounds a shorter sleep down to none. */
    if (i == 1023)
        ebb_at(out) = omp_get_thread_num();
}

static bool gets_threads(bool is_slow) {
    EBB_SCOPE(s);
    ebb_array thread = ebb_zeros(s, EBB_F64);
    CHECK_OK(ebb_launch(note_last_thread, (1024), thread, is_slow));
    return ebb_item(thread) > 0;
}

TEST(kernel_has_threads_only_while_it_is_slow) {
    int quick_launches = 0, slow_launches = 0;
    while (gets_threads(false))
        CHECK(++quick_launches < 10000);
    while (!gets_threads(true))
        CHECK(++slow_launches <= 16);
    for (int i = 0; i < 40; i++)
        CHECK(gets_threads(true));
}
