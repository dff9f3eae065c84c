/* From this many elements on, a second thread pays (`make bench ONLY=threads`). */
#define EBB_PARALLEL_ITEMS (1 << 17)

#include "builtin/slabs.h"
#include "builtin/vectors.h"
#include "ops/operation.h"

#include "ops/kernels/convert.h"

static ebb_internal_kernel *own_kernel(ebb_dtype to, ebb_dtype from) {
    if (to == EBB_F32 && from == EBB_F16)
        return ebb_internal_kernel_convert_f16_to_f32();
    if (to == EBB_F16 && from == EBB_F32)
        return ebb_internal_kernel_convert_f32_to_f16();
    if (to == EBB_F64 && from == EBB_F32)
        return ebb_internal_kernel_convert_f32_to_f64();
    return to == EBB_F32 && from == EBB_F64 ? ebb_internal_kernel_convert_f64_to_f32() : NULL;
}

static ebb_status describe(ebb_dtype dtype, format *described) {
    unsigned kind = ebb_dtype_kind(dtype);
    if (kind == EBB_INTERNAL_OPAQUE || kind == EBB_INTERNAL_BIT)
        return ebb_fail(EBB_ERROR_UNSUPPORTED, "it takes numbers and bools, and not %s",
                        ebb_dtype_text(dtype).chars);
    int parts = kind == EBB_INTERNAL_COMPLEX ? 2 : 1;
    *described = (format){(int)ebb_dtype_size(dtype) / parts, parts,
                          kind == EBB_INTERNAL_FLOAT || parts == 2, kind == EBB_INTERNAL_SIGNED,
                          kind == EBB_INTERNAL_BOOL};
    return EBB_OK;
}

static ebb_status convert(ebb_operation *operation, const ebb_array *out, const ebb_array *a) {
    format to;
    format from;
    EBB_TRY(ebb_operation_check(operation));
    EBB_TRY(describe(out->dtype, &to));
    EBB_TRY(describe(a->dtype, &from));
    if (from.parts > to.parts)
        return ebb_fail(EBB_ERROR_UNSUPPORTED, "the imaginary parts would be lost. For the real "
                                               "ones, use ebb_reinterpret and ebb_every");
    EBB_TRY(ebb_check_elementwise(operation));
    if (ebb_array_is_empty(out))
        return EBB_OK;
    EBB_TRY(ebb_operation_start(operation));
    ebb_internal_kernel *own = own_kernel(out->dtype, a->dtype);
    const ebb_array *arrays[] = {out, a};
    if (own)
        return ebb_map_elements(own, operation->stream, arrays, 2, EBB_NO_OTHERS);
    ebb_slabs slabs;
    ebb_slabs_merge(&slabs, operation->stream, arrays, 2);
    ebb_slabs_cut_for_device(&slabs, 1);
    return ebb_slabs_run(&slabs, (ebb_job){.kernel = ebb_internal_kernel_convert_any()},
                         (const void *[]){&to, &from, NULL});
}

ebb_status ebb_convert(ebb_array out, ebb_array a) {
    ebb_operation operation = {"convert", 1, .operands = {{"out", &out}, {"a", &a}}};
    return ebb_operation_end(&operation, convert(&operation, &out, &a));
}
