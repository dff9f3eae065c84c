/* Adapting and copying structs whose fields share elements. */
#include "kernels/overlaps.h"
#include "support/test.h"

#define CHECK_HOLDS(array, ...) \
    check_holds(array, (const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__}))

static void check_holds(ebb_array array, const float *expected, size_t bytes) {
    float values[16];
    CHECK_EQUAL(ebb_length(array) * sizeof(float), bytes);
    CHECK(ebb_download(values, array) == EBB_OK && memcmp(values, expected, bytes) == 0);
}

static ebb_array counting(ebb_scope s) {
    ebb_array made = ebb_acquire(s, EBB_F32, 6);
    CHECK_OK(ebb_upload(made, ((float[]){0, 10, 20, 30, 40, 50})));
    return made;
}

TEST(write_to_a_view_shows_in_the_whole_field_and_is_copied_back) {
    EBB_SCOPE(host);
    EBB_SCOPE_ON(s, any_pool());
    ebb_array u = counting(host);
    grid original = {ebb_every(ebb_slice(u, 0, 1, 5), 0, 2), u};
    grid adapted = ebb_adapt(s, grid, &original);
    CHECK_OK(ebb_launch(raise_interior, (2), adapted));
    CHECK_HOLDS(adapted.whole, 0, 11, 20, 31, 40, 50);
    CHECK_HOLDS(u, 0, 10, 20, 30, 40, 50);
    CHECK_OK(ebb_struct_copy(grid, &original, &adapted));
    CHECK_HOLDS(u, 0, 11, 20, 31, 40, 50);
}

TEST(one_array_in_two_fields_is_created_and_destroyed_once) {
    EBB_SCOPE(host);
    ebb_array u = counting(host), evens = ebb_every(u, 0, 2);
    grid original = {evens, evens}, owned;
    CHECK_OK(ebb_struct_create(test_device, grid, &owned, &original));
    CHECK(ebb_is_contiguous(owned.whole));
    CHECK_OK(ebb_launch(raise_interior, (3), owned));
    CHECK_OK(ebb_struct_copy(grid, &original, &owned));
    CHECK_HOLDS(u, 1, 10, 21, 30, 41, 50);
    const grid stale = owned;
    CHECK_OK(ebb_struct_destroy(grid, &owned));
    CHECK(!ebb_is_alive(stale.interior) && !ebb_is_alive(stale.whole));
}

/* The bytes start at an odd address, before every float, and overlap only the whole. */
TEST(nested_fields_of_other_types_and_broadcasts_stay_views_of_one_array) {
    EBB_SCOPE(host);
    EBB_SCOPE_ON(s, any_pool());
    ebb_array u = counting(host), interior = ebb_slice(u, 0, 3, 5);
    const level original = {ebb_slice(ebb_reinterpret(u, EBB_U8), 0, 3, 8),
                            {interior, ebb_slice(u, 0, 1, 6)},
                            ebb_broadcast(interior, 2, 2)};
    level adapted = ebb_adapt(s, level, &original);
    CHECK_OK(ebb_launch(raise_interior, (2), adapted.cells));
    CHECK_OK(ebb_fill(adapted.bytes, 0));
    CHECK_HOLDS(adapted.cells.whole, 0, 20, 31, 41, 50);
    CHECK_HOLDS(adapted.rows, 31, 41, 31, 41);
}

TEST(const_fields_and_interleaved_ones_get_row_major_copies_of_their_own) {
    EBB_SCOPE(host);
    EBB_SCOPE_ON(s, any_pool());
    ebb_array u = counting(host), evens = ebb_every(u, 0, 2);
    factors shared = {evens, u};
    factors adapted = ebb_adapt(s, factors, &shared);
    CHECK(ebb_is_contiguous(adapted.left));
    CHECK_OK(ebb_struct_copy(factors, &shared, &adapted));
    CHECK_HOLDS(u, 0, 10, 20, 30, 40, 50);
    const grid interleaved = {evens, ebb_every(ebb_slice(u, 0, 1, 6), 0, 2)};
    CHECK(ebb_is_contiguous(ebb_adapt(s, grid, &interleaved).whole));
}

TEST(struct_copy_that_would_lose_elements_is_refused) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array u = counting(s), v = ebb_ones(s, EBB_F32, 6);
    grid views = {ebb_slice(u, 0, 1, 5), u};
    const grid apart = {ebb_ones(s, EBB_F32, 4), v}, shifted = {ebb_slice(v, 0, 2, 6), v};
    grid pair = {u, v};
    const grid swapped = {v, u};
    CHECK_FAILS(ebb_struct_copy(grid, &views, &apart), EBB_ERROR_ARGUMENT,
                "interior and whole overlap in the destination");
    CHECK_FAILS(ebb_struct_copy(grid, &views, &shifted), EBB_ERROR_ARGUMENT, "overlap");
    CHECK_FAILS(ebb_stream_wait(ebb_pool_stream(s.pool)), EBB_ERROR_ARGUMENT, "cannot copy a grid");
    CHECK_FAILS(ebb_struct_copy(grid, &pair, &swapped), EBB_ERROR_ARGUMENT,
                "the destination's interior overlaps the source's whole");
    CHECK_FAILS(ebb_stream_wait(ebb_pool_stream(s.pool)), EBB_ERROR_ARGUMENT, "cannot copy a grid");
    CHECK_OK(ebb_struct_copy(grid, &views, &views));
    CHECK_HOLDS(u, 0, 10, 20, 30, 40, 50);
}

TEST(overlapping_field_is_not_resized_under_the_others) {
    EBB_SCOPE(host);
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array u = ebb_ones(host, EBB_F32, 512);
    const grid original = {ebb_slice(u, 0, 256, 512), u};
    const grid adapted = ebb_adapt(s, grid, &original);
    CHECK_RAISES(ebb_resize(s, adapted.interior, 1), EBB_ERROR_ARGUMENT, "not the whole");
}
