/* A product on the CPU: packing operands that have gaps, sharing the rows among threads, and
 * cutting each share into windows. */
#include "device/workspace.h"
#include "launch/team.h"
#include "loops/bypass.h"
#include "loops/move.h"
#include "ops/sparse/structure.h"
#include "ops/sparse/window.h"

#include "launch/threads.h"

/* ebb_multiply_tiles may pass over a window several times. So a window has about this many bytes of
 * blocks and of the dense rows that they select (`make bench ONLY=sparse`). */
#define WINDOW_BYTES (32 * EBB_KIB)

typedef struct {
    ebb_team_work team;
    ebb_window whole; /* All the rows. */
    ebb_window_loop *loop;
    size_t entries, column_limit;
    size_t window_rows;
    atomic_bool *has_fault;
} shared_product;

static size_t row_start(const ebb_window *window, size_t row) {
    return ebb_index_at(window->row_starts, window->has_wide_indices, row);
}

static void skip_rows(ebb_window *window, size_t rows) {
    const size_t index_size = window->has_wide_indices ? sizeof(int64_t) : sizeof(int32_t);
    window->row_starts = (const char *)window->row_starts + rows * index_size;
    window->out += rows * window->height * window->out_pitch;
}

static bool check_and_multiply(const shared_product *all, const ebb_window *window) {
    if (!ebb_are_good_columns(window, all->column_limit))
        return false;
    all->loop(window);
    return true;
}

/* Each run is a window of its own, which adds to what the earlier ones have made. */
static bool multiply_long_row(const shared_product *all, ebb_window run) {
    const size_t end = row_start(&run, 1);
    for (size_t start = row_start(&run, 0); start < end; start += EBB_SPARSE_RUN) {
        const size_t run_end = ebb_smaller(start + EBB_SPARSE_RUN, end);
        const int64_t wide[] = {(int64_t)start, (int64_t)run_end};
        const int32_t narrow[] = {(int32_t)start, (int32_t)run_end};
        run.row_starts = run.has_wide_indices ? (const void *)wide : narrow;
        if (!check_and_multiply(all, &run))
            return false;
        ebb_convert_number(&run.beta, run.dtype, &(ebb_coefficient){.re = 1});
    }
    return true;
}

/* Leaves rows out until the window has no more entries than a run, or is one long row. */
static bool multiply_window(const shared_product *all, ebb_window *window) {
    if (!ebb_are_good_row_starts(window, all->entries))
        return false;
    while (row_start(window, window->rows) - row_start(window, 0) > EBB_SPARSE_RUN) {
        if (window->rows == 1)
            return multiply_long_row(all, *window);
        window->rows /= 2;
    }
    return check_and_multiply(all, window);
}

/* A row costs about as much as its entries and one more. Whatever the row starts hold, a search for
 * more work never ends at an earlier row, so no two shares overlap. */
