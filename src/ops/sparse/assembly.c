/* Building a matrix from triplets, or from its transpose. Both sort the entries by their rows. The
 * work is on copies of the indices, as I64, in the twin of the scope's pool. */
#include "ops/faults.h"
#include "ops/sparse/pattern.h"

#include "ops/sparse/assembly_kernels.h"

EBB_INDEXING_BUILTIN(key_triplets)
EBB_INDEXING_BUILTIN(mark_new_keys)
EBB_INDEXING_BUILTIN(place_keys)
EBB_INDEXING_BUILTIN(find_row_starts)
EBB_INDEXING_BUILTIN(label_entries)

typedef struct {
    ebb_scope scope, scratch;
    ebb_stream *stream;
    const char *site;
    ebb_sparse made;
} assembly;

/* The rest are the addresses of the arguments. */
#define LAUNCH(work, name, count, ...)                                                \
    ((count) == 0 ? EBB_OK                                                            \
                  : ebb_bind_and_run(ebb_builtin_job(&name##_builtin, (work)->stream, \
                                                     ebb_internal_box_1(count)),      \
                                     (const void *[]){__VA_ARGS__}))

/* With the type of the model, and its dims but for the first. */
static ebb_status acquire_like(const assembly *work, ebb_scope scope, ebb_array model,
                               int64_t length, ebb_array *array) {
    model.dims[0] = length;
    *array = ebb_internal_acquire_slowly(scope, model.dtype, model.rank, model.dims,
                                         EBB_INTERNAL_TRY, work->site);
    return array->dtype ? EBB_OK : ebb_last_status();
}

static ebb_status acquire_indices(const assembly *work, int64_t length, ebb_array *indices) {
    return acquire_like(work, work->scratch, (ebb_array){.dtype = EBB_I64, .rank = 1}, length,
                        indices);
}

/* Replaces an array of another stream, which may be of another device, by a copy. */
static ebb_status fetch(const assembly *work, ebb_array *array) {
    const ebb_array given = *array;
    if (ebb_array_stream_of(&given) == work->stream)
        return EBB_OK;
    EBB_TRY(acquire_like(work, work->scratch, given, given.dims[0], array));
    return ebb_copy(*array, given);
}

static ebb_status copy_indices(const assembly *work, ebb_array given, ebb_array *copy) {
    EBB_TRY(fetch(work, &given));
    EBB_TRY(acquire_indices(work, given.dims[0], copy));
    return ebb_convert(*copy, given);
}

/* Waits, and so meets any fault. */
static ebb_status read_index(ebb_array indices, int64_t position, int64_t *index) {
    return ebb_download(index, ebb_select(indices, 0, position));
}

/* From each entry's row, in order, and its column. The indices get the type of the model. */
static ebb_status make_pattern(assembly *work, ebb_array model, int64_t row_count, ebb_array rows,
                               ebb_array columns) {
    ebb_sparse *made = &work->made;
    ebb_array row_starts;
    EBB_TRY(acquire_like(work, work->scope, model, row_count + 1, &made->row_starts));
    EBB_TRY(acquire_like(work, work->scope, model, columns.dims[0], &made->columns));
    EBB_TRY(acquire_indices(work, row_count + 1, &row_starts));
    EBB_TRY(LAUNCH(work, find_row_starts, row_count + 1, &row_starts, &rows));
    EBB_TRY(ebb_convert(made->row_starts, row_starts));
    return ebb_convert(made->columns, columns);
}

static ebb_status check_index_fits(const ebb_array *indices, int64_t largest, const char *what) {
    if (indices->dtype == EBB_I64 || largest <= INT32_MAX)
        return EBB_OK;
    return ebb_fail(EBB_ERROR_ARGUMENT, "i32 cannot count %" PRId64 " %s. Use i64 indices", largest,
                    what);
}

typedef struct {
    ebb_array rows, columns, values;
    int64_t row_count, column_count;
} triplets;

static ebb_status check_triplets(const triplets *given) {
    const int64_t count = given->rows.dims[0];
    int64_t elements;
    EBB_TRY(ebb_check_index_pair("rows", &given->rows, &given->columns));
    if (given->values.rank != 1 || given->values.dims[0] != count ||
        given->columns.dims[0] != count)
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "rows, columns and values must be vectors of one length");
    if (given->row_count < 0 || given->column_count < 0 || given->row_count == INT64_MAX ||
        __builtin_mul_overflow(given->row_count, given->column_count, &elements))
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "it would be %" PRId64 " x %" PRId64
                        ". Neither count can be negative, and their product must be below 2^63",
                        given->row_count, given->column_count);
    return check_index_fits(&given->rows, count, "triplets");
}

