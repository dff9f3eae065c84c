/* A block-sparse-row matrix, and its product with a dense one. */
#ifndef ADAPT_KERNELS_H
#define ADAPT_KERNELS_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("adapt_kernels.h");

/* Block row r has the blocks from row_starts[r] up to row_starts[r + 1]. */
EBB_DEFINE_STRUCT(sparsity, EBB_ARRAY(int32_t, 1) row_starts, EBB_ARRAY(int32_t, 1) columns);

EBB_DEFINE_STRUCT(bsr_matrix, int32_t block_size, EBB_STRUCT(sparsity) pattern,
                  EBB_ARRAY(float, 3) blocks);

EBB_KERNEL(multiply, (row, column), EBB_ARRAY(float, 2) y, const EBB_STRUCT(bsr_matrix) a,
           const EBB_ARRAY(float, 2) x) {
    int64_t block_row = row / a.block_size;
    int32_t end = ebb_at(a.pattern.row_starts, block_row + 1);
    float sum = 0;
    for (int32_t block = ebb_at(a.pattern.row_starts, block_row); block < end; block++) {
        int64_t first = (int64_t)ebb_at(a.pattern.columns, block) * a.block_size;
        for (int32_t k = 0; k < a.block_size; k++)
            sum += ebb_at(a.blocks, block, row % a.block_size, k) * ebb_at(x, first + k, column);
    }
    ebb_at(y, row, column) = sum;
}

#endif