static size_t first_row_of_share(const ebb_window *whole, int thread, int threads) {
    if (thread == 0 || thread == threads)
        return thread == 0 ? 0 : whole->rows;
    const size_t first = row_start(whole, 0);
    const size_t work = row_start(whole, whole->rows) - first + whole->rows;
    const size_t earlier_work = work / (size_t)threads * (size_t)thread;
    size_t low = 0, high = whole->rows;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (row_start(whole, middle) - first + middle < earlier_work)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void multiply_share(const ebb_team_work *team, int thread, int threads) {
    const shared_product *all = (const shared_product *)team;
    const size_t end = first_row_of_share(&all->whole, thread + 1, threads);
    size_t row = first_row_of_share(&all->whole, thread, threads);
    ebb_window window = all->whole;
    for (skip_rows(&window, row); row < end; row += window.rows, skip_rows(&window, window.rows)) {
        window.rows = ebb_smaller(all->window_rows, end - row);
        if (!multiply_window(all, &window)) {
            *all->has_fault = true;
            return;
        }
    }
}

static size_t pitch_of(const ebb_array *matrix) {
    return (size_t)matrix->strides[0] * ebb_element_size(matrix);
}

/* With an alpha of 0 the blocks count as having no columns, so no value is read. */
static ebb_window whole_window(const ebb_sparse_product *p) {
    return (ebb_window){.row_starts = p->a.row_starts.data,
                        .columns = p->a.columns.data,
                        .values = p->a.values.data,
                        .dense = p->dense.data,
                        .out = p->out.data,
                        .dense_pitch = pitch_of(&p->dense),
                        .out_pitch = pitch_of(&p->out),
                        .rows = (size_t)ebb_rows_of_blocks(&p->a),
                        .height = (size_t)ebb_block_height(&p->a),
                        .width = ebb_factor_is_zero(&p->alpha) ? 0 : (size_t)ebb_block_width(&p->a),
                        .dense_columns = (size_t)p->out.dims[1],
                        .alpha = p->alpha.number,
                        .beta = p->beta.number,
                        .dtype = p->out.dtype,
                        .has_wide_indices = p->a.columns.dtype == EBB_I64};
}

static size_t choose_window_rows(const ebb_window *whole, size_t entries) {
    const size_t entry_bytes =
        whole->width * (whole->height + whole->dense_columns) * ebb_internal_size(whole->dtype);
    const size_t window_entries = ebb_smaller(WINDOW_BYTES / (entry_bytes + 1), EBB_SPARSE_RUN / 2);
    return window_entries / (entries / whole->rows + 1) + 1;
}

/* Vectors make a block's multiplications about eight times as quick as a lone entry's. */
static bool is_worth_threads(const ebb_window *whole, size_t entries) {
    const double products = (double)(whole->height * whole->width) * (double)whole->dense_columns;
    return (double)(entries + whole->rows) * (1 + products / 8) >= EBB_PARALLEL_ENTRIES;
}

static ebb_status multiply_packed(const ebb_sparse_product *product) {
    atomic_bool has_fault = false;
    shared_product all = {{.run = multiply_share},
                          whole_window(product),
                          .entries = (size_t)ebb_entry_count(&product->a),
                          .column_limit = (size_t)ebb_columns_of_blocks(&product->a),
                          .has_fault = &has_fault};
    const ebb_window *whole = &all.whole;
    const bool has_scalars_alone = whole->height == 1 && whole->width == 1 &&
                                   whole->dense_columns == 1 && ebb_is_real_float(whole->dtype);
    all.loop = has_scalars_alone ? ebb_multiply_rows : ebb_multiply_tiles;
    all.window_rows = choose_window_rows(whole, all.entries);
    if (is_worth_threads(whole, all.entries))
        ebb_spread((ebb_threads){ebb_spread_over_threads, 0}, &all.team);
    else
        multiply_share(&all.team, 0, 1);
    ebb_internal_count_launch(&product->stream->launches);
    return has_fault ? ebb_fail_for_structure(&product->a) : EBB_OK;
}

/* The loops allow gaps between the rows of a dense matrix, unless it is one column. */
static bool must_pack(const ebb_array *array) {
    if (array->rank == 2 && array->dims[1] > 1)
        return array->strides[1] != 1 && array->dims[0] > 0;
    return !ebb_is_contiguous(*array);
}

static size_t packed_size(const ebb_array *array) {
    const size_t bytes = (size_t)ebb_array_length(array) * ebb_element_size(array);
    return must_pack(array) ? ebb_round_up(bytes, EBB_LINE) : 0;
}

static ebb_status copy(const ebb_array *to, const ebb_array *from) {
    return ebb_move_with(to, from, ebb_copy_by_formula);
}

/* A view with gaps must give the bits of its dense copy, so the same loops run on such a copy. */
static ebb_status multiply_copies(ebb_sparse_product *product, ebb_array *const operands[],
                                  size_t count, ebb_block *room) {
    const ebb_array out = product->out;
    size_t offset = 0, bytes;
    for (size_t i = 0; i < count; i++) {
        const ebb_array given = *operands[i];
        if (!must_pack(&given))
            continue;
        *operands[i] = ebb_array_packed_like(&given, NULL, &bytes);
        ebb_array_place(operands[i], room, offset);
        offset += packed_size(&given);
        if (operands[i] != &product->out || !ebb_factor_is_zero(&product->beta))
            EBB_TRY(copy(operands[i], &given));
    }
    EBB_TRY(multiply_packed(product));
    return must_pack(&out) ? copy(&out, &product->out) : EBB_OK;
}

ebb_status ebb_multiply_by_loops(ebb_sparse_product *product) {
    ebb_array *const operands[] = {&product->out, &product->dense, &product->a.row_starts,
                                   &product->a.columns, &product->a.values};
    size_t bytes = 0;
    for (size_t i = 0; i < EBB_COUNT_OF(operands); i++)
        bytes += packed_size(operands[i]);
    if (bytes == 0)
        return multiply_packed(product);
    ebb_workspace *workspace;
    EBB_TRY(ebb_workspace_take(product->stream, bytes, &workspace));
    const ebb_status status =
        multiply_copies(product, operands, EBB_COUNT_OF(operands), &workspace->block);
    ebb_workspace_put_back(workspace);
    return status;
}