/* `positions` says where each of the sorted keys was. */
static ebb_status sort_triplets(const assembly *work, const triplets *given, ebb_array *keys,
                                ebb_array *positions) {
    ebb_fault_watch watch;
    EBB_TRY(copy_indices(work, given->rows, keys));
    EBB_TRY(copy_indices(work, given->columns, positions));
    EBB_TRY(ebb_start_watch(&watch, work->stream));
    EBB_TRY(ebb_end_watch(&watch, LAUNCH(work, key_triplets, keys->dims[0], keys, positions,
                                         &given->row_count, &given->column_count, &watch.faults)));
    return ebb_sort_by_key(*keys, *positions);
}

/* Sums of floats start from -0, since -0 + x is x, and 0 + -0 is not -0. */
static ebb_status start_sums(ebb_array sums) {
    if (sums.dtype == EBB_F32 || sums.dtype == EBB_C64)
        return ebb_fill_exact(sums, (const float[]){-0.0F, -0.0F});
    if (sums.dtype == EBB_F64 || sums.dtype == EBB_C128)
        return ebb_fill_exact(sums, (const double[]){-0.0, -0.0});
    return ebb_fill(sums, 0);
}

/* The sort was stable, so repeats are added in the order in which they were given. */
static ebb_status sum_repeats(assembly *work, ebb_array values, ebb_array positions,
                              ebb_array entries) {
    ebb_array sorted, *sums = &work->made.values;
    EBB_TRY(fetch(work, &values));
    EBB_TRY(acquire_like(work, work->scratch, values, values.dims[0], &sorted));
    EBB_TRY(acquire_like(work, work->scope, values, work->made.columns.dims[0], sums));
    EBB_TRY(ebb_take(sorted, values, positions));
    EBB_TRY(start_sums(*sums));
    return ebb_add_at(*sums, entries, sorted);
}

static ebb_status build_from_triplets(assembly *work, const triplets *given) {
    const int64_t count = given->rows.dims[0];
    ebb_array keys, positions, entries, rows, columns;
    int64_t last_entry = -1;
    EBB_TRY(check_triplets(given));
    EBB_TRY(sort_triplets(work, given, &keys, &positions));

    EBB_TRY(acquire_indices(work, count, &entries));
    EBB_TRY(LAUNCH(work, mark_new_keys, count, &entries, &keys));
    EBB_TRY(ebb_scan(entries, entries));
    if (count > 0)
        EBB_TRY(read_index(entries, count - 1, &last_entry));

    EBB_TRY(acquire_indices(work, last_entry + 1, &rows));
    EBB_TRY(acquire_indices(work, last_entry + 1, &columns));
    EBB_TRY(
        LAUNCH(work, place_keys, count, &rows, &columns, &keys, &entries, &given->column_count));
    EBB_TRY(make_pattern(work, given->rows, given->row_count, rows, columns));
    work->made.column_count = given->column_count;
    return sum_repeats(work, given->values, positions, entries);
}

/* Gives every entry's row. Sorts the entries that are in use by their columns, and gives those
 * columns, and where each entry was. */
static ebb_status sort_by_column(const assembly *work, ebb_sparse a, ebb_array *rows,
                                 ebb_array *columns, ebb_array *positions) {
    const int64_t row_count = ebb_rows_of_blocks(&a);
    int64_t start = 0, end = 0;
    ebb_fault_watch watch;
    EBB_TRY(copy_indices(work, a.row_starts, &a.row_starts));
    EBB_TRY(copy_indices(work, a.columns, &a.columns));
    EBB_TRY(acquire_indices(work, ebb_entry_count(&a), rows));
    EBB_TRY(acquire_indices(work, ebb_entry_count(&a), positions));
    const ebb_pattern_arguments pattern = ebb_pattern_of(&a);
    EBB_TRY(ebb_start_watch(&watch, work->stream));
    EBB_TRY(ebb_end_watch(&watch, LAUNCH(work, label_entries, row_count, rows, positions,
                                         EBB_PATTERN_ARGUMENTS(pattern), &watch.faults)));
    if (row_count > 0) {
        EBB_TRY(read_index(a.row_starts, 0, &start));
        EBB_TRY(read_index(a.row_starts, row_count, &end));
    }
    *columns = ebb_slice(a.columns, 0, start, end);
    *positions = ebb_slice(*positions, 0, start, end);
    return ebb_sort_by_key(*columns, *positions);
}

