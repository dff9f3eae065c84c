/* The exported functions of the element-wise operations, and conversions. */
#include "loops/formulas/elementwise.h"
#include "loops/formulas/conversions.h"
#include "ops/operation.h"

#include <ebbpool/ops.h>

/* From this many elements on, a second thread pays for a conversion (`make bench ONLY=threads`). */
#define PARALLEL_CONVERSION (1 << 17)

static ebb_status check_and_map(ebb_operation *operation, const ebb_variant *variants) {
    const ebb_variant *picked;
    EBB_TRY(ebb_operation_check(operation));
    EBB_TRY(ebb_check_types_from(operation, 0));
    EBB_TRY(ebb_pick_variant(variants, operation->operands[0].array->dtype, &picked));
    EBB_TRY(ebb_check_elementwise(operation));
    return ebb_operation_map(operation, (ebb_work){.formula = picked->formula});
}

__attribute__((noinline)) static ebb_status map_any(const char *verb, const ebb_variant *variants,
                                                    const ebb_array *out, const ebb_array *a,
                                                    const ebb_array *b) {
    ebb_operation operation = {verb, 1, .operands = {{"out", out}, {"a", a}, {"b", b}}};
    return ebb_operation_end(&operation, check_and_map(&operation, variants));
}

EBB_INTERNAL_INLINE ebb_status map(const char *verb, const ebb_variant *variants,
                                   const ebb_array *out, const ebb_array *a, const ebb_array *b) {
    ebb_track tracks[3];
    if (ebb_map_at_once(variants, (const ebb_array *[]){out, a, b}, b ? 3 : 2, tracks,
                        ebb_short_run_length(out, true)))
        return EBB_OK;
    return map_any(verb, variants, out, a, b);
}

#define EXPORT(name, signature, verb, ...) EXPORT_##signature(name, verb)
#define EXPORT_EBB_UNARY(name, verb)                             \
    ebb_status ebb_##name(ebb_array out, ebb_array a) {          \
        return map(verb, ebb_##name##_variants, &out, &a, NULL); \
    }
#define EXPORT_EBB_BINARY(name, verb)                                \
    ebb_status ebb_##name(ebb_array out, ebb_array a, ebb_array b) { \
        return map(verb, ebb_##name##_variants, &out, &a, &b);       \
    }

EBB_EACH_ELEMENTWISE(EXPORT)

static ebb_status convert(ebb_operation *operation, ebb_dtype to, ebb_dtype from) {
    EBB_TRY(ebb_operation_check(operation));
    const ebb_variant *variants = ebb_conversions_from(from);
    if (!ebb_conversions_from(to) || !variants)
        return ebb_fail(EBB_ERROR_UNSUPPORTED, "it takes numbers and bools, and not %s",
                        ebb_dtype_text(ebb_conversions_from(to) ? from : to).chars);
    ebb_formula *formula = ebb_find_variant(variants, to)->formula;
    if (!formula)
        return ebb_fail(EBB_ERROR_UNSUPPORTED, "the imaginary parts would be lost. For the real "
                                               "ones, use ebb_reinterpret and ebb_every");
    EBB_TRY(ebb_check_elementwise(operation));
    return ebb_operation_map(operation,
                             (ebb_work){formula, .parallel_elements = PARALLEL_CONVERSION});
}

static bool convert_at_once(const ebb_array *out, const ebb_array *a) {
    const ebb_variant *variants = ebb_conversions_from(a->dtype);
    const ebb_formula *formula = variants ? ebb_find_variant(variants, out->dtype)->formula : NULL;
    ebb_track tracks[2];
    if (!formula || !ebb_map_small_views(formula, (const ebb_array *[]){out, a}, tracks))
        return false;
    ebb_count_launch_on(out);
    return true;
}

ebb_status ebb_convert(ebb_array out, ebb_array a) {
    if (convert_at_once(&out, &a))
        return EBB_OK;
    ebb_operation operation = {"convert", 1, .operands = {{"out", &out}, {"a", &a}}};
    return ebb_operation_end(&operation, convert(&operation, out.dtype, a.dtype));
}
