#include "ops/primitives/indices.h"

#include "ops/faults.h"
#include "ops/primitives/planes.h"

ebb_status ebb_check_indices(const ebb_operation *operation, int indices) {
    const ebb_dtype dtype = operation->operands[indices].array->dtype;
    if (dtype != EBB_I32 && dtype != EBB_I64)
        return ebb_fail(EBB_ERROR_ARGUMENT, "indices must be i32 or i64. Use %s",
                        dtype == EBB_BOOL ? "ebb_compact for a mask" : "ebb_convert");
    if (operation->operands[indices].array->rank != 1)
        return ebb_fail(EBB_ERROR_ARGUMENT, "indices must have rank 1. Use ebb_reshape");
    return EBB_OK;
}

ebb_status ebb_check_has_lines(const ebb_operation *operation, int number) {
    const ebb_named_array *operand = &operation->operands[number];
    if (operand->array->dtype == EBB_BIT)
        return ebb_fail(EBB_ERROR_UNSUPPORTED, "%s cannot be packed bits. Use an array of bools",
                        operand->name);
    if (operand->array->rank == 0)
        return ebb_fail(EBB_ERROR_ARGUMENT, "%s has no axis to work along. Use ebb_reshape",
                        operand->name);
    return EBB_OK;
}

ebb_status ebb_check_picked(const ebb_operation *operation, int picked, int x, int64_t length) {
    const ebb_named_array *given = &operation->operands[picked];
    EBB_TRY(ebb_check_has_lines(operation, x));
    ebb_array wanted = *operation->operands[x].array;
    wanted.dims[0] = length;
    if (given->array->dtype == wanted.dtype && ebb_have_same_dims(given->array, &wanted))
        return EBB_OK;
    const bool is_input = picked >= operation->outputs;
    return ebb_fail(EBB_ERROR_ARGUMENT, "%s must be %s%s", given->name,
                    ebb_shape_text(wanted.dtype, wanted.rank, wanted.dims).chars,
                    !is_input                             ? ""
                    : given->array->dtype != wanted.dtype ? ". Use ebb_convert"
                                                          : ebb_dims_advice(&wanted, given->array));
}

ebb_status ebb_find_bad_index(const ebb_array *indices, int64_t limit, uint32_t fault_kind) {
    for (int64_t i = 0; i < indices->dims[0]; i++) {
        const uint64_t index =
            ebb_index_in(ebb_track_of_plane(indices), indices->dtype == EBB_I64, i);
        if (index >= (uint64_t)limit)
            return ebb_fail_for_fault(fault_kind, i, (int64_t)index, limit);
    }
    return EBB_OK;
}
