#include "suites/primitives/common.h"

/* Any byte but 0 is true. */
static int64_t choose_mask(bench b, sample mask, uint8_t *bytes) {
    const int64_t eighths = choose(b, 9);
    int64_t trues = 0;
    for (int64_t i = 0; i < mask.length; i++) {
        bytes[i] = (uint8_t)(choose(b, 8) < eighths ? 1 << choose(b, 8) : 0);
        trues += bytes[i] != 0;
    }
    CHECK_OK(ebb_upload(mask.view, (void *)bytes));
    return trues;
}

TEST(compact_matches_a_plain_loop_and_keeps_to_the_room_in_out) {
    ebb_pool *pool = any_pool();
    for (int trial = 0; trial < trials(); trial++) {
        OPEN_BENCH(b, pool, trial);
        const int64_t length = trial == 12 ? 33000 : choose_length(b, trial, 5200);
        shape of = choose_shape_around(b, length, false);
        const sample x = choose_sample(b, choose_moved_type(b), of);
        const sample mask = choose_sample(b, EBB_BOOL, (shape){1, {length}});
        uint8_t *bytes = ebb_new(b.host, uint8_t, length);
        const int64_t trues = choose_mask(b, mask, bytes);
        const int64_t room = choose(b, 4) ? trues + choose(b, 3) : choose(b, trues + 1);
        of.dims[0] = room;
        const sample out = choose_sample(b, x.view.dtype, of);
        const ebb_array count = ebb_acquire(b.device, EBB_I64);
        char text[80];
        snprintf(text, sizeof text, "%d trues, and out has room for only %d.", (int)trues,
                 (int)room);
        if (room < trues)
            CHECK_FAULT(ebb_compact(out.view, count, x.view, mask.view), pool, text);
        else
            CHECK_OK(ebb_compact(out.view, count, x.view, mask.view));

        for (int64_t i = 0, place = 0; i < x.length && place < out.length; i++)
            if (bytes[i / (x.length / length)])
                out.values[place++] = x.values[i];
        CHECK_EQUAL(ebb_item(count), trues);
        check_values(b, out);
    }
}

TEST(compact_refuses_what_does_not_fit) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = ebb_ones(s, EBB_F32, 4), out = ebb_zeros(s, EBB_F32, 4);
    const ebb_array mask = ebb_ones(s, EBB_BOOL, 4), count = ebb_zeros(s, EBB_I64);
    CHECK_FAILS(ebb_compact(x, count, x, mask), EBB_ERROR_ARGUMENT, "out overlaps x");
    CHECK_FAILS(ebb_compact(out, ebb_zeros(s, EBB_I32), x, mask), EBB_ERROR_ARGUMENT,
                "count must be i64");
    CHECK_FAILS(ebb_compact(out, count, x, x), EBB_ERROR_ARGUMENT, "mask must be of bools");
    CHECK_FAILS(ebb_compact(out, count, x, ebb_slice(mask, 0, 0, 3)), EBB_ERROR_ARGUMENT,
                "mask must be bool[4]");
    CHECK_FAILS(ebb_compact(ebb_zeros(s, EBB_I32, 9), count, x, mask), EBB_ERROR_ARGUMENT,
                "out must be f32[9]");
    ebb_stream_clear_error(ebb_pool_stream(s.pool));
    CHECK(all_equal(out, 0) && all_equal(count, 0));
}
