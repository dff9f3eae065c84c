/* Device scalars, element-wise arithmetic, reductions and bits.
 *
 * Operations take any views on one device. They are queued on the output's stream, in order with
 * the streams of the inputs, and wait only where they say so. Each compiles its kernel at its first
 * use on a device, and may grow the stream's workspace for a larger size; else it allocates
 * nothing. A call that is refused writes nothing, and its failure sticks to the stream. */
#ifndef EBBPOOL_OPS_H
#define EBBPOOL_OPS_H

#include <ebbpool/scope.h>

/** An array of rank 0 with that value. ebb_fill sets it again, and ebb_item reads it. */
EBB_INTERNAL_API ebb_array ebb_scalar(ebb_scope scope, ebb_dtype dtype, double value);

/** Prints the elements on one line, in nested brackets, with enough digits to read them back.
 *  Waits. */
EBB_INTERNAL_API ebb_status ebb_print(ebb_array array, FILE *file);

/* Element by element. An input has the output's type, and either its dims or rank 0. It may be the
 * output, but may not overlap it otherwise. ebb_broadcast gives an input the dims that it lacks. */

/** For integers, which wrap around, floats and complex numbers. */
EBB_INTERNAL_API ebb_status ebb_add(ebb_array out, ebb_array a, ebb_array b);
EBB_INTERNAL_API ebb_status ebb_subtract(ebb_array out, ebb_array a, ebb_array b);
EBB_INTERNAL_API ebb_status ebb_multiply(ebb_array out, ebb_array a, ebb_array b);
EBB_INTERNAL_API ebb_status ebb_negate(ebb_array out, ebb_array a);

/** For floats and complex numbers. */
EBB_INTERNAL_API ebb_status ebb_divide(ebb_array out, ebb_array a, ebb_array b);

/** For floats. */
EBB_INTERNAL_API ebb_status ebb_sqrt(ebb_array out, ebb_array a);

/** Between numbers and bools of any two types, except from complex to real. Floats round to
 *  nearest. Integers wrap around. A float becomes an integer by truncating and saturating, with 0
 *  for NaN. */
EBB_INTERNAL_API ebb_status ebb_convert(ebb_array out, ebb_array a);

/* Reductions over all elements give an array of rank 0, from a scope on the same device. Each has a
 * variant, ending in _into, that writes to one that exists. On one device, the same values in the
 * same shape and order of axes give the same bits, wherever they lie. Among bools, any byte but 0
 * is one true. */

/** Signed integers sum to I64, unsigned ones, bools and bits to U64, and F16 and BF16 to F32. */
EBB_INTERNAL_API ebb_array ebb_sum(ebb_scope scope, ebb_array x);
EBB_INTERNAL_API ebb_status ebb_sum_into(ebb_array result, ebb_array x);

/** For integers, bools and floats. NaN if any element is. An empty array is refused. */
EBB_INTERNAL_API ebb_array ebb_min(ebb_scope scope, ebb_array x);
EBB_INTERNAL_API ebb_array ebb_max(ebb_scope scope, ebb_array x);
EBB_INTERNAL_API ebb_status ebb_min_into(ebb_array result, ebb_array x);
EBB_INTERNAL_API ebb_status ebb_max_into(ebb_array result, ebb_array x);

/** The same along one axis, where -1 is the last. The result has the other axes of x. Bits are
 * refused. */
EBB_INTERNAL_API ebb_array ebb_sum_along(ebb_scope scope, ebb_array x, int axis);
EBB_INTERNAL_API ebb_array ebb_min_along(ebb_scope scope, ebb_array x, int axis);
EBB_INTERNAL_API ebb_array ebb_max_along(ebb_scope scope, ebb_array x, int axis);
EBB_INTERNAL_API ebb_status ebb_sum_along_into(ebb_array result, ebb_array x, int axis);
EBB_INTERNAL_API ebb_status ebb_min_along_into(ebb_array result, ebb_array x, int axis);
EBB_INTERNAL_API ebb_status ebb_max_along_into(ebb_array result, ebb_array x, int axis);

/* Arrays of EBB_BIT. An index counts in row-major order. */

/** ebb_trues(scope, dims...), and likewise ebb_falses. The unused bits of the last word are 0. */
#define ebb_trues(...) EBB_INTERNAL_BITS(EBB_INTERNAL_ONES, __VA_ARGS__)
#define ebb_falses(...) EBB_INTERNAL_BITS(EBB_INTERNAL_ZEROS, __VA_ARGS__)

/** Getting a bit waits. */
EBB_INTERNAL_API bool ebb_get_bit(ebb_array bits, int64_t index);
EBB_INTERNAL_API ebb_status ebb_set_bit(ebb_array bits, int64_t index, bool value);

/** The number of trues among bits or bools, as a U64 of rank 0. */
EBB_INTERNAL_API ebb_array ebb_count_trues(ebb_scope scope, ebb_array x);
EBB_INTERNAL_API ebb_status ebb_count_trues_into(ebb_array result, ebb_array x);

/* Internals: these record the call site. */

typedef enum ebb_internal_reduction {
    EBB_INTERNAL_SUM,
    EBB_INTERNAL_MIN,
    EBB_INTERNAL_MAX,
    EBB_INTERNAL_TRUES,
    EBB_INTERNAL_ASUM,
    EBB_INTERNAL_NRM2,
    EBB_INTERNAL_DOT
} ebb_internal_reduction;

EBB_INTERNAL_API ebb_array ebb_internal_scalar(ebb_scope scope, ebb_dtype dtype,
                                               ebb_internal_value value, const char *site);
EBB_INTERNAL_API ebb_array ebb_internal_reduce(ebb_scope scope, ebb_array x,
                                               ebb_internal_reduction kind, const char *site);
EBB_INTERNAL_API ebb_array ebb_internal_reduce_along(ebb_scope scope, ebb_array x, int axis,
                                                     ebb_internal_reduction kind, const char *site);

#define ebb_scalar(scope, dtype, ...) \
    ebb_internal_scalar(scope, dtype, EBB_INTERNAL_VALUE(__VA_ARGS__), EBB_INTERNAL_SITE)
#define ebb_sum(...) ebb_internal_reduce(__VA_ARGS__, EBB_INTERNAL_SUM, EBB_INTERNAL_SITE)
#define ebb_min(...) ebb_internal_reduce(__VA_ARGS__, EBB_INTERNAL_MIN, EBB_INTERNAL_SITE)
#define ebb_max(...) ebb_internal_reduce(__VA_ARGS__, EBB_INTERNAL_MAX, EBB_INTERNAL_SITE)
#define ebb_sum_along(...) \
    ebb_internal_reduce_along(__VA_ARGS__, EBB_INTERNAL_SUM, EBB_INTERNAL_SITE)
#define ebb_min_along(...) \
    ebb_internal_reduce_along(__VA_ARGS__, EBB_INTERNAL_MIN, EBB_INTERNAL_SITE)
#define ebb_max_along(...) \
    ebb_internal_reduce_along(__VA_ARGS__, EBB_INTERNAL_MAX, EBB_INTERNAL_SITE)
#define ebb_count_trues(...) ebb_internal_reduce(__VA_ARGS__, EBB_INTERNAL_TRUES, EBB_INTERNAL_SITE)
#define EBB_INTERNAL_BITS(intent, scope, ...) \
    EBB_INTERNAL_ACQUIRE(scope, intent, EBB_BIT, __VA_ARGS__)

#endif
