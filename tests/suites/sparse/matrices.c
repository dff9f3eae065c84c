#include "suites/sparse/matrices.h"

ebb_dtype choose_value_type(bench b) {
    static const ebb_dtype types[] = {EBB_F32, EBB_F64, EBB_C64, EBB_C128};
    return CHOOSE_TYPE(b, types);
}

static sample make_row_starts(bench b, outline of) {
    sample starts = choose_sample(b, choose_index_type(b), (shape){1, {of.rows + 1}});
    const int64_t usual = 1 + choose(b, choose(b, 4) ? 12 : 70), long_row = choose(b, of.rows + 1);
    starts.values[0] = 0;
    for (int64_t row = 0; row < of.rows; row++) {
        int64_t length = choose(b, 3) ? choose(b, 2 * usual) : 0;
        if (of.kind == BANDED && choose(b, 30))
            length = usual;
        if (of.kind == LONG_ROW && row == long_row % of.rows)
            length = 4095 + choose(b, choose(b, 2) ? 3 : 6000);
        starts.values[row + 1] = starts.values[row] + (of.columns > 0 ? length : 0);
    }
    upload_sample(b, starts);
    return starts;
}

static sample make_columns(bench b, outline of, sample starts) {
    sample columns = choose_sample(b, starts.view.dtype, (shape){1, {index_at(starts, of.rows)}});
    for (int64_t row = 0; row < of.rows; row++) {
        const int64_t start = index_at(starts, row), length = index_at(starts, row + 1) - start;
        for (int64_t k = 0; k < length; k++) {
            const bool is_in_band = of.kind == BANDED && choose(b, 20 * length);
            columns.values[start + k] =
                is_in_band ? (row + k * k) % of.columns : choose(b, of.columns);
        }
    }
    upload_sample(b, columns);
    return columns;
}

sparse_sample make_matrix(bench b, ebb_dtype dtype, outline of) {
    const bool is_csr = of.height == 0;
    sparse_sample made = {.row_starts = make_row_starts(b, of),
                          .rows = of.rows,
                          .height = is_csr ? 1 : of.height,
                          .width = is_csr ? 1 : of.width};
    made.columns = make_columns(b, of, made.row_starts);
    made.values = choose_sample(
        b, dtype, (shape){is_csr ? 1 : 3, {made.columns.length, made.height, made.width}});
    made.matrix = (is_csr ? ebb_csr : ebb_bsr)(made.row_starts.view, made.columns.view,
                                               made.values.view, of.columns * made.width);
    return made;
}

ebb_array vector_of(ebb_scope s, ebb_dtype dtype, const int64_t *elements, size_t count) {
    const ebb_array vector = ebb_acquire(s, dtype, (int64_t)count);
    for (size_t i = 0; i < count; i++)
        set_index(vector, (int64_t)i, elements[i]);
    return vector;
}

void set_index(ebb_array indices, int64_t position, int64_t value) {
    CHECK_OK(ebb_fill(ebb_select(indices, 0, position), value));
}
