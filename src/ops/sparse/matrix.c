#include "ops/sparse/matrix.h"

#include "ops/operation.h"

#include <inttypes.h>

ebb_status ebb_check_index_pair(const char *first_name, const ebb_array *first,
                                const ebb_array *columns) {
    if (first->dtype != EBB_I32 && first->dtype != EBB_I64)
        return ebb_fail(EBB_ERROR_ARGUMENT, "%s must be i32 or i64. Use ebb_convert", first_name);
    if (columns->dtype != first->dtype)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the types of %s and columns differ. Use ebb_convert",
                        first_name);
    if (first->rank != 1 || columns->rank != 1)
        return ebb_fail(EBB_ERROR_ARGUMENT, "%s and columns must have rank 1", first_name);
    return EBB_OK;
}

static ebb_status check_counts(const ebb_sparse *a) {
    int64_t row_count;
    if (a->row_starts.dims[0] == 0)
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "row_starts is empty, and must have one more element than there are rows");
    if (__builtin_mul_overflow(ebb_rows_of_blocks(a), ebb_block_height(a), &row_count))
        return ebb_fail(EBB_ERROR_ARGUMENT, "the number of rows does not fit in 64 bits");
    if (a->column_count < 0)
        return ebb_fail(EBB_ERROR_ARGUMENT, "column_count is %" PRId64 ", and cannot be negative",
                        a->column_count);
    if (a->column_count % ebb_block_width(a) != 0)
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "column_count is %" PRId64
                        ". It counts elements, so it must be a multiple of the blocks' %" PRId64
                        " columns",
                        a->column_count, ebb_block_width(a));
    return EBB_OK;
}

ebb_status ebb_check_sparse(const ebb_sparse *a) {
    EBB_TRY(ebb_check_index_pair("row_starts", &a->row_starts, &a->columns));
    if (a->values.rank != 1 && a->values.rank != 3)
        return ebb_fail(EBB_ERROR_ARGUMENT, "values must have rank 1 for CSR, or 3 for BSR");
    if (a->values.dims[0] != ebb_entry_count(a))
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "there are %" PRId64 " columns for %" PRId64 " %s. Give one for each",
                        ebb_entry_count(a), a->values.dims[0],
                        a->values.rank == 1 ? "values" : "blocks");
    if (ebb_block_height(a) == 0 || ebb_block_width(a) == 0)
        return ebb_fail(EBB_ERROR_ARGUMENT, "a block must have at least one element");
    return check_counts(a);
}

static ebb_status check_view(ebb_operation *operation, const ebb_sparse *a, int rank) {
    EBB_TRY(ebb_operation_check(operation));
    if (a->values.rank != rank)
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        rank == 1 ? "values must have rank 1. For blocks, use ebb_bsr"
                                  : "blocks must have rank 3: count x r x c. Use ebb_reshape");
    return ebb_check_sparse(a);
}

static ebb_sparse view_or_raise(ebb_sparse a, int rank) {
    ebb_operation operation = {rank == 1 ? "make a CSR matrix" : "make a BSR matrix", 0,
                               .operands = {{"row_starts", &a.row_starts},
                                            {"columns", &a.columns},
                                            {rank == 1 ? "values" : "blocks", &a.values}}};
    if (ebb_operation_end(&operation, check_view(&operation, &a, rank)) == EBB_OK)
        return a;
    ebb_raise();
    return (ebb_sparse){0};
}

ebb_sparse ebb_csr(ebb_array row_starts, ebb_array columns, ebb_array values,
                   int64_t column_count) {
    return view_or_raise((ebb_sparse){row_starts, columns, values, column_count}, 1);
}

ebb_sparse ebb_bsr(ebb_array row_starts, ebb_array columns, ebb_array blocks,
                   int64_t column_count) {
    return view_or_raise((ebb_sparse){row_starts, columns, blocks, column_count}, 3);
}

/* The matrix that a failure returns has no row starts at all. */
int64_t ebb_sparse_row_count(ebb_sparse a) {
    return a.row_starts.dims[0] > 0 ? ebb_rows_of_blocks(&a) * ebb_block_height(&a) : 0;
}
