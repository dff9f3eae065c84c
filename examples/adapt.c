/* Adapts a struct of arrays to a device once, and launches a kernel on it many times.
 *
 *     cc -Iexamples examples/adapt.c $(pkg-config --cflags --libs ebbpool) && ./a.out opencl */
#include "adapt_kernels.h"

enum {
    BLOCK = 4,
    BLOCK_ROWS = 12,
    N = BLOCK * BLOCK_ROWS,
    COLUMNS = 5,
    LAUNCHES = 200
};

static bool has_block(int block_row, int block_column) {
    return (block_row + 2 * block_column) % 5 == 0;
}

/* Small integers, so that every sum is exact. */
static float dense_a(int row, int column) {
    return has_block(row / BLOCK, column / BLOCK) ? (float)((3 * row + column) % 7 - 3) : 0;
}

static float dense_x(int row, int column) {
    return (float)((row + 5 * column) % 9 - 4);
}

static sparsity build_pattern(ebb_scope s) {
    sparsity pattern = {ebb_zeros(s, EBB_I32, BLOCK_ROWS + 1),
                        ebb_acquire(s, EBB_I32, BLOCK_ROWS * BLOCK_ROWS)};
    int32_t *row_starts = pattern.row_starts.data;
    int32_t *columns = pattern.columns.data;
    int32_t count = 0;
    for (int row = 0; row < BLOCK_ROWS; row++) {
        for (int column = 0; column < BLOCK_ROWS; column++)
            if (has_block(row, column))
                columns[count++] = column;
        row_starts[row + 1] = count;
    }
    pattern.columns = ebb_slice(pattern.columns, 0, 0, count);
    return pattern;
}

static bsr_matrix build_matrix(ebb_scope s) {
    bsr_matrix a = {.block_size = BLOCK, .pattern = build_pattern(s)};
    a.blocks = ebb_acquire(s, EBB_F32, ebb_length(a.pattern.columns), BLOCK, BLOCK);
    const int32_t *row_starts = a.pattern.row_starts.data;
    const int32_t *columns = a.pattern.columns.data;
    float(*blocks)[BLOCK][BLOCK] = a.blocks.data;
    for (int row = 0; row < N; row++)
        for (int32_t block = row_starts[row / BLOCK]; block < row_starts[row / BLOCK + 1]; block++)
            for (int k = 0; k < BLOCK; k++)
                blocks[block][row % BLOCK][k] = dense_a(row, columns[block] * BLOCK + k);
    return a;
}

static int count_wrong(float y[N][COLUMNS]) {
    int wrong = 0;
    for (int i = 0; i < N * COLUMNS; i++) {
        float expected = 0;
        for (int k = 0; k < N; k++)
            expected += dense_a(i / COLUMNS, k) * dense_x(k, i % COLUMNS);
        wrong += y[i / COLUMNS][i % COLUMNS] != expected;
    }
    return wrong;
}

static bool multiply_often(ebb_array y, bsr_matrix a, ebb_array x) {
    const ebb_stat stats[] = {EBB_STAT_LAUNCHES, EBB_STAT_ALLOCATIONS, EBB_STAT_COPIES,
                              EBB_STAT_WAITS};
    ebb_stream *stream = ebb_array_stream(y);
    uint64_t counts[4];
    for (int i = 0; i < 4; i++)
        counts[i] = ebb_stream_stat(stream, stats[i]);
    for (int i = 0; i < LAUNCHES; i++)
        ebb_launch(multiply, (N, COLUMNS), y, a, x);
    for (int i = 0; i < 4; i++)
        counts[i] = ebb_stream_stat(stream, stats[i]) - counts[i];
    printf("%s: %" PRIu64 " launches made %" PRIu64 " allocations, %" PRIu64 " copies and %" PRIu64
           " waits\n",
           ebb_stream_device(stream), counts[0], counts[1], counts[2], counts[3]);
    return counts[0] == LAUNCHES && counts[1] + counts[2] + counts[3] == 0;
}

int main(int argc, char **argv) {
    EBB_SCOPE(host);
    bsr_matrix built = build_matrix(host);
    float values[N][COLUMNS];
    for (int i = 0; i < N * COLUMNS; i++)
        values[i / COLUMNS][i % COLUMNS] = dense_x(i / COLUMNS, i % COLUMNS);

    EBB_SCOPE_ON(s, ebb_local_pool(argc > 1 ? argv[1] : "cpu"));
    bsr_matrix a = ebb_adapt(s, bsr_matrix, &built);
    ebb_array x = ebb_acquire(s, EBB_F32, N, COLUMNS);
    ebb_array y = ebb_similar(s, x);
    ebb_upload(x, values);
    bool was_free = multiply_often(y, a, x);

    /* A failure in any call above surfaces at this wait. */
    if (ebb_download(values, y) != EBB_OK) {
        fprintf(stderr, "%s\n", ebb_last_error());
        return 1;
    }
    int wrong = count_wrong(values);
    printf("%d of %d elements differ from the dense product\n", wrong, N * COLUMNS);
    return wrong > 0 || !was_free;
}
