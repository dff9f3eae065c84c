#include "builtin/dense.h"
#include "builtin/slabs.h"
#include "builtin/vectors.h"
#include "ops/operation.h"

#include "ops/kernels/elementwise.h"

static ebb_status run(ebb_operation *operation, const ebb_variant *variants) {
    const ebb_array *arrays[] = {operation->operands[0].array, operation->operands[1].array,
                                 operation->operands[2].array};
    ebb_internal_kernel *kernel;
    EBB_TRY(ebb_operation_check(operation));
    EBB_TRY(ebb_check_types_from(operation, 0));
    EBB_TRY(ebb_pick_kernel(variants, arrays[0]->dtype, &kernel));
    EBB_TRY(ebb_check_elementwise(operation));
    if (ebb_array_is_empty(arrays[0]))
        return EBB_OK;
    EBB_TRY(ebb_operation_start(operation));
    return ebb_map_elements(kernel, operation->stream, arrays, arrays[2] ? 3 : 2, EBB_NO_OTHERS);
}

__attribute__((noinline)) static ebb_status map_any(const char *verb, const ebb_variant *variants,
                                                    const ebb_array *out, const ebb_array *a,
                                                    const ebb_array *b) {
    ebb_operation operation = {verb, 1, .operands = {{"out", out}, {"a", a}, {"b", b}}};
    return ebb_operation_end(&operation, run(&operation, variants));
}

static ebb_status map(const char *verb, const ebb_variant *variants, const ebb_array *out,
                      const ebb_array *a, const ebb_array *b) {
    const ebb_internal_kernel *kernel = ebb_find_kernel(variants, out->dtype);
    const int64_t length = ebb_dense_output_length(out);
    if (!kernel || !length || !ebb_dense_beside(a, out, length) ||
        (b && !ebb_dense_beside(b, out, length)))
        return map_any(verb, variants, out, a, b);
    ebb_dense_form form;
    ebb_dense_bind(&form, 0, out->data);
    ebb_dense_bind(&form, 1, a->data);
    ebb_dense_bind(&form, 2, b ? b->data : NULL);
    ebb_count_launch_on(out);
    ebb_dense_run(kernel, &form, length);
    return EBB_OK;
}

#define FLOATS(name) EBB_REAL_VARIANTS(name), EBB_VARIANT(EBB_F16, name, ebb_f16)
#define NUMBERS(name) FLOATS(name), EBB_COMPLEX_VARIANTS(name), EBB_INTEGER_VARIANTS(name)

ebb_status ebb_add(ebb_array out, ebb_array a, ebb_array b) {
    static const ebb_variant variants[] = {NUMBERS(add), {0}};
    return map("add", variants, &out, &a, &b);
}

ebb_status ebb_subtract(ebb_array out, ebb_array a, ebb_array b) {
    static const ebb_variant variants[] = {NUMBERS(subtract), {0}};
    return map("subtract", variants, &out, &a, &b);
}

ebb_status ebb_multiply(ebb_array out, ebb_array a, ebb_array b) {
    static const ebb_variant variants[] = {NUMBERS(multiply), {0}};
    return map("multiply", variants, &out, &a, &b);
}

ebb_status ebb_divide(ebb_array out, ebb_array a, ebb_array b) {
    static const ebb_variant variants[] = {FLOATS(divide), EBB_COMPLEX_VARIANTS(divide), {0}};
    return map("divide", variants, &out, &a, &b);
}

ebb_status ebb_negate(ebb_array out, ebb_array a) {
    static const ebb_variant variants[] = {NUMBERS(negate), {0}};
    return map("negate", variants, &out, &a, NULL);
}

ebb_status ebb_sqrt(ebb_array out, ebb_array a) {
    static const ebb_variant variants[] = {FLOATS(square_root), {0}};
    return map("take the square root", variants, &out, &a, NULL);
}
