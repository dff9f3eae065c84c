/* gemv and gemm. */
#include "kernel/direct.h"
#include "ops/vectors.h"
#include "ops/vendor.h"

#include "ops/kernels/matrix.h"

static const ebb_variant gemv_variants[] = {EBB_REAL_VARIANTS(gemv), {0}};
static const ebb_variant gemm_variants[] = {
    EBB_REAL_VARIANTS(gemm), EBB_COMPLEX_VARIANTS(gemm), {0}};

/* The operands are c, a, b, alpha and beta. In gemv, c and b have rank 1. */
static ebb_status check_shapes(const ebb_operation *operation, int rank) {
    const ebb_operand *c = &operation->operands[0];
    const ebb_operand *a = c + 1;
    const ebb_operand *b = c + 2;
    for (int i = 0; i < 3; i++)
        EBB_TRY(ebb_check_rank(operation, i, i == 1 ? 2 : rank));
    if (a->array->dims[1] != b->array->dims[0])
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "a has %" PRId64 " columns, and %s has %" PRId64 " rows", a->array->dims[1],
                        b->name, b->array->dims[0]);
    int64_t dims[] = {a->array->dims[0], b->array->dims[1]};
    if (c->array->dims[0] != dims[0] || (rank == 2 && c->array->dims[1] != dims[1]))
        return ebb_fail(EBB_ERROR_ARGUMENT, "%s must be %s", c->name,
                        ebb_shape_text(c->array->dtype, rank, dims).chars);
    return EBB_OK;
}

static ebb_status launch_gemv(ebb_internal_kernel *kernel, ebb_stream *stream,
                              const ebb_product *p) {
    const ebb_factor *f = p->factors;
    return ebb_launch_directly(
        kernel, stream, ebb_internal_box_1(p->c->dims[0]),
        (const void *[]){p->c, p->a, p->b, &f[0].number, &f[0].scalar, &f[1].number, &f[1].scalar});
}

static ebb_array with_last_axis(ebb_array matrix) {
    matrix.rank = 3;
    matrix.dims[2] = matrix.strides[2] = 1;
    return matrix;
}

/* The kernel runs along the rows of b. If only a's columns lie along memory, it does the transposed
 * product instead. */
static ebb_status launch_gemm(ebb_internal_kernel *kernel, ebb_stream *stream,
                              const ebb_product *p) {
    const ebb_factor *f = p->factors;
    bool flips = p->b->strides[1] != 1 && p->a->strides[0] == 1;
    ebb_array c = with_last_axis(flips ? ebb_transpose(*p->c) : *p->c);
    ebb_array a = with_last_axis(flips ? ebb_transpose(*p->b) : *p->a);
    ebb_array b = flips ? ebb_transpose(*p->a) : *p->b;
    int64_t columns = stream->device->facts.is_gpu
                          ? GPU_TILE_COLUMNS
                          : CPU_TILE_BYTES / (int64_t)ebb_dtype_size(c.dtype);
    return ebb_launch_directly(
        kernel, stream,
        ebb_internal_box_2((c.dims[0] - 1) / TILE_ROWS + 1, (c.dims[1] - 1) / columns + 1),
        (const void *[]){&c, &a, &b, &f[0].number, &f[0].scalar, &f[1].number, &f[1].scalar});
}

static ebb_status multiply(ebb_operation *operation, int rank, const ebb_coefficient *alpha,
                           const ebb_coefficient *beta) {
    ebb_factor factors[2];
    const ebb_product product = {operation->operands[0].array, operation->operands[1].array,
                                 operation->operands[2].array, factors};
    ebb_internal_kernel *kernel;
    EBB_TRY(ebb_operation_check(operation));
    EBB_TRY(ebb_check_types_from(operation, 0));
    EBB_TRY(ebb_pick_kernel(rank == 1 ? gemv_variants : gemm_variants, product.c->dtype, &kernel));
    EBB_TRY(check_shapes(operation, rank));
    EBB_TRY(ebb_check_coefficient(operation, 3, alpha));
    EBB_TRY(ebb_check_coefficient(operation, 4, beta));
    EBB_TRY(ebb_check_apart(operation, false));
    if (ebb_array_is_empty(product.c))
        return EBB_OK;

    EBB_TRY(ebb_operation_start(operation));
    ebb_factor_from(&factors[0], operation, alpha);
    ebb_factor_from(&factors[1], operation, beta);
    bool done = false;
    EBB_TRY(ebb_vendor_multiply(operation->stream, &product, &done));
    return done ? EBB_OK
                : (rank == 1 ? launch_gemv : launch_gemm)(kernel, operation->stream, &product);
}

/* The parentheses keep the macros of the same names away. */

ebb_status(ebb_gemv)(ebb_array y, ebb_coefficient alpha, ebb_array a, ebb_array x,
                     ebb_coefficient beta) {
    ebb_operation operation = {
        "do gemv", 1,
        .operands = {
            {"y", &y}, {"a", &a}, {"x", &x}, {"alpha", alpha.scalar}, {"beta", beta.scalar}}};
    return ebb_operation_end(&operation, multiply(&operation, 1, &alpha, &beta));
}

ebb_status(ebb_gemm)(ebb_array c, ebb_coefficient alpha, ebb_array a, ebb_array b,
                     ebb_coefficient beta) {
    ebb_operation operation = {
        "multiply matrices", 1,
        .operands = {
            {"c", &c}, {"a", &a}, {"b", &b}, {"alpha", alpha.scalar}, {"beta", beta.scalar}}};
    return ebb_operation_end(&operation, multiply(&operation, 2, &alpha, &beta));
}

ebb_status ebb_matmul(ebb_array c, ebb_array a, ebb_array b) {
    return ebb_gemm(c, 1, a, b, 0);
}
