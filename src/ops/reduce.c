#include "array/fill.h"
#include "device/workspace.h"
#include "kernel/direct.h"
#include "ops/dense.h"
#include "ops/slabs.h"
#include "ops/vectors.h"
#include "ops/vendor.h"

#include "ops/kernels/reduce.h"

#define SIGNED_VARIANTS(name)                                                 \
    EBB_VARIANT(EBB_I32, name, int32_t), EBB_VARIANT(EBB_I16, name, int16_t), \
        EBB_VARIANT(EBB_I8, name, int8_t)
#define COMMON_VARIANTS(name)                                                            \
    EBB_REAL_VARIANTS(name), EBB_VARIANT(EBB_F16, name, ebb_f16), SIGNED_VARIANTS(name), \
        EBB_UNSIGNED_VARIANTS(name), EBB_VARIANT(EBB_BOOL, name, uint8_t)

static const ebb_variant sums[] = {COMMON_VARIANTS(sum),
                                   EBB_VARIANT(EBB_I64, sum, uint64_t),
                                   EBB_COMPLEX_VARIANTS(sum),
                                   EBB_VARIANT(EBB_BIT, sum, bits),
                                   {0}};
static const ebb_variant minima[] = {
    COMMON_VARIANTS(least), EBB_VARIANT(EBB_I64, least, int64_t), {0}};
static const ebb_variant maxima[] = {
    COMMON_VARIANTS(most), EBB_VARIANT(EBB_I64, most, int64_t), {0}};
static const ebb_variant counts[] = {
    EBB_VARIANT(EBB_BIT, sum, bits), EBB_VARIANT(EBB_BOOL, sum, uint8_t), {0}};
static const ebb_variant magnitudes[] = {EBB_REAL_VARIANTS(asum), {0}};
static const ebb_variant norms[] = {EBB_REAL_VARIANTS(nrm2), {0}};
static const ebb_variant products[] = {EBB_REAL_VARIANTS(inner), {0}};

typedef struct {
    const char *verb;
    const ebb_variant *first; /* For the elements. */
    const ebb_variant *later; /* For partial results. */
} reduction;

static const reduction reductions[] = {
    [EBB_INTERNAL_SUM] = {"sum", sums, sums},
    [EBB_INTERNAL_MIN] = {"find the minimum", minima, minima},
    [EBB_INTERNAL_MAX] = {"find the maximum", maxima, maxima},
    [EBB_INTERNAL_TRUES] = {"count", counts, sums},
    [EBB_INTERNAL_ASUM] = {"do asum", magnitudes, sums},
    [EBB_INTERNAL_NRM2] = {"do nrm2", norms, norms},
    [EBB_INTERNAL_DOT] = {"do dot", products, sums},
};

static ebb_dtype result_type(const reduction *kind, ebb_dtype dtype) {
    if (kind->later != sums)
        return dtype;
    switch (ebb_dtype_kind(dtype)) {
    case EBB_INTERNAL_SIGNED:
        return EBB_I64;
    case EBB_INTERNAL_UNSIGNED:
    case EBB_INTERNAL_BOOL:
    case EBB_INTERNAL_BIT:
        return EBB_U64;
    default:
        return dtype == EBB_F16 ? EBB_F32 : dtype;
    }
}

typedef struct {
    ebb_stream *stream;
    ebb_internal_kernel *kernel;
    ebb_slabs slabs;
    uint64_t unused_bits;
    int64_t items;    /* For each row. */
    int64_t partials; /* From all slabs. */
} pass;

static int64_t items_for(const ebb_stream *stream, ebb_dtype result, int64_t elements) {
    int lanes = stream->device->facts.is_gpu
                    ? 1
                    : CPU_ROW_BYTES >> __builtin_ctzll(ebb_internal_size(result));
    return ((elements - 1) >> __builtin_ctz(DEPTH * (unsigned)lanes)) + 1;
}

/* Short rows would give nearly as many partial results as there are elements. */
static void prefer_long_rows(ebb_slabs *slabs) {
    const int64_t *dims = slabs->views[0].dims;
    if (dims[2] >= DEPTH / 4 || dims[1] <= dims[2])
        return;
    for (int i = 0; i < slabs->count; i++)
        slabs->views[i] = ebb_swap_axes(slabs->views[i], 1, 2);
}

