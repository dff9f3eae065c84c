/* Gathering, scattering, scans and sorts. They follow the rules in <ebbpool/ops.h>.
 *
 * Indices are a vector of I32 or I64, from 0. An index that is out of range is skipped, and the
 * rest of the work is done. On the CPU the call then fails. On a device the next wait for the
 * output's stream does. The message names the index and its position. */
#ifndef EBBPOOL_PRIMITIVES_H
#define EBBPOOL_PRIMITIVES_H

#include <ebbpool/ops.h>

/** out[i] = x[indices[i]], along the first axis. For any type but bits. */
EBB_INTERNAL_API ebb_status ebb_take(ebb_array out, ebb_array x, ebb_array indices);

/** x[indices[i]] += values[i], along the first axis. An index may repeat: its values are added in
 *  the order of their positions, as by a plain loop. For integers, which wrap around, F32, F64 and
 *  complex numbers. */
EBB_INTERNAL_API ebb_status ebb_add_at(ebb_array x, ebb_array indices, ebb_array values);

/** Copies each x[i] whose mask[i] is true to the start of `out`, in order, and leaves the rest of
 *  `out` as it was. The mask is a vector of bools along x's first axis. `count` is an I64 of rank
 *  0, which gets the number of trues. If `out` is too short, it gets those that fit, and that fails
 *  as a bad index does. For any type but bits. */
EBB_INTERNAL_API ebb_status ebb_compact(ebb_array out, ebb_array count, ebb_array x,
                                        ebb_array mask);

/** out[i] = x[0] + ... + x[i], along the last axis. `out` has x's type and dims, and may be x. For
 *  integers, which wrap around, F32, F64 and complex numbers. */
EBB_INTERNAL_API ebb_status ebb_scan(ebb_array out, ebb_array x);

/** out[i] = x[0] + ... + x[i - 1], and out[0] = 0, likewise. */
EBB_INTERNAL_API ebb_status ebb_scan_exclusive(ebb_array out, ebb_array x);

/** Sorts in place, ascending, along the last axis. NaNs come last, and the two zeros are equal.
 *  Equal keys keep their order. For integers and floats. */
EBB_INTERNAL_API ebb_status ebb_sort(ebb_array keys);

/** The same, and each value moves with its key. The values have the keys' dims, and any type but
 *  bits. */
EBB_INTERNAL_API ebb_status ebb_sort_by_key(ebb_array keys, ebb_array values);

#endif
