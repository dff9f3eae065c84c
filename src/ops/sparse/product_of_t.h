/* The sparse product for a type T. Included once for each. */
EBB_KERNEL_FILE(EBB_ROOT "src/ops/sparse/product_of_t.h");

/* For one element of the output, whose row is `within` its blocks: the sum over every `step`th
 * entry of the span. With an alpha of 0 it only checks the columns. */
static inline T OF_T(sum_entries)(PATTERN pattern, const EBB_ARRAY(T, 3) blocks,
                                  const EBB_ARRAY(T, 2) dense, FAULTS faults, T alpha,
                                  entry_span span, int64_t step, int64_t within, int64_t column) {
    const int64_t width = OF_T(is_zero)(alpha) ? 0 : blocks.dims[2];
    T total = OF_T(zero)();
    for (int64_t entry = span.start; entry < span.end;) {
        const int64_t run_end = at_most(entry + EBB_SPARSE_RUN * step, span.end);
        T sum = OF_T(zero)();
        for (; entry < run_end; entry += step) {
            const int64_t left = column_of_entry(pattern, entry, faults) * width;
            for (int64_t k = 0; left >= 0 && k < width; k++)
                sum = OF_T(plus_product)(sum, ebb_at(blocks, entry, within, k),
                                         ebb_at(dense, left + k, column));
        }
        total = OF_T(sum)(total, sum);
    }
    return total;
}

static inline void OF_T(store_element)(EBB_ARRAY(T, 2) out, int64_t row, int64_t column, T alpha,
                                       T product, T beta) {
    T old = beta;
    if (!OF_T(is_zero)(beta))
        old = ebb_at(out, row, column);
    ebb_at(out, row, column) = OF_T(blend)(alpha, product, beta, old);
}

/* An item makes one element. On a GPU, neighbours share a value, and read along a dense row. */
EBB_KERNEL(OF_T(sparse_product), (row, column), PRODUCT_PARAMETERS) {
    const T factor = OF_T(value_of)(alpha);
    const int64_t height = blocks.dims[1], block_row = row_of_blocks(row, height);
    const T product = OF_T(sum_entries)(pattern, blocks, dense, faults, factor,
                                        entries_of_row(pattern, block_row, faults), 1,
                                        row - block_row * height, column);
    OF_T(store_element)(out, row, column, factor, product, OF_T(value_of)(beta));
}

/* For a GPU, and one column. Each row of elements has 2^log_lanes neighbouring items, which take
 * its entries in turn, and so read them side by side. Long rows are listed, and then the whole
 * group takes one after another. */
EBB_GROUP_KERNEL(OF_T(sparse_vector_product), (group), (GROUP_ITEMS), PRODUCT_PARAMETERS,
                 int32_t log_lanes, EBB_SHARED(T, GROUP_ITEMS) sums,
                 EBB_SHARED(int32_t, GROUP_ITEMS) long_rows, EBB_SHARED(int32_t, 1) long_count) {
    const T factor = OF_T(value_of)(alpha), old_factor = OF_T(value_of)(beta);
    const int64_t top = group * (GROUP_ITEMS >> log_lanes), height = blocks.dims[1];
    const int lanes = 1 << log_lanes;
    EBB_PER_ITEM(bool, stores);
    EBB_EACH_ITEM (item) {
        if (item == 0)
            ebb_at(long_count, 0) = 0;
    }
    EBB_EACH_ITEM (item) {
        const int64_t row = top + (item >> log_lanes), lane = item & (lanes - 1);
        ebb_mine(stores) = false;
        if (row >= out.dims[0])
            continue;
        const int64_t block_row = row_of_blocks(row, height);
        entry_span span = entries_of_row(pattern, block_row, faults);
        if (span.end - span.start > MOST_ENTRIES_OF_AN_ITEM * lanes) {
            if (lane == 0)
                ebb_at(long_rows, ebb_atomic_add(ebb_at(long_count, 0), 1)) = (int32_t)(row - top);
            continue;
        }
        span.start += lane;
        ebb_at(sums, item) = OF_T(sum_entries)(pattern, blocks, dense, faults, factor, span, lanes,
                                               row - block_row * height, 0);
        ebb_mine(stores) = lane == 0;
    }
    EBB_EACH_ITEM (item) {
        if (!ebb_mine(stores))
            continue;
        T product = ebb_at(sums, item);
        for (int lane = 1; lane < lanes; lane++)
            product = OF_T(sum)(product, ebb_at(sums, item + lane));
        OF_T(store_element)(out, top + (item >> log_lanes), 0, factor, product, old_factor);
    }

    for (int i = 0; i < ebb_at(long_count, 0); i++) {
        const int64_t row = top + ebb_at(long_rows, i), block_row = row_of_blocks(row, height);
        EBB_EACH_ITEM (item) {
            entry_span span = entries_of_row(pattern, block_row, faults);
            span.start += item;
            ebb_at(sums, item) = OF_T(sum_entries)(pattern, blocks, dense, faults, factor, span,
                                                   GROUP_ITEMS, row - block_row * height, 0);
        }
        for (int half = GROUP_ITEMS / 2; half > 0; half /= 2) {
            EBB_EACH_ITEM (item) {
                if (item < half)
                    ebb_at(sums, item) = OF_T(sum)(ebb_at(sums, item), ebb_at(sums, item + half));
            }
        }
        EBB_EACH_ITEM (item) {
            if (item == 0)
                OF_T(store_element)(out, row, 0, factor, ebb_at(sums, 0), old_factor);
        }
    }
}

#undef T
