/* Transposes through a tile in shared memory, so that both the reads and the writes run along rows.
 */
#ifndef TRANSPOSE_H
#define TRANSPOSE_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("gallery/transpose.h");

#define TRANSPOSE_TILE 16

/* The tile's spare column puts the elements of a column in different banks of a GPU's memory. */
EBB_GROUP_KERNEL(transpose, (tile_row, tile_column), (TRANSPOSE_TILE, TRANSPOSE_TILE),
                 EBB_ARRAY(float, 2) out, const EBB_ARRAY(float, 2) in,
                 EBB_SHARED(float, TRANSPOSE_TILE, TRANSPOSE_TILE + 1) tile) {
    const int64_t top = tile_row * TRANSPOSE_TILE, left = tile_column * TRANSPOSE_TILE;
    /* The compiler gives whole tiles loops of their own, which need no test and so vectorise. */
    const bool is_whole = top + TRANSPOSE_TILE <= in.dims[0] && left + TRANSPOSE_TILE <= in.dims[1];
    EBB_EACH_ITEM (i, j) {
        if (is_whole || (top + i < in.dims[0] && left + j < in.dims[1]))
            ebb_at(tile, i, j) = ebb_at(in, top + i, left + j);
    }
    EBB_EACH_ITEM (i, j) {
        if (is_whole || (left + i < out.dims[0] && top + j < out.dims[1]))
            ebb_at(out, left + i, top + j) = ebb_at(tile, j, i);
    }
}

#endif
