#include "support/test.h"

static void check_bytes(ebb_array array, const uint8_t *expected) {
    uint8_t bytes[8];
    CHECK_OK(ebb_download(bytes, array));
    CHECK(memcmp(bytes, expected, (size_t)ebb_length(array)) == 0);
}

TEST(any_byte_but_0_is_one_true_in_every_operation) {
    static const uint8_t bytes[2][4] = {{0, 255, 2, 0}, {128, 255, 7, 1}};
    EBB_SCOPE_ON(s, any_pool());
    ebb_array mask = ebb_acquire(s, EBB_BOOL, 2, 4);
    CHECK_OK(ebb_upload(mask, bytes));
    CHECK_EQUAL(ebb_item(ebb_sum(s, mask)), 6);
    CHECK_EQUAL(ebb_item(ebb_count_trues(s, ebb_slice(mask, 1, 1, 4))), 5);
    CHECK_EQUAL(ebb_item(ebb_select(ebb_sum_along(s, mask, 1), 0, 1)), 4);
    CHECK_EQUAL(ebb_item(ebb_select(ebb_select(mask, 0, 0), 0, 2)), 1);
    check_bytes(ebb_max(s, mask), (const uint8_t[]){1});
    check_bytes(ebb_min_along(s, mask, 0), (const uint8_t[]){0, 1, 1, 0});
    check_bytes(ebb_max_along(s, mask, 0), (const uint8_t[]){1, 1, 1, 1});

    ebb_array numbers = ebb_acquire(s, EBB_I8, 2, 4);
    CHECK_OK(ebb_convert(numbers, mask));
    check_bytes(numbers, (const uint8_t[]){0, 1, 1, 0, 1, 1, 1, 1});

    FILE *file = open_printed();
    CHECK_OK(ebb_print(ebb_select(mask, 0, 0), file));
    CHECK_CONTAINS(close_printed(file), "[false, true, true, false]");

    CHECK_OK(ebb_convert(mask, mask));
    check_bytes(mask, (const uint8_t[]){0, 1, 1, 0, 1, 1, 1, 1});

    ebb_array long_mask = ebb_acquire(s, EBB_U8, 1000);
    CHECK_OK(ebb_fill(long_mask, 255));
    CHECK_EQUAL(ebb_item(ebb_sum(s, ebb_reinterpret(long_mask, EBB_BOOL))), 1000);
}