static void plan(pass *next, ebb_dtype result, const ebb_array *x, const ebb_array *y) {
    ebb_slabs_start(&next->slabs, (const ebb_array *[]){x, y}, y ? 2 : 1, false);
    prefer_long_rows(&next->slabs);
    const int64_t *dims = next->slabs.views[0].dims;
    next->items = items_for(next->stream, result, dims[2]);
    next->partials = dims[0] * dims[1] * next->items;
    for (int axis = 0; axis < next->slabs.outer.rank; axis++)
        next->partials *= (int64_t)next->slabs.outer.axes[axis].count;
}

static ebb_status run_pass(pass *next, ebb_array out) {
    const ebb_array *x = &next->slabs.views[0];
    const void *third = next->slabs.count == 2 ? (const void *)(x + 1) : &next->unused_bits;
    ebb_internal_box range = ebb_internal_box_3(x->dims[0], x->dims[1], next->items);
    int64_t span = 1;
    out.rank = 3;
    for (int axis = 2; axis >= 0; span *= out.dims[axis--]) {
        out.dims[axis] = range.end[axis];
        out.strides[axis] = span;
    }
    for (;;) {
        EBB_TRY(ebb_launch_directly(next->kernel, next->stream, range,
                                    (const void *[]){&out, x, third}));
        if (!ebb_slabs_next(&next->slabs))
            return EBB_OK;
        ebb_array_advance(&out, (size_t)span * ebb_internal_size(out.dtype));
    }
}

/* Each pass writes its partial results behind those that it reads. */
static ebb_status run_passes(pass *next, const reduction *kind, const ebb_array *result,
                             ebb_block *scratch) {
    for (size_t offset = 0; next->partials > 1;) {
        ebb_array partials = ebb_scratch_vector(scratch, offset, result->dtype, next->partials);
        EBB_TRY(run_pass(next, partials));
        EBB_TRY(ebb_pick_kernel(kind->later, result->dtype, &next->kernel));
        offset += (size_t)next->partials * ebb_internal_size(result->dtype);
        plan(next, result->dtype, &partials, NULL);
    }
    return run_pass(next, *result);
}

static ebb_status fold(pass *next, const reduction *kind, const ebb_array *result) {
    if (next->partials == 1)
        return run_pass(next, *result);
    size_t partials = 0;
    for (int64_t count = next->partials; count > 1;
         count = items_for(next->stream, result->dtype, count))
        partials += (size_t)count;
    ebb_workspace *workspace;
    EBB_TRY(
        ebb_workspace_take(next->stream, partials * ebb_internal_size(result->dtype), &workspace));
    ebb_status status = run_passes(next, kind, result, &workspace->block);
    ebb_workspace_put_back(workspace);
    return status;
}

static ebb_status check_inputs(ebb_operation *operation, const reduction *kind,
                               ebb_internal_kernel **kernel) {
    const ebb_array *x = operation->operands[1].array;
    EBB_TRY(ebb_operation_check(operation));
    EBB_TRY(ebb_check_types_from(operation, 1));
    EBB_TRY(ebb_check_dims(operation, 1, 2));
    EBB_TRY(ebb_pick_kernel(kind->first, x->dtype, kernel));
    if ((kind->first == minima || kind->first == maxima) && ebb_array_is_empty(x))
        return ebb_fail(EBB_ERROR_ARGUMENT, "x is empty");
    return EBB_OK;
}

static ebb_status reduce(ebb_operation *operation, const reduction *kind) {
    const ebb_array *result = operation->operands[0].array;
    const ebb_array *x = operation->operands[1].array;
    const ebb_array *y = operation->operands[2].array;
    pass first;
    EBB_TRY(check_inputs(operation, kind, &first.kernel));
    EBB_TRY(ebb_check_rank(operation, 0, 0));
    if (result->dtype != result_type(kind, x->dtype))
        return ebb_fail(EBB_ERROR_ARGUMENT, "the result must be %s",
                        ebb_dtype_name(result_type(kind, x->dtype)));
    EBB_TRY(ebb_check_apart(operation, false));
    EBB_TRY(ebb_operation_start(operation));
    if (ebb_array_is_empty(x))
        return ebb_array_fill_number(result, 0);

    ebb_array words;
    first.stream = operation->stream;
    first.unused_bits = 0;
    if (x->dtype == EBB_BIT) {
        first.unused_bits = ebb_unused_bits(x);
        words = ebb_array_storage(x);
        x = &words;
    }
    plan(&first, result->dtype, x, y);
    bool done = false;
    if (y)
        EBB_TRY(ebb_vendor_dot(first.stream, result, &first.slabs, &done));
    return done ? EBB_OK : fold(&first, kind, result);
}

