/* Growing and shrinking a scope's newest array. */
#include "support/test.h"

TEST(resized_array_keeps_its_first_rows_and_its_neighbours) {
    for (uint64_t seed = 0; seed < 6; seed++) {
        uint64_t state = seed;
        ebb_pool *pool = any_pool();
        EBB_SCOPE_ON(s, pool);
        ebb_array before = ebb_ones(s, EBB_I64, 1 + random_below(&state, 1000));
        ebb_array rows = ebb_acquire(s, EBB_I64, 0, 3);
        for (int value = 0; value < 12; value++) {
            int64_t count = random_below(&state, 30000 >> random_below(&state, 15));
            int64_t kept = count < rows.dims[0] ? count : rows.dims[0];
            CHECK_OK(ebb_fill(rows, value));
            ebb_array resized = ebb_resize(s, rows, count);
            CHECK(resized.dims[0] == count && resized.dims[1] == 3);
            bool must_stay = ebb_pool_mode(pool) <= EBB_MODE_TRACK && count == kept && count > 0;
            CHECK(!must_stay || position_of(resized) == position_of(rows));
            rows = resized;
            {
                EBB_SCOPE_ON(inner, pool);
                ebb_ones(inner, EBB_I64, 100);
            }
            CHECK(all_equal(ebb_slice(rows, 0, 0, kept), value) && all_equal(before, 1));
        }
    }
}

TEST(shrinking_gives_the_bytes_back_to_the_scope) {
    EBB_SCOPE_ON(s, pool_in(EBB_MODE_FAST));
    ebb_array found = ebb_resize(s, ebb_ones(s, EBB_I64, 100000), 32);
    CHECK_EQUAL(used(s.pool), 256);
    CHECK(all_equal(ebb_zeros(s, EBB_I64, 1000), 0) && all_equal(found, 1));
    ebb_resize(s, ebb_acquire(s, EBB_U8, MIB), 0);
    CHECK_BETWEEN(used(s.pool), 256 + 8000, 256 + 8000 + 256);
}

TEST(growing_on_the_cpu_stays_in_place_and_uses_the_same_bytes_in_mode_check) {
    SKIP_IF(!device_is("cpu"), "only the CPU's blocks grow");
    const ebb_mode modes[] = {EBB_MODE_FAST, EBB_MODE_TRACK, EBB_MODE_CHECK};
    for (size_t m = 0; m < COUNT_OF(modes); m++) {
        EBB_SCOPE_ON(s, pool_in(modes[m]));
        size_t capacity = 1;
        int32_t *squares = ebb_new(s, int32_t, capacity);
        const int32_t *first = squares;
        for (size_t i = 0; i < 1100000; i++) {
            if (i == capacity) {
                squares = ebb_renew(s, squares, capacity, 2 * capacity);
                capacity *= 2;
            }
            squares[i] = (int32_t)(i % 1000 * (i % 1000));
        }
        squares = ebb_renew(s, squares, capacity, 1100000);
        CHECK(squares[7] == 49 && squares[1099999] == 999 * 999);
        CHECK(squares == first || modes[m] == EBB_MODE_CHECK || is_sanitized());
        CHECK_BETWEEN(used(s.pool), 4400000, 4400000 + KIB);
        CHECK_BETWEEN(peak(s.pool), 8 * MIB, 8 * MIB + KIB);
    }
}

TEST(over_aligned_elements_are_resized) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_acquire(s, EBB_U8, 1);
    ebb_array pages = ebb_zeros(s, ebb_dtype_opaque(4096, 4096), 2);
    for (int64_t count = 3; count < 40; count *= 3) {
        pages = ebb_resize(s, ebb_resize(s, pages, count + 1), count);
        CHECK_EQUAL(position_of(pages) % 4096, 0);
        CHECK(all_equal(ebb_reinterpret(ebb_slice(pages, 0, 0, 2), EBB_I64), 0));
    }
}

TEST(only_the_whole_newest_array_is_resized) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array older = ebb_ones(s, EBB_I64, 1000);
    ebb_array newest = ebb_ones(s, EBB_I64, 10, 100);
    uint64_t before = used(s.pool);
    CHECK_RAISES(ebb_resize(s, older, 5), EBB_ERROR_ARGUMENT, "the scope's newest array");
    CHECK_RAISES(ebb_resize(s, ebb_slice(newest, 0, 0, 2), 5), EBB_ERROR_ARGUMENT, "the whole");
    CHECK_RAISES(ebb_resize(s, ebb_transpose(newest), 5), EBB_ERROR_ARGUMENT, "contiguous");
    CHECK_RAISES(ebb_resize(s, newest, -1), EBB_ERROR_ARGUMENT, "negative");
    CHECK_RAISES(ebb_resize(s, (ebb_array){0}, 1), EBB_ERROR_ARGUMENT, "a null array");
    {
        EBB_SCOPE_ON(inner, s.pool);
        CHECK_RAISES(ebb_resize(inner, newest, 5), EBB_ERROR_ARGUMENT, "the scope's newest array");
        CHECK_RAISES(ebb_resize(s, newest, 20), EBB_ERROR_STATE, "a newer scope");
    }
    CHECK_EQUAL(used(s.pool), before);
    CHECK(all_equal(ebb_resize(s, newest, 5), 1) && all_equal(older, 1));
    CHECK_RAISES(ebb_resize(s, ebb_acquire(s, EBB_I64), 2), EBB_ERROR_ARGUMENT, "a first dim");
}

TEST(failed_resize_changes_nothing) {
    ebb_pool *pool = any_pool();
    CHECK_OK(ebb_pool_set_limit(pool, MIB));
    EBB_SCOPE_ON(s, pool);
    ebb_array ones = ebb_ones(s, EBB_I64, 1000);
    uint64_t before = used(pool);
    CHECK_REFUSED(ebb_is_alive(ebb_try_resize(s, ones, MIB)), EBB_ERROR_LIMIT,
                  "cannot resize i64[1000]");
    CHECK(used(pool) == before && all_equal(ones, 1));
    CHECK(all_equal(ebb_slice(ebb_resize(s, ones, 2000), 0, 0, 1000), 1));
}
