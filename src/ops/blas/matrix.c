/* The exported gemv and gemm: their checks, and who does the work. */
#include "ops/blas/gemm.h"
#include "ops/blas/gemv.h"
#include "ops/blas/host_batch.h"
#include "ops/blas/small_product.h"

/* The operands are c, a, b, alpha and beta. In gemv, c and b have rank 1. */
static ebb_status check_shapes(const ebb_operation *operation, int rank) {
    const ebb_named_array *named_c = &operation->operands[0], *named_b = named_c + 2;
    const ebb_array *c = named_c->array, *a = named_c[1].array, *b = named_b->array;
    for (int i = 0; i < 3; i++) {
        if (rank == 1)
            EBB_TRY(ebb_check_rank(operation, i, i == 1 ? 2 : 1));
        else if (operation->operands[i].array->rank < 2)
            return ebb_fail(
                EBB_ERROR_ARGUMENT,
                "%s must have rank 2 or more. Use ebb_reshape, or ebb_gemv for a vector",
                operation->operands[i].name);
    }
    if (a->dims[a->rank - 1] != b->dims[b->rank - rank])
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "a has %" PRId64 " columns, and %s has %" PRId64 " rows",
                        a->dims[a->rank - 1], named_b->name, b->dims[b->rank - rank]);
    ebb_array wanted = {.dims = {a->dims[0]}, .rank = 1};
    if (rank == 2)
        EBB_TRY(ebb_find_product_shape(&wanted, a, b));
    if (!ebb_have_same_dims(c, &wanted))
        return ebb_fail(EBB_ERROR_ARGUMENT, "%s must be %s", named_c->name,
                        ebb_shape_text(c->dtype, wanted.rank, wanted.dims).chars);
    return EBB_OK;
}

/* gemv's kernel adds the old y to the first term of each row, so a matrix without columns goes to
 * gemm. On the CPU, so does an alpha of 0: gemm then forms no products, whose overflow would raise
 * an exception. So does a small matrix, which must get the bits of ebb_gemv_if_small. */
static ebb_status launch_gemv(ebb_stream *stream, const ebb_product *p) {
    const ebb_array *a = p->a;
    const ebb_array y_as_column = ebb_with_last_axis(*p->c);
    const bool is_on_host = ebb_stream_is_host(stream);
    if (a->dims[1] == 0 ||
        (is_on_host && (ebb_factor_is_zero(&p->factors[0]) || ebb_is_small_gemv(a)))) {
        const ebb_array x_as_column = ebb_with_last_axis(*p->b);
        return ebb_launch_gemm(stream, &(ebb_product){&y_as_column, a, &x_as_column, p->factors});
    }
    if (is_on_host && ebb_lies_along_columns(a) && a->strides[0] > 0) {
        ebb_gemv_by_columns(stream, p);
        return EBB_OK;
    }
    ebb_job job =
        ebb_product_job(ebb_gemv_variants, stream, p, ebb_internal_box_2(a->dims[0], a->dims[1]));
    job.result = p->c;
    job.adjacent_rows = ebb_lies_along_columns(a) ? a->dims[0] : 0;
    return ebb_launch_product(job, (ebb_array[]){*a, *p->b, y_as_column}, p->factors, NULL);
}

static ebb_status multiply_checked(ebb_stream *stream, const ebb_product *p,
                                   const ebb_coefficient *alpha, const ebb_coefficient *beta) {
    const int rank = p->c->rank;
    bool done = false;
    if (rank > 2 && ebb_stream_is_host(stream))
        EBB_TRY(ebb_multiply_one_by_one(stream, p, alpha, beta, &done));
    else
        EBB_TRY(ebb_vendor_multiply(stream, p, &done));
    if (done)
        ebb_internal_count_launch(&stream->launches);
    else if (rank == 2 && p->c->dims[1] <= EBB_NARROW_COLUMNS)
        done = ebb_gemm_if_small(p->c, alpha, p->a, p->b, beta, SIZE_MAX);
    return done ? EBB_OK : (rank == 1 ? launch_gemv : ebb_launch_gemm)(stream, p);
}

