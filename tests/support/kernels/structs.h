/* Structs for the tests of adapting and binding. */
#ifndef KERNELS_STRUCTS_H
#define KERNELS_STRUCTS_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/structs.h");

EBB_DEFINE_STRUCT(source, const int8_t sign, const EBB_ARRAY(float, 1) weights,
                  EBB_ARRAY(float, 2) table);
EBB_DEFINE_STRUCT(model, float scale, EBB_STRUCT(source) from, EBB_ARRAY(float, 1) total);

static inline float weigh(const EBB_STRUCT(source) from, int64_t i) {
    return (float)from.sign * ebb_at(from.weights, i) * ebb_at(from.table, i, 1);
}

EBB_KERNEL(accumulate, (i), EBB_STRUCT(model) m) {
    ebb_at(m.total, i) += m.scale * weigh(m.from, i);
}

EBB_KERNEL(read_model, (i), EBB_ARRAY(float, 1) out, const EBB_STRUCT(model) m) {
    ebb_at(out, i) = ebb_at(m.total, i) + m.scale * weigh(m.from, i);
}

EBB_DEFINE_STRUCT(four, EBB_ARRAY(int32_t, 6) a, EBB_ARRAY(int32_t, 6) b, EBB_ARRAY(int32_t, 6) c,
                  EBB_ARRAY(int32_t, 6) d);
EBB_DEFINE_STRUCT(twenty, EBB_STRUCT(four) a, EBB_STRUCT(four) b, EBB_STRUCT(four) c,
                  EBB_STRUCT(four) d, EBB_STRUCT(four) e);

EBB_KERNEL(forty_arrays, (i), EBB_STRUCT(twenty) first, EBB_STRUCT(twenty) second) {
    ebb_at(first.a.a, i, 0, 0, 0, 0, 0) += ebb_at(second.e.d, i, 0, 0, 0, 0, 0);
}

#endif
