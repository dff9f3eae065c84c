/* A kernel whose indices come from its input, for the tests of bounds checks. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/gather.h");

EBB_DEFINE_STRUCT(lookup, EBB_ARRAY(int64_t, 1) rows, EBB_ARRAY(float, 2) table);

EBB_KERNEL(bump_rows, (i), EBB_STRUCT(lookup) where, int64_t column) {
    int64_t once = i;
    int64_t row = ebb_at(where.rows, once++);
    ebb_at(where.table, row, column) += (float)(once - i);
}
enum {
    GATHER_LINE = __LINE__ - 3
};
