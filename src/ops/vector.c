/* The BLAS routines that change vectors. */
#include "builtin/dense.h"
#include "builtin/direct.h"
#include "builtin/slabs.h"
#include "builtin/vectors.h"
#include "ops/coefficient.h"

#include "ops/kernels/vector.h"

typedef struct {
    const ebb_variant variants[3];
    int arrays; /* They are the first operands, and the coefficients follow. */
    int coefficients;
} routine;

static ebb_status check(ebb_operation *operation, const routine *kind,
                        const ebb_coefficient *const given[], ebb_internal_kernel **kernel) {
    EBB_TRY(ebb_operation_check(operation));
    EBB_TRY(ebb_check_types_from(operation, 0));
    EBB_TRY(ebb_pick_kernel(kind->variants, operation->operands[0].array->dtype, kernel));
    if (kind->arrays == 2)
        EBB_TRY(ebb_check_dims(operation, 0, 1));
    for (int i = 0; i < kind->coefficients; i++)
        EBB_TRY(ebb_check_coefficient(operation, kind->arrays + i, given[i]));
    return ebb_check_apart(operation, true);
}

static ebb_status run(ebb_operation *operation, const routine *kind,
                      const ebb_coefficient *const given[]) {
    const ebb_array *arrays[] = {operation->operands[0].array, operation->operands[1].array};
    ebb_internal_kernel *kernel;
    EBB_TRY(check(operation, kind, given, &kernel));
    if (ebb_array_is_empty(arrays[0]))
        return EBB_OK;
    EBB_TRY(ebb_operation_start(operation));
    ebb_factor factors[2];
    const void *others[5] = {NULL};
    for (size_t i = 0; i < (size_t)kind->coefficients; i++) {
        ebb_factor_from(&factors[i], operation, given[i]);
        others[2 * i] = &factors[i].number;
        others[2 * i + 1] = &factors[i].scalar;
    }
    if (operation->outputs == 1)
        return ebb_map_elements(kernel, operation->stream, arrays, kind->arrays, others);
    ebb_slabs slabs;
    ebb_slabs_merge(&slabs, operation->stream, arrays, kind->arrays);
    ebb_slabs_cut_for_device(&slabs, 0);
    return ebb_slabs_run(&slabs, (ebb_job){.kernel = kernel}, others);
}

/* For axpy, and without x for scal. */
EBB_INTERNAL_INLINE bool run_dense(const routine *kind, const ebb_array *y, const ebb_array *x,
                                   const ebb_coefficient *alpha) {
    const ebb_internal_kernel *kernel = ebb_find_kernel(kind->variants, y->dtype);
    const int64_t length = ebb_dense_output_length(y);
    if (!kernel || !length || (x && !ebb_dense_beside(x, y, length)) ||
        (alpha->scalar ? !ebb_dense_scalar(alpha->scalar, false, y->dtype, y, length)
                       : alpha->im != 0))
        return false;
    ebb_dense_form form;
    ebb_dense_bind(&form, 0, y->data);
    if (x)
        ebb_dense_bind(&form, 1, x->data);
    ebb_number_from(ebb_dense_parameter(&form, kernel, kind->arrays + 1), y->dtype, alpha);
    ebb_count_launch_on(y);
    ebb_dense_run(kernel, &form, length);
    return true;
}

/* The parentheses keep the macros of the same names away. */

ebb_status(ebb_axpy)(ebb_array y, ebb_coefficient alpha, ebb_array x) {
    static const routine axpy = {{EBB_REAL_VARIANTS(axpy)}, 2, 1};
    if (run_dense(&axpy, &y, &x, &alpha))
        return EBB_OK;
    ebb_operation operation = {"do axpy", 1,
                               .operands = {{"y", &y}, {"x", &x}, {"alpha", alpha.scalar}}};
    return ebb_operation_end(&operation,
                             run(&operation, &axpy, (const ebb_coefficient *[]){&alpha}));
}

ebb_status(ebb_scal)(ebb_array x, ebb_coefficient alpha) {
    static const routine scal = {{EBB_REAL_VARIANTS(scal)}, 1, 1};
    if (run_dense(&scal, &x, NULL, &alpha))
        return EBB_OK;
    ebb_operation operation = {"do scal", 1, .operands = {{"x", &x}, {"alpha", alpha.scalar}}};
    return ebb_operation_end(&operation,
                             run(&operation, &scal, (const ebb_coefficient *[]){&alpha}));
}

ebb_status(ebb_rot)(ebb_array x, ebb_array y, ebb_coefficient c, ebb_coefficient s) {
    static const routine rot = {{EBB_REAL_VARIANTS(rot)}, 2, 2};
    ebb_operation operation = {
        "do rot", 2, .operands = {{"x", &x}, {"y", &y}, {"c", c.scalar}, {"s", s.scalar}}};
    return ebb_operation_end(&operation,
                             run(&operation, &rot, (const ebb_coefficient *[]){&c, &s}));
}

static ebb_status find_rotation(ebb_operation *operation) {
    static const ebb_variant variants[] = {EBB_REAL_VARIANTS(rotg), {0}};
    const void *scalars[4];
    ebb_internal_kernel *kernel;
    EBB_TRY(ebb_operation_check(operation));
    EBB_TRY(ebb_check_types_from(operation, 0));
    EBB_TRY(ebb_pick_kernel(variants, operation->operands[0].array->dtype, &kernel));
    for (int i = 0; i < 4; i++) {
        EBB_TRY(ebb_check_rank(operation, i, 0));
        scalars[i] = operation->operands[i].array;
    }
    EBB_TRY(ebb_check_apart(operation, false));
    EBB_TRY(ebb_operation_start(operation));
    return ebb_launch_directly(kernel, operation->stream, ebb_internal_box_1(1), scalars);
}

ebb_status ebb_rotg(ebb_array a, ebb_array b, ebb_array c, ebb_array s) {
    ebb_operation operation = {"do rotg", 4,
                               .operands = {{"a", &a}, {"b", &b}, {"c", &c}, {"s", &s}}};
    return ebb_operation_end(&operation, find_rotation(&operation));
}
