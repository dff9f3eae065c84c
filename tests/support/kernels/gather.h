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

EBB_REDUCTION(sum_from, (i), float, EBB_SUM, const EBB_ARRAY(float, 1) x, int64_t first) {
    return ebb_at(x, first + i);
}

EBB_KERNEL(count_at, (i), EBB_ARRAY(float, 1) bins, int64_t bin) {
    ebb_atomic_add(ebb_at(bins, bin), 1 + 0 * i);
}

EBB_GROUP_KERNEL(rotate, (group), (4), EBB_ARRAY(float, 1) x, int64_t by,
                 EBB_SHARED(float, 4) ring) {
    EBB_EACH_ITEM (i) {
        ebb_at(ring, i) = ebb_at(x, 4 * group + i);
    }
    EBB_EACH_ITEM (i) {
        ebb_at(x, 4 * group + i) = ebb_at(ring, i == 0 ? by : i - 1);
    }
}
