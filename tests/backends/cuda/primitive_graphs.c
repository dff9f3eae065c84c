/* Primitives that are captured once, and replayed. */
#include "backends/cuda/capturing.h"

typedef struct {
    ebb_array x, indices, taken, mask, kept, count;
} operands;

static void take_step(const operands *all) {
    CHECK_OK(ebb_take(all->taken, all->x, all->indices));
    CHECK_OK(ebb_scan(all->taken, all->taken));
    CHECK_OK(ebb_sort(all->taken));
    CHECK_OK(ebb_compact(all->kept, all->count, all->taken, all->mask));
    CHECK_OK(ebb_add_at(all->x, ebb_slice(all->indices, 0, 0, 1), ebb_slice(all->kept, 0, 0, 1)));
}

TEST(primitives_are_replayed_and_each_replay_reports_its_own_faults) {
    enum {
        LENGTH = 3000
    };
    EBB_SCOPE_ON(s, any_pool());
    ebb_stream *stream = ebb_pool_stream(s.pool);
    const operands all = {ebb_zeros(s, EBB_F32, 1),      ebb_zeros(s, EBB_I32, LENGTH),
                          ebb_zeros(s, EBB_F32, LENGTH), ebb_ones(s, EBB_BOOL, LENGTH),
                          ebb_zeros(s, EBB_F32, LENGTH), ebb_zeros(s, EBB_I64)};
    take_step(&all);
    CHECK_OK(ebb_fill(all.x, -1));
    begin_capture(s.pool);
    take_step(&all);
    CUgraphExec graph = end_capture(s.pool);
    replay(graph, s.pool, 1);
    CHECK(all_equal(all.x, -1 - LENGTH) && all_equal(all.count, LENGTH));

    CHECK_OK(ebb_fill(ebb_select(all.indices, 0, 77), 5));
    for (int i = 0; i < 2; i++) {
        replay(graph, s.pool, 1);
        CHECK_FAILS(ebb_stream_wait(stream), EBB_ERROR_ARGUMENT, "indices[77] is 5");
        CHECK_OK(ebb_stream_wait(stream));
    }
}
