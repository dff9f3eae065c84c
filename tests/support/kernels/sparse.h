/* Kernels that take an ebb_sparse. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/sparse.h");

EBB_DEFINE_CSR(csr_matrix, float, int32_t);
EBB_DEFINE_BSR(bsr_matrix, float, int64_t);
EBB_DEFINE_STRUCT(scaled_matrix, float scale, EBB_STRUCT(csr_matrix) matrix);

EBB_KERNEL(scale_by_column, (row), EBB_STRUCT(csr_matrix) a) {
    for (int32_t k = ebb_at(a.row_starts, row); k < ebb_at(a.row_starts, row + 1); k++)
        ebb_at(a.values, k) *= (float)(a.column_count - ebb_at(a.columns, k));
}

EBB_KERNEL(read_corners, (i), EBB_ARRAY(float, 1) out, const EBB_STRUCT(bsr_matrix) blocks,
           const EBB_STRUCT(scaled_matrix) other) {
    ebb_at(out, i) = ebb_at(blocks.values, ebb_at(blocks.columns, i), 1, 2) +
                     other.scale * ebb_at(other.matrix.values, i);
}
