/* Rectangles that some driver refuses or miscopies. */
#include "support/test.h"

static ebb_array window(ebb_array matrix, int64_t rows, int64_t first_column, int64_t columns) {
    return ebb_slice(ebb_slice(matrix, 0, 0, rows), 1, first_column, first_column + columns);
}

/* Copies a window between two matrices that lie in one array, with a gap between them, and compares
 * every byte of that array. */
static void check_neighbours(ebb_pool *pool, int64_t side, int64_t gap, bool backwards) {
    static uint8_t expected[2048], seen[2048];
    int64_t length = 2 * side * side + gap;
    int64_t to = backwards ? 0 : side * side + gap;
    int64_t from = backwards ? side * side + gap : 0;
    EBB_SCOPE_ON(s, pool);
    ebb_array both = ebb_acquire(s, EBB_U8, length);
    for (int64_t i = 0; i < length; i++)
        expected[i] = (uint8_t)(i % 251);
    CHECK_OK(ebb_upload(both, expected));
    ebb_array target = ebb_reshape(ebb_slice(both, 0, to, to + side * side), side, side);
    ebb_array source = ebb_reshape(ebb_slice(both, 0, from, from + side * side), side, side);
    CHECK_OK(ebb_copy(window(target, side, 1, side - 1), window(source, side, 0, side - 1)));
    for (int64_t row = 0; row < side; row++)
        memcpy(expected + to + row * side + 1, expected + from + row * side, (size_t)side - 1);
    CHECK_OK(ebb_download(seen, both));
    CHECK(memcmp(seen, expected, (size_t)length) == 0);
}

TEST(windows_of_neighbours_copy_at_every_distance_without_a_workspace) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    take_and_rewind(pool, MIB);
    CHECK_OK(ebb_pool_freeze(pool));
    for (int64_t side = 2; side <= 20; side++)
        for (int64_t gap = 0; gap <= side; gap++)
            check_neighbours(pool, side, gap, (side + gap) % 2);
}

/* A row of these matrices has as many bytes as they have rows. */
TEST(column_copies_when_the_pitch_equals_the_number_of_rows) {
    enum {
        ROWS = 1024,
        COLUMNS = 256
    };
    static float values[ROWS][COLUMNS];
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            values[i][j] = (float)(i * COLUMNS + j);
    EBB_SCOPE(host);
    EBB_SCOPE_ON(near, any_pool());
    EBB_SCOPE_ON(far, any_pool());
    ebb_array source = ebb_acquire(near, EBB_F32, ROWS, COLUMNS);
    CHECK_OK(ebb_upload(source, values));
    const ebb_scope homes[] = {near, far, host};
    for (size_t home = 0; home < COUNT_OF(homes); home++) {
        ebb_array target = ebb_zeros(homes[home], EBB_F32, ROWS, COLUMNS);
        CHECK_OK(ebb_copy(ebb_select(target, 1, 3), ebb_select(source, 1, 5)));
        CHECK_OK(ebb_download(values, target));
        for (int i = 0; i < ROWS; i++)
            for (int j = 0; j < COLUMNS; j++)
                CHECK_EQUAL(values[i][j], j == 3 ? i * COLUMNS + 5 : 0);
    }
}
