#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/primitives/add_at_kernels.h");

#include "ops/primitives/index_kernels.h"
#include "ops/primitives/plane_kernels.h"

/* For integers of one or two 32-bit words, which are the last axis. Metal has no wider atomics, so
 * whoever makes the low word wrap around carries 1 to the high word. */
EBB_KERNEL(add_atomically, (outer, inner), EBB_ARRAY(uint32_t, 3) x,
           const EBB_ARRAY(uint32_t, 3) values, const EBB_STRUCT(index_list) indices,
           EBB_ARRAY(uint32_t, 1) faults) {
    const int64_t line = LINE_OF(values, outer, inner), i = POSITION_OF(values, outer, inner);
    const int64_t index = checked_index(indices, i, x.dims[1], faults, EBB_FAULT_IN_ADD_AT);
    if (index < 0)
        return;
    const uint32_t low = ebb_at(values, line, i, 0);
    const uint32_t carry = ebb_atomic_add(ebb_at(x, line, index, 0), low) + low < low;
    const uint32_t high = x.dims[2] > 1 ? ebb_at(values, line, i, 1) + carry : 0;
    if (high != 0)
        ebb_atomic_add(ebb_at(x, line, index, 1), high);
}

/* The positions are sorted by their indices, stably. The item at the first of a run of equal
 * indices adds all its values. */
#define INDEX_AT(place) index_at(indices, ebb_at(positions, 0, place))
#define ADD_IN_ORDER(T)                                                                           \
    EBB_KERNEL(add_in_order_##T, (outer, inner), EBB_ARRAY(T, 2) x, const EBB_ARRAY(T, 2) values, \
               const EBB_STRUCT(index_list) indices, const EBB_ARRAY(uint32_t, 2) positions,      \
               EBB_ARRAY(uint32_t, 1) faults) {                                                   \
        const int64_t line = LINE_OF(values, outer, inner);                                       \
        const int64_t first = POSITION_OF(values, outer, inner);                                  \
        const int64_t index = checked_index(indices, ebb_at(positions, 0, first), x.dims[1],      \
                                            faults, EBB_FAULT_IN_ADD_AT);                         \
        if (index < 0 || (first > 0 && INDEX_AT(first - 1) == index))                             \
            return;                                                                               \
        T sum = ebb_at(x, line, index);                                                           \
        for (int64_t place = first; place < values.dims[1] && INDEX_AT(place) == index; place++)  \
            sum = (T)(sum + ebb_at(values, line, ebb_at(positions, 0, place)));                   \
        ebb_at(x, line, index) = sum;                                                             \
    }

ADD_IN_ORDER(uint8_t)
ADD_IN_ORDER(uint16_t)
ADD_IN_ORDER(float)
#if EBB_HAS_F64
ADD_IN_ORDER(double)
#endif
