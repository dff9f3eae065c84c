/* What every operation does around its work: checking its operands, ordering their streams, and
 * saying what they were if it fails. */
#ifndef EBB_OPS_OPERATION_H
#define EBB_OPS_OPERATION_H

#include "array/array.h"
#include "base/error.h"

#include <ebbpool/internal/launch.h>

#define EBB_MAX_OPERANDS 5

typedef struct {
    const char *name;
    const ebb_array *array; /* NULL if there is none, as for a coefficient that is a number. */
} ebb_operand;

typedef struct {
    const char *verb;
    int outputs; /* They come first. */
    ebb_operand operands[EBB_MAX_OPERANDS];
    ebb_stream *stream; /* The first output's, as a rule: see peers.h. */
    bool has_other_streams;
    bool has_started;
} ebb_operation;

/* The first step: all operands live, and one device can use them all. */
ebb_status ebb_operation_check(ebb_operation *operation);

/* These take operands by number, and pass those that are absent. */

ebb_status ebb_check_types_from(const ebb_operation *operation, int first);
ebb_status ebb_check_rank(const ebb_operation *operation, int number, int rank);
ebb_status ebb_check_dims(const ebb_operation *operation, int first, int second);

/* Whether two arrays that live have each element at the same place. */
bool ebb_are_same_elements(const ebb_array *a, const ebb_array *b);

/* No output shares a byte with another operand. Where the work is element by element, an input may
 * still be the very elements of an output. */
ebb_status ebb_check_apart(const ebb_operation *operation, bool is_elementwise);

/* Each input has the output's dims or rank 0, and is apart from it or is it. */
ebb_status ebb_check_elementwise(const ebb_operation *operation);

/* Orders the stream after the other operands' streams. Work may follow. */
ebb_status ebb_operation_start(ebb_operation *operation);

/* The last step, however far the others came. Returns the status. A failure gets the operands
 * before it, and sticks. */
ebb_status ebb_operation_end(ebb_operation *operation, ebb_status status);

/* A kernel for a type. Lists of these end in a type of 0. */
typedef struct {
    ebb_dtype dtype;
    ebb_internal_kernel *(*kernel)(void);
} ebb_variant;

#define EBB_VARIANT(dtype, name, T) \
    { dtype, ebb_internal_kernel_##name##_##T }
#define EBB_REAL_VARIANTS(name) \
    EBB_VARIANT(EBB_F64, name, double), EBB_VARIANT(EBB_F32, name, float)
#define EBB_COMPLEX_VARIANTS(name) \
    EBB_VARIANT(EBB_C128, name, ebb_c128), EBB_VARIANT(EBB_C64, name, ebb_c64)
#define EBB_UNSIGNED_VARIANTS(name)                                             \
    EBB_VARIANT(EBB_U64, name, uint64_t), EBB_VARIANT(EBB_U32, name, uint32_t), \
        EBB_VARIANT(EBB_U16, name, uint16_t), EBB_VARIANT(EBB_U8, name, uint8_t)

/* For kernels that treat signed integers as they do unsigned ones. */
#define EBB_INTEGER_VARIANTS(name)                                                \
    EBB_VARIANT(EBB_I64, name, uint64_t), EBB_VARIANT(EBB_I32, name, uint32_t),   \
        EBB_VARIANT(EBB_I16, name, uint16_t), EBB_VARIANT(EBB_I8, name, uint8_t), \
        EBB_UNSIGNED_VARIANTS(name)

/* NULL if there is none. */
static inline ebb_internal_kernel *ebb_find_kernel(const ebb_variant *variants, ebb_dtype dtype) {
    while (variants->dtype && variants->dtype != dtype)
        variants++;
    return variants->dtype ? variants->kernel() : NULL;
}

/* Fails with the types that there are kernels for. */
ebb_status ebb_pick_kernel(const ebb_variant *variants, ebb_dtype dtype,
                           ebb_internal_kernel **kernel);

/* For calls that return an array: that array, or after a failure, the error handler and the null
 * array. */
ebb_array ebb_result_or_raise(ebb_status status, const ebb_array *result, const char *site);

/* A vector in the stream's workspace, or in other memory that outlasts the operation. */
ebb_array ebb_scratch_vector(ebb_block *block, size_t offset, ebb_dtype dtype, int64_t length);

#endif
