/* c = a b. A group makes one tile of c. It loads tiles of a and b into shared memory, pair after
 * pair, and each item keeps its own sum from one pair to the next. */
#ifndef MATMUL_H
#define MATMUL_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("gallery/matmul.h");

#define TILE 16

static inline float or_zero(const EBB_ARRAY(float, 2) matrix, int64_t i, int64_t j) {
    return i < matrix.dims[0] && j < matrix.dims[1] ? ebb_at(matrix, i, j) : 0;
}

EBB_GROUP_KERNEL(matmul, (tile_row, tile_column), (TILE, TILE), EBB_ARRAY(float, 2) c,
                 const EBB_ARRAY(float, 2) a, const EBB_ARRAY(float, 2) b,
                 EBB_SHARED(float, TILE, TILE) a_tile, EBB_SHARED(float, TILE, TILE) b_tile) {
    const int64_t top = tile_row * TILE, left = tile_column * TILE;
    EBB_PER_ITEM(float, sum);
    EBB_EACH_ITEM (i, j) {
        ebb_mine(sum) = 0;
    }
    for (int64_t start = 0; start < a.dims[1]; start += TILE) {
        EBB_EACH_ITEM (i, j) {
            ebb_at(a_tile, i, j) = or_zero(a, top + i, start + j);
            ebb_at(b_tile, i, j) = or_zero(b, start + i, left + j);
        }
        EBB_EACH_ITEM (i, j) {
            for (int k = 0; k < TILE; k++)
                ebb_mine(sum) += ebb_at(a_tile, i, k) * ebb_at(b_tile, k, j);
        }
    }
    EBB_EACH_ITEM (i, j) {
        if (top + i < c.dims[0] && left + j < c.dims[1])
            ebb_at(c, top + i, left + j) = ebb_mine(sum);
    }
}

#endif
