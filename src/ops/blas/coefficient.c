#include "ops/blas/coefficient.h"

ebb_status ebb_check_coefficient(const ebb_operation *operation, int number,
                                 const ebb_coefficient *given) {
    bool is_complex = ebb_dtype_kind(operation->operands[0].array->dtype) == EBB_INTERNAL_COMPLEX;
    if (!given->scalar && given->im != 0 && !is_complex)
        return ebb_fail(EBB_ERROR_ARGUMENT, "%s has an imaginary part",
                        operation->operands[number].name);
    return ebb_check_rank(operation, number, 0);
}

void ebb_factor_from(ebb_factor *factor, const ebb_operation *operation,
                     const ebb_coefficient *given) {
    const ebb_array *output = operation->operands[0].array;
    bool is_on_device = given->scalar && !ebb_stream_is_host(operation->stream);
    factor->scalar = is_on_device ? *given->scalar : *output;
    factor->scalar.rank = 1;
    factor->scalar.dims[0] = is_on_device;
    factor->scalar.strides[0] = 1;
    ebb_convert_number(&factor->number, output->dtype,
                       given->scalar ? &(ebb_coefficient){0} : given);
    if (given->scalar && !is_on_device)
        memcpy(&factor->number, given->scalar->data, ebb_element_size(output));
}

bool ebb_factor_is_zero(const ebb_factor *factor) {
    const ebb_dtype dtype = factor->scalar.dtype;
    const bool is_single = dtype == EBB_F32 || dtype == EBB_C64;
    float singles[2] = {0};
    double doubles[2] = {0};
    memcpy(is_single ? (void *)singles : doubles, &factor->number, ebb_internal_size(dtype));
    return !ebb_factor_is_on_device(factor) && singles[0] == 0 && singles[1] == 0 &&
           doubles[0] == 0 && doubles[1] == 0;
}
