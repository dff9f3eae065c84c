/* The BLAS routines that change vectors. */
#include "kernel/direct.h"
#include "ops/dense.h"
#include "ops/vectors.h"
#include "ops/vendor.h"

#include "ops/kernels/vector.h"

typedef struct {
    const ebb_variant variants[3];
    int arrays; /* They are the first operands, and the coefficients follow. */
    int coefficients;
    bool is_axpy;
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
    ebb_slabs slabs;
    bool done = false;
    for (int i = 0; i < kind->coefficients; i++)
        ebb_factor_from(&factors[i], operation, given[i]);
    ebb_slabs_start(&slabs, arrays, kind->arrays, false);
    if (kind->is_axpy)
        EBB_TRY(ebb_vendor_axpy(operation->stream, &slabs, factors, &done));
    const void *others[] = {&factors[0].number, &factors[0].scalar, &factors[1].number,
                            &factors[1].scalar};
    return done ? EBB_OK
                : ebb_slabs_launch(&slabs, kernel, operation->stream, others,
                                   2 * kind->coefficients);
}

/* For axpy, and without x for scal. */
static inline bool run_dense(const routine *kind, const ebb_array *y, const ebb_array *x,
                             const ebb_coefficient *alpha) {
    ebb_dense_call call;
    int64_t length = ebb_dense_length(y, y);
    call.kernel = ebb_find_kernel(kind->variants, y->dtype);
    if (!length || !call.kernel || (x && !ebb_dense_beside(x, y, length)) ||
        (alpha->scalar ? !ebb_dense_scalar(alpha->scalar, y->dtype, y, length) : alpha->im != 0))
        return false;
    ebb_dense_bind(&call, 0, y->data, length);
    if (x)
        ebb_dense_bind(&call, 1, x->data, length);
    ebb_number_from(ebb_dense_parameter(&call, kind->arrays), y->dtype, alpha);
    ebb_dense_run(&call, y, length);
    return true;
}

/* The parentheses keep the macros of the same names away. */

ebb_status(ebb_axpy)(ebb_array y, ebb_coefficient alpha, ebb_array x) {
    static const routine axpy = {{EBB_REAL_VARIANTS(axpy)}, 2, 1, true};
    if (run_dense(&axpy, &y, &x, &alpha))
        return EBB_OK;
    ebb_operation operation = {"do axpy", 1,
                               .operands = {{"y", &y}, {"x", &x}, {"alpha", alpha.scalar}}};
    return ebb_operation_end(&operation,
                             run(&operation, &axpy, (const ebb_coefficient *[]){&alpha}));
}

ebb_status(ebb_scal)(ebb_array x, ebb_coefficient alpha) {
    static const routine scal = {{EBB_REAL_VARIANTS(scal)}, 1, 1, false};
    if (run_dense(&scal, &x, NULL, &alpha))
        return EBB_OK;
    ebb_operation operation = {"do scal", 1, .operands = {{"x", &x}, {"alpha", alpha.scalar}}};
    return ebb_operation_end(&operation,
                             run(&operation, &scal, (const ebb_coefficient *[]){&alpha}));
}

ebb_status(ebb_rot)(ebb_array x, ebb_array y, ebb_coefficient c, ebb_coefficient s) {
    static const routine rot = {{EBB_REAL_VARIANTS(rot)}, 2, 2, false};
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
