/* A right kernel of each kind. cases.py makes its mistakes by replacing texts of this file. */
#include <ebbpool/kernel.h>
EBB_KERNEL_FILE("kernels.h");

typedef float real;
enum edge {
    OPEN,
    CLOSED
};
typedef struct pair {
    float low, high;
} pair;
EBB_DEFINE_ELEMENT(pair);
EBB_DEFINE_STRUCT(box, EBB_ARRAY(double, 1) values, double scale);

static inline float twice(const EBB_ARRAY(float, 1) u, int64_t at) {
    return 2 * ebb_at(u, at);
}

EBB_KERNEL(saxpy, (i), EBB_ARRAY(float, 1) y, float a, const EBB_ARRAY(float, 1) x) {
    ebb_at(y, i) = a * ebb_at(x, i) + ebb_at(y, i);
}

EBB_REDUCTION(total, (k), double, EBB_SUM, const EBB_STRUCT(box) b, EBB_ARRAY(pair, 1) pairs) {
    ebb_at(pairs, k).low = ebb_at(pairs, k).high;
    return b.scale * ebb_at(b.values, k);
}

typedef struct table {
    float values[64];
} table;

EBB_KERNEL(look_up, (at), EBB_ARRAY(unsigned long, 0) found, size_t const first,
           EBB_VALUE(table) t) {
    ebb_at(found) = first + (t.values[at] > 0);
}

EBB_GROUP_KERNEL(mirror, (row), (64), EBB_ARRAY(int, 2) rows, EBB_SHARED(int, 64) copy) {
    EBB_EACH_ITEM (j) {
        ebb_at(copy, j) = ebb_at(rows, row, j);
    }
    EBB_EACH_ITEM (item) {
        ebb_at(rows, row, item) = ebb_at(copy, 63 - item);
    }
}
