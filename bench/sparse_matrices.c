#include "bench.h"
#include "sparse.h"

#include <math.h>
#include <stdlib.h>

#define MEAN_LENGTH 10

const char *const pattern_names[] = {"2D stencil", "3D stencil", "random", "power-law", "mesh"};

static int by_value(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

static int stencil_row(int32_t *columns, int64_t row, int64_t grid_side, int axes) {
    int length = 0;
    columns[length++] = (int32_t)row;
    for (int64_t axis = 0, step = 1; axis < axes; axis++, step *= grid_side) {
        if (row / step % grid_side > 0)
            columns[length++] = (int32_t)(row - step);
        if (row / step % grid_side < grid_side - 1)
            columns[length++] = (int32_t)(row + step);
    }
    return length;
}

static int random_row(int32_t *columns, int64_t row, int64_t rows, pattern_kind kind) {
    const int64_t reach = kind == MESH ? (int64_t)(4 * sqrt((double)rows)) : rows;
    int length = 0;
    if (kind == POWER_LAW)
        length = (int)fmin(3 / pow(1 - drand48(), 1 / 1.4), (double)rows / 2);
    for (int i = 0; kind != POWER_LAW && i < 4 * MEAN_LENGTH; i++)
        length += drand48() < 0.25;
    for (int k = 0; k < length; k++)
        columns[k] = (int32_t)((row + rows - reach / 2 + lrand48() % reach) % rows);
    return length;
}

ebb_sparse make_sparse(ebb_scope s, pattern_kind kind, int64_t rows, int64_t side,
                       ebb_dtype dtype) {
    const int axes = kind == STENCIL_2D ? 2 : kind == STENCIL_3D ? 3 : 1;
    const int64_t grid_side = llround(pow((double)rows, 1.0 / axes));
    rows = llround(pow((double)grid_side, axes));
    const ebb_array row_starts = ebb_zeros(s, EBB_I32, rows + 1);
    ebb_array columns = ebb_acquire(s, EBB_I32, 4 * MEAN_LENGTH * rows);
    int32_t *starts = row_starts.data;
    srand48(1);
    for (int64_t row = 0; row < rows; row++) {
        int32_t *own = (int32_t *)columns.data + starts[row];
        require(starts[row] + rows / 2 + 4 * MEAN_LENGTH <= columns.dims[0], "room for a row");
        const int length =
            axes > 1 ? stencil_row(own, row, grid_side, axes) : random_row(own, row, rows, kind);
        qsort(own, (size_t)length, sizeof *own, by_value);
        starts[row + 1] = starts[row] + length;
    }
    columns = ebb_resize(s, columns, starts[rows]);
    if (side == 1)
        return ebb_csr(row_starts, columns, ebb_rand(s, dtype, starts[rows]), rows);
    return ebb_bsr(row_starts, columns, ebb_rand(s, dtype, starts[rows], side, side), rows * side);
}

double largest_error(ebb_scope s, ebb_array theirs, ebb_array ours) {
    return ebb_item(ebb_eval(s, "max(abs(theirs - ours) / (ours + 1))", theirs, ours));
}
