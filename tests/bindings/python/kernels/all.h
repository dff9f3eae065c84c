/* Kernels of every kind, in one file, so that the tests compile them once. */
#include <ebbpool/kernel.h>
EBB_KERNEL_FILE("kernels/all.h");

#include "helpers.h"

EBB_KERNEL(smooth, (i, j), EBB_ARRAY(float, 2) out, const EBB_ARRAY(float, 2) u, float weight) {
    ebb_at(out, i + 1, j + 1) = SCALE * weight * around(u, i + 1, j + 1);
}

EBB_KERNEL(shift, (i), EBB_ARRAY(int32_t, 1) to, const EBB_ARRAY(int32_t, 1) from) {
    ebb_at(to, i + 1) = ebb_at(from, i);
}

EBB_KERNEL(swap, (i), EBB_ARRAY(int32_t, 1) a, EBB_ARRAY(int32_t, 1) b) {
    const int32_t first = ebb_at(a, i);
    ebb_at(a, i) = ebb_at(b, i);
    ebb_at(b, i) = first;
}

EBB_KERNEL(wave, (i), EBB_ARRAY(float, 1) x) {
    ebb_at(x, i) = exp(sin(ebb_at(x, i)));
}

EBB_REDUCTION(squares, (i, j), float, EBB_SUM, const EBB_ARRAY(float, 2) x) {
    return ebb_at(x, i, j) * ebb_at(x, i, j);
}

typedef struct {
    float value;
    int32_t place;
} peak;
EBB_DEFINE_ELEMENT(peak);

static inline peak higher(peak a, peak b) {
    return a.value > b.value || (a.value == b.value && a.place < b.place) ? a : b;
}

EBB_REDUCTION(highest, (i), peak, higher, const EBB_ARRAY(float, 1) x) {
    const peak here = {ebb_at(x, i), (int32_t)i};
    return here;
}

EBB_GROUP_KERNEL(reverse, (row), (8), EBB_SHARED(float, 8) copy, EBB_ARRAY(float, 2) x) {
    EBB_EACH_ITEM (j) {
        ebb_at(copy, j) = ebb_at(x, row, j);
    }
    EBB_EACH_ITEM (j) {
        ebb_at(x, row, j) = ebb_at(copy, 7 - j);
    }
}

EBB_DEFINE_CSR(matrix, float, int32_t);
EBB_DEFINE_STRUCT(system_of, EBB_STRUCT(matrix) a, EBB_ARRAY(float, 1) x, float scale);

EBB_KERNEL(multiply, (i), EBB_ARRAY(float, 1) y, const EBB_STRUCT(system_of) s) {
    float sum = 0;
    for (int32_t k = ebb_at(s.a.row_starts, i); k < ebb_at(s.a.row_starts, i + 1); k++)
        sum += ebb_at(s.a.values, k) * ebb_at(s.x, ebb_at(s.a.columns, k));
    ebb_at(y, i) = s.scale * sum + (float)s.a.column_count;
}

enum side {
    LEFT,
    RIGHT
};

EBB_KERNEL(mark, (i), EBB_ARRAY(float, 1) x, EBB_VALUE(enum side) side) {
    ebb_at(x, i) = side == RIGHT ? 5 : 6;
}

#ifndef EBB_ON_DEVICE
EBB_KERNEL(echo, (i), EBB_ARRAY(double, 1) out, EBB_ARRAY(peak, 1) peaks, int8_t small,
           uint64_t large, bool flag, double real, ebb_f16 half, ebb_c64 pair,
           EBB_VALUE(enum side) side, EBB_VALUE(peak) top) {
    const double all[] = {
        small, (double)(large >> 32), flag, real, ebb_f16_to_float(half), pair.re, pair.im, side};
    ebb_at(out, i) = all[i];
    ebb_at(peaks, i) = top;
}

/* Returns once another thread has answered, which one of Python's can do only without the GIL. */
EBB_KERNEL(await_answer, (i), EBB_ARRAY(int32_t, 1) flags) {
    __atomic_store_n(&ebb_at(flags, 0), 1, __ATOMIC_RELAXED);
    for (int64_t tries = 0; i == 0 && tries < INT64_C(20000000000); tries++)
        if (__atomic_load_n(&ebb_at(flags, 1), __ATOMIC_RELAXED)) {
            ebb_at(flags, 2) = 1;
            break;
        }
}

#include <pthread.h>

EBB_KERNEL(name_threads, (i), EBB_ARRAY(uint64_t, 1) names) {
    ebb_at(names, i) = (uint64_t)pthread_self();
}

/* Host code, whose calls of the library must not keep the file from loading. */
ebb_status smooth_inside(ebb_array out, ebb_array u) {
    return ebb_launch(smooth, (u.dims[0] - 2, u.dims[1] - 2), out, u, 0.25F);
}
#endif
