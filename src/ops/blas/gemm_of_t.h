/* gemm for a type T. Included once for each. */
EBB_KERNEL_FILE(EBB_ROOT "src/ops/blas/gemm_of_t.h");

/* Each item keeps a tile of c in registers. A tile at the right edge is moved back inside, and one
 * that still does not fit repeats the last row or column. Only the item's own part is stored.
 *
 * Each operand's first index is an offset of the batch. c and a have a last axis of one element, so
 * that only b's strides decide which loop runs. */
EBB_KERNEL(OF_T(gemm), (number, tile_row, tile_column), EBB_ARRAY(T, 4) c, const EBB_ARRAY(T, 4) a,
           const EBB_ARRAY(T, 3) b, COEFFICIENT alpha, COEFFICIENT beta,
           EBB_VALUE(ebb_batch) batch) {
    const ebb_offsets at = ebb_offsets_in(batch, number);
    const int64_t rows = c.dims[1];
    const T factor = OF_T(value_of)(alpha);
    const int64_t depth = OF_T(is_zero)(factor) ? 0 : b.dims[1];
    const int64_t top = tile_row * TILE_ROWS;
    const int64_t own = tile_column * TILE_COLUMNS(T);
    const bool fits = b.dims[2] >= TILE_COLUMNS(T);
    const int64_t left = fits ? at_most(own, b.dims[2] - TILE_COLUMNS(T)) : 0;
    T tile[TILE_ROWS][TILE_COLUMNS(T)], totals[TILE_ROWS][TILE_COLUMNS(T)];
    EACH_IN_TILE (T)
        tile[i][j] = totals[i][j] = OF_T(zero)();

    for (int64_t start = 0; start < depth; start += RUN) {
        const int64_t end = at_most(start + RUN, depth);
        for (int64_t k = start; fits && k < end; k++)
            EACH_IN_TILE (T)
                ADD_PRODUCT(left + j);
        for (int64_t k = start; !fits && k < end; k++)
            EACH_IN_TILE (T)
                ADD_PRODUCT(at_most(j, b.dims[2] - 1));
        if (end < depth)
            EACH_IN_TILE (T)
                CARRY(totals[i][j], tile[i][j]);
    }
    if (depth > RUN)
        EACH_IN_TILE (T)
            tile[i][j] = OF_T(sum)(totals[i][j], tile[i][j]);

    EACH_IN_TILE (T) {
        if (top + i < rows && left + j >= own && left + j < c.dims[2])
            ebb_at(c, at.c, top + i, left + j, 0) = OF_T(blend)(
                factor, tile[i][j], OF_T(value_of)(beta), ebb_at(c, at.c, top + i, left + j, 0));
    }
}

static inline T OF_T(padded)(const EBB_ARRAY(T, 3) matrices, int64_t offset, int64_t row,
                             int64_t column) {
    if (row < matrices.dims[1] && column < matrices.dims[2])
        return ebb_at(matrices, offset, row, column);
    return OF_T(zero)();
}

#define TILED_GEMM OF_T(tiled_gemm)
#define CARRIES false
#include "ops/blas/tiled_gemm.h"

#define TILED_GEMM OF_T(deep_gemm)
#define CARRIES true
#include "ops/blas/tiled_gemm.h"

#undef T
