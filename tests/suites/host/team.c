/* Threads that the program lends the library. */
#include "support/test.h"

#define SHARES 3

static void run_backwards(void *runs, ebb_share *function, void *work) {
    ++*(int *)runs;
    for (int share = SHARES - 1; share >= 0; share--)
        function(work, share, SHARES);
}

static int size(void *runs) {
    (void)runs;
    return SHARES;
}

TEST(large_work_runs_on_a_lent_team_until_that_is_taken_back) {
    int runs = 0;
    const ebb_team team = {run_backwards, size, &runs};
    EBB_SCOPE(s);
    const ebb_array x = ebb_zeros(s, EBB_I64, MIB);
    ebb_set_team(&team);
    CHECK_OK(ebb_assign("x[:10] += 0", x));
    CHECK_EQUAL(runs, 0);
    CHECK_OK(ebb_assign("x += index(0)", x));
    const ebb_array total = ebb_sum(s, x);
    ebb_set_team(NULL);
    CHECK_OK(ebb_assign("x = 0", x));
    CHECK_EQUAL(runs, 2);
    CHECK(all_equal(total, (double)(MIB * (MIB - 1)) / 2));
}