static ebb_status build_transpose(assembly *work, ebb_sparse a) {
    ebb_array rows, new_rows, positions, new_columns;
    EBB_TRY(ebb_check_sparse(&a));
    EBB_TRY(check_index_fits(&a.columns, ebb_rows_of_blocks(&a), "rows"));
    if (a.column_count == INT64_MAX)
        return ebb_fail(EBB_ERROR_ARGUMENT, "its row starts would be too many to count");
    EBB_TRY(sort_by_column(work, a, &rows, &new_rows, &positions));

    EBB_TRY(acquire_indices(work, positions.dims[0], &new_columns));
    EBB_TRY(ebb_take(new_columns, rows, positions));
    EBB_TRY(make_pattern(work, a.columns, ebb_columns_of_blocks(&a), new_rows, new_columns));
    work->made.column_count = ebb_sparse_row_count(a);

    EBB_TRY(fetch(work, &a.values));
    if (a.values.rank == 3)
        ebb_array_exchange_axes(&a.values, 1, 2);
    EBB_TRY(acquire_like(work, work->scope, a.values, positions.dims[0], &work->made.values));
    return ebb_take(work->made.values, a.values, positions);
}

/* The three arrays may be on any devices, so each is checked by itself. */
static ebb_status start(assembly *work, const ebb_operation *operation) {
    for (const ebb_named_array *each = operation->operands; each->array; each++) {
        const ebb_status status = ebb_array_check(each->array);
        if (status != EBB_OK)
            return ebb_explain(status, "%s", each->name);
    }
    if (!ebb_scope_is_open(work->scope))
        return ebb_fail(EBB_ERROR_LIFETIME, "the scope is not open");
    work->stream = ebb_pool_stream(work->scope.pool);
    work->scratch = ebb_try_checkpoint(ebb_pool_twin(work->scope.pool));
    return work->scratch.pool ? EBB_OK : ebb_last_status();
}

static ebb_sparse finish(const assembly *work, ebb_operation *operation, ebb_status status) {
    ebb_rewind(work->scratch);
    if (ebb_operation_end(operation, status) == EBB_OK)
        return work->made;
    ebb_result_or_raise(status, NULL, work->site);
    return (ebb_sparse){0};
}

ebb_sparse ebb_internal_csr_from_triplets(ebb_scope scope, ebb_array rows, ebb_array columns,
                                          ebb_array values, int64_t row_count, int64_t column_count,
                                          const char *site) {
    ebb_operation operation = {
        "build a CSR matrix", 0,
        .operands = {{"rows", &rows}, {"columns", &columns}, {"values", &values}}};
    assembly work = {scope, .site = site};
    ebb_status status = start(&work, &operation);
    if (status == EBB_OK)
        status =
            build_from_triplets(&work, &(triplets){rows, columns, values, row_count, column_count});
    return finish(&work, &operation, status);
}

ebb_sparse ebb_internal_sparse_transpose(ebb_scope scope, ebb_sparse a, const char *site) {
    ebb_operation operation = {"transpose a sparse matrix", 0,
                               .operands = {{"row_starts", &a.row_starts},
                                            {"columns", &a.columns},
                                            {"values", &a.values}}};
    assembly work = {scope, .site = site};
    const ebb_status status = start(&work, &operation);
    return finish(&work, &operation, status == EBB_OK ? build_transpose(&work, a) : status);
}

/* The parentheses keep the macros of the same names away. */

ebb_sparse(ebb_csr_from_triplets)(ebb_scope scope, ebb_array rows, ebb_array columns,
                                  ebb_array values, int64_t row_count, int64_t column_count) {
    return ebb_internal_csr_from_triplets(scope, rows, columns, values, row_count, column_count,
                                          NULL);
}

ebb_sparse(ebb_sparse_transpose)(ebb_scope scope, ebb_sparse a) {
    return ebb_internal_sparse_transpose(scope, a, NULL);
}
