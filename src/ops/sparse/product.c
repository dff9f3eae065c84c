/* spmv and spmm: what they check, and who runs them. */
#include "ops/sparse/product.h"

#include <inttypes.h>

enum {
    OUT,
    VALUES,
    DENSE,
    ALPHA,
    BETA
};

static ebb_status check_types(ebb_operation numbers, const ebb_coefficient *alpha,
                              const ebb_coefficient *beta) {
    static const ebb_variant types[] = {
        {.dtype = EBB_F64}, {.dtype = EBB_F32}, {.dtype = EBB_C128}, {.dtype = EBB_C64}, {0}};
    const ebb_variant *picked;
    numbers.long_list = NULL; /* That leaves the indices out. */
    EBB_TRY(ebb_check_types_from(&numbers, OUT));
    EBB_TRY(ebb_pick_variant(types, numbers.operands[OUT].array->dtype, &picked));
    EBB_TRY(ebb_check_coefficient(&numbers, ALPHA, alpha));
    return ebb_check_coefficient(&numbers, BETA, beta);
}

static ebb_status check_shapes(const ebb_operation *operation, const ebb_sparse *a, int rank) {
    const ebb_named_array *out = &operation->operands[OUT], *dense = &operation->operands[DENSE];
    if (out->array->rank == 3 - rank && dense->array->rank == 3 - rank)
        return ebb_fail(EBB_ERROR_ARGUMENT, "for %s, use %s", rank == 1 ? "matrices" : "vectors",
                        rank == 1 ? "ebb_spmm" : "ebb_spmv");
    EBB_TRY(ebb_check_rank(operation, OUT, rank));
    EBB_TRY(ebb_check_rank(operation, DENSE, rank));
    if (a->column_count != dense->array->dims[0])
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "a has %" PRId64 " columns, and %s has %" PRId64 " rows", a->column_count,
                        dense->name, dense->array->dims[0]);
    const int64_t dims[] = {ebb_rows_of_blocks(a) * ebb_block_height(a), dense->array->dims[1]};
    if (rank == 2 && out->array->dims[0] == dims[0] && out->array->dims[1] != dims[1])
        return ebb_fail(EBB_ERROR_ARGUMENT, "%s must be %s", out->name,
                        ebb_shape_text(out->array->dtype, rank, dims).chars);
    if (out->array->dims[0] != dims[0])
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "%s must be %s, since row_starts has %" PRId64
                        " elements: one for each row, and one for the end",
                        out->name, ebb_shape_text(out->array->dtype, rank, dims).chars,
                        a->row_starts.dims[0]);
    return EBB_OK;
}

static ebb_status check_and_run(ebb_operation *operation, const ebb_sparse *a, int rank,
                                const ebb_coefficient *alpha, const ebb_coefficient *beta) {
    const ebb_array *out = operation->operands[OUT].array;
    EBB_TRY(ebb_operation_check(operation));
    EBB_TRY(ebb_check_sparse(a));
    EBB_TRY(check_types(*operation, alpha, beta));
    EBB_TRY(check_shapes(operation, a, rank));
    EBB_TRY(ebb_check_apart(operation, false));
    if (ebb_array_is_empty(out))
        return EBB_OK;

    EBB_TRY(ebb_operation_start(operation));
    ebb_sparse_product product = {
        operation->stream, ebb_padded_to_rank(*out, 2),
        .a = {a->row_starts, a->columns, ebb_padded_to_rank(a->values, 3), a->column_count},
        .dense = ebb_padded_to_rank(*operation->operands[DENSE].array, 2)};
    ebb_factor_from(&product.alpha, operation, alpha);
    ebb_factor_from(&product.beta, operation, beta);
    return ebb_stream_is_host(product.stream) && ebb_has_sparse_loops()
               ? ebb_multiply_by_loops(&product)
               : ebb_multiply_by_kernel(&product);
}

static ebb_status multiply(const ebb_array *out, const ebb_coefficient *alpha, const ebb_sparse *a,
                           const ebb_array *dense, const ebb_coefficient *beta, int rank) {
    const ebb_named_array all[] = {[OUT] = {rank == 1 ? "y" : "c", out},
                                   [VALUES] = {"a.values", &a->values},
                                   [DENSE] = {rank == 1 ? "x" : "b", dense},
                                   [ALPHA] = {"alpha", alpha->scalar},
                                   [BETA] = {"beta", beta->scalar},
                                   {"a.row_starts", &a->row_starts},
                                   {"a.columns", &a->columns}};
    ebb_operation operation = {
        rank == 1 ? "do spmv" : "do spmm", 1,
        .operands = {all[OUT], all[VALUES], all[DENSE], all[ALPHA], all[BETA]}, .long_list = all,
        .long_count = EBB_COUNT_OF(all)};
    return ebb_operation_end(&operation, check_and_run(&operation, a, rank, alpha, beta));
}

/* The parentheses keep the macros of the same names away. */

ebb_status(ebb_spmv)(ebb_array y, ebb_coefficient alpha, ebb_sparse a, ebb_array x,
                     ebb_coefficient beta) {
    return multiply(&y, &alpha, &a, &x, &beta, 1);
}

ebb_status(ebb_spmm)(ebb_array c, ebb_coefficient alpha, ebb_sparse a, ebb_array b,
                     ebb_coefficient beta) {
    return multiply(&c, &alpha, &a, &b, &beta, 2);
}