static ebb_status multiply(ebb_operation *operation, int rank, const ebb_coefficient *alpha,
                           const ebb_coefficient *beta) {
    ebb_factor factors[2];
    const ebb_product product = {operation->operands[0].array, operation->operands[1].array,
                                 operation->operands[2].array, factors};
    const ebb_variant *picked;
    EBB_TRY(ebb_operation_check(operation));
    EBB_TRY(ebb_check_types_from(operation, 0));
    EBB_TRY(ebb_pick_variant(rank == 1 ? ebb_gemv_variants : ebb_gemm_variants, product.c->dtype,
                             &picked));
    EBB_TRY(check_shapes(operation, rank));
    EBB_TRY(ebb_check_coefficient(operation, 3, alpha));
    EBB_TRY(ebb_check_coefficient(operation, 4, beta));
    EBB_TRY(ebb_check_apart(operation, false));
    if (ebb_array_is_empty(product.c))
        return EBB_OK;

    EBB_TRY(ebb_operation_start(operation));
    ebb_factor_from(&factors[0], operation, alpha);
    ebb_factor_from(&factors[1], operation, beta);
    if (product.c->rank > 2) {
        const ebb_batch batch = ebb_batch_of(product.c, product.a, product.b);
        ebb_array c = ebb_matrix_in(product.c, 0), a = ebb_matrix_in(product.a, 0);
        const ebb_array b = ebb_matrix_in(product.b, 0);
        if (ebb_join_batch_to_rows(&batch, &c, &a))
            return multiply_checked(operation->stream, &(ebb_product){&c, &a, &b, factors}, alpha,
                                    beta);
    }
    return multiply_checked(operation->stream, &product, alpha, beta);
}

__attribute__((noinline)) static ebb_status any_gemm(const ebb_array *c,
                                                     const ebb_coefficient *alpha,
                                                     const ebb_array *a, const ebb_array *b,
                                                     const ebb_coefficient *beta) {
    ebb_operation operation = {
        "multiply matrices", 1,
        .operands = {
            {"c", c}, {"a", a}, {"b", b}, {"alpha", alpha->scalar}, {"beta", beta->scalar}}};
    return ebb_operation_end(&operation, multiply(&operation, 2, alpha, beta));
}

static ebb_status gemm(const ebb_array *c, const ebb_coefficient *alpha, const ebb_array *a,
                       const ebb_array *b, const ebb_coefficient *beta) {
    return ebb_gemm_if_small(c, alpha, a, b, beta, EBB_SMALL_PRODUCT)
               ? EBB_OK
               : any_gemm(c, alpha, a, b, beta);
}

/* The parentheses keep the macros of the same names away. */

ebb_status(ebb_gemv)(ebb_array y, ebb_coefficient alpha, ebb_array a, ebb_array x,
                     ebb_coefficient beta) {
    if (ebb_gemv_if_small(&y, &alpha, &a, &x, &beta))
        return EBB_OK;
    ebb_operation operation = {
        "do gemv", 1,
        .operands = {
            {"y", &y}, {"a", &a}, {"x", &x}, {"alpha", alpha.scalar}, {"beta", beta.scalar}}};
    return ebb_operation_end(&operation, multiply(&operation, 1, &alpha, &beta));
}

ebb_status(ebb_gemm)(ebb_array c, ebb_coefficient alpha, ebb_array a, ebb_array b,
                     ebb_coefficient beta) {
    return gemm(&c, &alpha, &a, &b, &beta);
}

ebb_status ebb_matmul(ebb_array c, ebb_array a, ebb_array b) {
    static const ebb_coefficient one = {.re = 1}, zero = {0};
    return gemm(&c, &one, &a, &b, &zero);
}