/* The passes are those of the general way, so the bits are too. */
static inline bool reduce_dense(const reduction *kind, const ebb_array *result, const ebb_array *x,
                                const ebb_array *y) {
    ebb_dense_call call;
    int64_t length = x->dtype == EBB_BIT ? 0 : ebb_dense_length(x, x);
    ebb_dtype dtype = result_type(kind, x->dtype);
    call.kernel = ebb_find_kernel(kind->first, x->dtype);
    if (!length || !call.kernel || !ebb_dense_scalar(result, dtype, x, length) ||
        (y && !(ebb_dense_length(y, x) && ebb_dense_apart(result, 1, y, length))))
        return false;
    ebb_element partials[(EBB_DENSE_MOST + 1) * sizeof(ebb_element) / DEPTH / CPU_ROW_BYTES];
    int64_t items = items_for(ebb_array_stream_of(x), dtype, length);
    ebb_dense_bind(&call, 0, items > 1 ? partials : result->data, items);
    ebb_dense_bind(&call, 1, x->data, length);
    if (y)
        ebb_dense_bind(&call, 2, y->data, length);
    ebb_dense_run(&call, result, items);
    if (items > 1) {
        call.kernel = ebb_find_kernel(kind->later, dtype);
        ebb_dense_bind(&call, 0, result->data, 1);
        ebb_dense_bind(&call, 1, partials, items);
        ebb_dense_run(&call, result, 1);
    }
    return true;
}

static ebb_status reduce_into(ebb_internal_reduction kind, const ebb_array *result,
                              const ebb_array *x, const ebb_array *y) {
    if (reduce_dense(&reductions[kind], result, x, y))
        return EBB_OK;
    ebb_operation operation = {reductions[kind].verb, 1,
                               .operands = {{"the result", result}, {"x", x}, {"y", y}}};
    return ebb_operation_end(&operation, reduce(&operation, &reductions[kind]));
}

/* An input that is refused gives no type for the result, so that is found out first. */
static ebb_array reduce_in(ebb_scope scope, ebb_internal_reduction kind, const ebb_array *x,
                           const ebb_array *y, const char *site) {
    const reduction *asked = &reductions[kind];
    if (!ebb_dense_length(x, x) || (y && !ebb_dense_length(y, x)) ||
        !ebb_find_kernel(asked->first, x->dtype)) {
        ebb_operation inputs = {asked->verb, 1, .operands = {{"", NULL}, {"x", x}, {"y", y}}};
        ebb_internal_kernel *kernel;
        if (ebb_operation_end(&inputs, check_inputs(&inputs, asked, &kernel)) != EBB_OK)
            return ebb_result_or_raise(ebb_last_status(), NULL, site);
    }
    ebb_array result =
        ebb_internal_acquire(scope, result_type(asked, x->dtype), 0, NULL, EBB_INTERNAL_MUST, site);
    return result.dtype ? ebb_result_or_raise(reduce_into(kind, &result, x, y), &result, site)
                        : result;
}

ebb_array ebb_internal_reduce(ebb_scope scope, ebb_array x, ebb_internal_reduction kind,
                              const char *site) {
    return reduce_in(scope, kind, &x, NULL, site);
}

ebb_array ebb_internal_dot(ebb_scope scope, ebb_array x, ebb_array y, const char *site) {
    return reduce_in(scope, EBB_INTERNAL_DOT, &x, &y, site);
}

/* The parentheses keep the macros of the same names away. */

#define EXPORT(name, kind)                                  \
    ebb_array(name)(ebb_scope scope, ebb_array x) {         \
        return reduce_in(scope, kind, &x, NULL, NULL);      \
    }                                                       \
    ebb_status name##_into(ebb_array result, ebb_array x) { \
        return reduce_into(kind, &result, &x, NULL);        \
    }

EXPORT(ebb_sum, EBB_INTERNAL_SUM)
EXPORT(ebb_min, EBB_INTERNAL_MIN)
EXPORT(ebb_max, EBB_INTERNAL_MAX)
EXPORT(ebb_asum, EBB_INTERNAL_ASUM)
EXPORT(ebb_nrm2, EBB_INTERNAL_NRM2)
EXPORT(ebb_count_trues, EBB_INTERNAL_TRUES)

ebb_array(ebb_dot)(ebb_scope scope, ebb_array x, ebb_array y) {
    return reduce_in(scope, EBB_INTERNAL_DOT, &x, &y, NULL);
}

ebb_status ebb_dot_into(ebb_array result, ebb_array x, ebb_array y) {
    return reduce_into(EBB_INTERNAL_DOT, &result, &x, &y);
}
