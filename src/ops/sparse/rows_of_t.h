/* CSR times a vector, for elements of type T, which are as wide as Bits, and indices of type Index.
 * Included once for each pair.
 *
 * Term k of a row goes to lane k % 4, and the total is (lane 0 + lane 2) + (lane 1 + lane 3). The
 * three ways to make it all give the same bits, so the choice between them may depend on the
 * neighbouring rows. */

typedef T NAMED(lanes) EBB_VECTOR_OF(T, LANES);
typedef Bits NAMED(mask) EBB_VECTOR_OF(Bits, LANES);
typedef Index NAMED(indices) EBB_VECTOR_OF(Index, 32 / sizeof(Index));
#define Lanes NAMED(lanes)
#define Mask NAMED(mask)
#define Indices NAMED(indices)

typedef struct {
    const Index *starts, *columns;
    const T *values, *x;
    T *y;
    T alpha, beta;
    bool has_beta;
} NAMED(operands);
#define Operands NAMED(operands)

INLINE Lanes NAMED(four_terms)(const Operands *o, size_t entry) {
    size_t columns[LANES];
    read_columns(columns, o->columns + entry, sizeof(Index));
    return *(const Lanes *)(o->values + entry) *
           (Lanes){o->x[columns[0]], o->x[columns[1]], o->x[columns[2]], o->x[columns[3]]};
}

INLINE T NAMED(term)(const Operands *o, size_t entry) {
    return o->values[entry] * o->x[o->columns[entry]];
}

INLINE void NAMED(prefetch)(const Operands *o, size_t entry) {
    ebb_prefetch_beyond(o->values + entry, EBB_PREFETCH_BYTES);
    ebb_prefetch_beyond(o->columns + entry, NEXT_WINDOW * sizeof(Index));
}

INLINE void NAMED(store)(const Operands *o, size_t row, T total) {
    if (EBB_INTERNAL_LIKELY(!o->has_beta))
        o->y[row] = o->alpha * total;
    else
        o->y[row] = o->alpha * total + o->beta * o->y[row];
}

/* For rows of like lengths, whose branches the processor predicts. */
INLINE void NAMED(multiply_exactly)(const Operands *o, size_t row) {
    const size_t end = (size_t)o->starts[row + 1];
    size_t entry = (size_t)o->starts[row];
    Lanes sums = {0};
    NAMED(prefetch)(o, entry);
    for (; entry + LANES <= end; entry += LANES)
        sums += NAMED(four_terms)(o, entry);
    T even = sums[0], odd = sums[1], third = sums[2];
    if (entry < end) {
        even += NAMED(term)(o, entry);
        if (entry + 1 < end) {
            odd += NAMED(term)(o, entry + 1);
            if (entry + 2 < end)
                third += NAMED(term)(o, entry + 2);
        }
    }
    NAMED(store)(o, row, (even + third) + (odd + sums[3]));
}

/* For rows of unlike lengths, where each branch is a guess. The last eight terms may reach into the
 * next rows, and a mask drops those. Gives the first row that the window has too few entries for.
 */
APART size_t NAMED(multiply_by_masks)(const Operands *given, size_t rows) {
    static const Bits masks[4 * LANES] = {-1, -1, -1, -1, -1, -1, -1, -1};
    const Operands o = *given;
    const Index last_end = o.starts[rows] - 2 * LANES;
    size_t row = 0;
    for (; o.starts[row + 1] <= last_end; row++) {
        const size_t end = (size_t)o.starts[row + 1];
        size_t entry = (size_t)o.starts[row];
        Lanes sums = {0};
        NAMED(prefetch)(&o, entry);
        for (; entry + 2 * LANES < end; entry += LANES)
            sums += NAMED(four_terms)(&o, entry);
        const Mask *mask = (const Mask *)(masks + 2 * LANES - (end - entry));
        sums += (Lanes)((Mask)NAMED(four_terms)(&o, entry) & mask[0]);
        sums += (Lanes)((Mask)NAMED(four_terms)(&o, entry + LANES) & mask[1]);
        sums += SHUFFLED(sums, sums, 2, 3, 0, 1);
        NAMED(store)(&o, row, sums[0] + sums[1]);
    }
    return row;
}

/* A *band* is rows of one length, each of which has the columns of the one above, plus 1. Most of a
 * stencil's matrix is bands. This tells whether the band of a row goes on for so many more. They
 * must have at least a vector of columns between them. */
INLINE bool NAMED(band_goes_on)(const Operands *o, size_t row, size_t more, size_t length) {
    const size_t at_once = sizeof(Indices) / sizeof(Index), start = (size_t)o->starts[row];
    UNROLLED for (size_t i = 2; i <= more + 1;
                  i++) if ((size_t)o->starts[row + i] != start + i * length) return false;
    const Index *columns = o->columns + start, *last = columns + more * length - at_once;
    Indices misses = (*(const Indices *)(last + length) - *(const Indices *)last) ^ 1;
    for (; columns < last; columns += at_once)
        misses |= (*(const Indices *)(columns + length) - *(const Indices *)columns) ^ 1;
    return is_all_zero(&misses);
}

/* Most rows that start no band fail the test of one column. */
INLINE bool NAMED(starts_band)(const Operands *o, size_t row, size_t rows) {
    const size_t start = (size_t)o->starts[row], length = (size_t)o->starts[row + 1] - start;
    return row + LANES <= rows && length >= SHORTEST_BAND_ROW &&
           (size_t)o->starts[row + 2] > start + length &&
           o->columns[start + length] - 1 == o->columns[start] &&
           NAMED(band_goes_on)(o, row, LANES - 1, length);
}

/* Here a vector has one element for each of four rows. So x is read without a gather, and the
 * values are transposed instead. */
INLINE Lanes NAMED(totals_of_four_rows)(const T *values, const Index *columns, const T *x,
                                        size_t length) {
    Lanes sums[LANES] = {{0}};
    size_t k = 0;
    for (; k + LANES <= length; k += LANES) {
        Lanes rows[LANES], pairs[LANES];
        UNROLLED for (size_t i = 0; i < LANES; i++) rows[i] =
            *(const Lanes *)(values + i * length + k);
        UNROLLED for (size_t i = 0; i < LANES; i += 2) {
            pairs[i] = SHUFFLED(rows[i], rows[i + 1], 0, 4, 2, 6);
            pairs[i + 1] = SHUFFLED(rows[i], rows[i + 1], 1, 5, 3, 7);
        }
        UNROLLED for (size_t i = 0; i < 2; i++) {
            sums[i] +=
                SHUFFLED(pairs[i], pairs[i + 2], 0, 1, 4, 5) * *(const Lanes *)(x + columns[k + i]);
            sums[i + 2] += SHUFFLED(pairs[i], pairs[i + 2], 2, 3, 6, 7) *
                           *(const Lanes *)(x + columns[k + i + 2]);
        }
    }
    UNROLLED for (size_t i = 0; i < LANES - 1; i++) {
        const T *top = values + k + i;
        if (k + i < length)
            sums[i] += (Lanes){top[0], top[length], top[2 * length], top[3 * length]} *
                       *(const Lanes *)(x + columns[k + i]);
    }
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

INLINE size_t NAMED(multiply_band_of)(const Operands *o, size_t row, size_t rows, size_t length) {
    size_t entry = (size_t)o->starts[row];
    const Index *columns = o->columns + entry;
    const T *x = o->x;
    do {
        for (size_t k = 0; k < LANES * length; k += EBB_LINE / sizeof(T))
            ebb_prefetch_beyond(o->values + entry + k, EBB_PREFETCH_BYTES);
        for (size_t k = 0; k < LANES * length; k += EBB_LINE / sizeof(Index))
            ebb_prefetch_beyond(o->columns + entry + k, NEXT_WINDOW * sizeof(Index));
        const Lanes scaled =
            o->alpha * NAMED(totals_of_four_rows)(o->values + entry, columns, x, length);
        Lanes *y = (Lanes *)(o->y + row);
        if (EBB_INTERNAL_LIKELY(!o->has_beta))
            *y = scaled;
        else
            *y = scaled + o->beta * *y;
        row += LANES;
        x += LANES;
        entry += LANES * length;
    } while (row + LANES <= rows && NAMED(band_goes_on)(o, row - 1, LANES, length));
    return row;
}

/* Takes four rows at a time for as long as the band goes on, and gives the next row. In a short row
 * the loops would cost more than the terms, so the usual stencils get their own. */
APART size_t NAMED(multiply_band)(const Operands *given, size_t row, size_t rows) {
    const Operands o = *given;
    const size_t length = (size_t)(o.starts[row + 1] - o.starts[row]);
    switch (length) {
    case 3:
        return NAMED(multiply_band_of)(&o, row, rows, 3);
    case 5:
        return NAMED(multiply_band_of)(&o, row, rows, 5);
    case 7:
        return NAMED(multiply_band_of)(&o, row, rows, 7);
    default:
        return NAMED(multiply_band_of)(&o, row, rows, length);
    }
}

INLINE bool NAMED(has_like_rows)(const Index *starts, size_t rows) {
    int changes = 0;
    if (rows <= SAMPLED_ROWS)
        return false;
    for (size_t row = 0; row < SAMPLED_ROWS; row++)
        changes += starts[row + 2] - starts[row + 1] != starts[row + 1] - starts[row];
    return changes <= SAMPLED_ROWS / 3;
}

EBB_SPARSE_TARGET static void NAMED(multiply)(const ebb_window *window) {
    Operands o = {window->row_starts, window->columns, (const T *)window->values,
                  (const T *)window->dense, .y = (T *)window->out};
    memcpy(&o.alpha, &window->alpha, sizeof(T));
    memcpy(&o.beta, &window->beta, sizeof(T));
    o.has_beta = o.beta != 0;
    const Operands own = o; /* No call can change this copy, so it stays in registers. */
    const size_t rows = window->rows;
    size_t row = NAMED(has_like_rows)(own.starts, rows) ? 0 : NAMED(multiply_by_masks)(&o, rows);
    while (row < rows) {
        if (NAMED(starts_band)(&own, row, rows))
            row = NAMED(multiply_band)(&o, row, rows);
        else
            NAMED(multiply_exactly)(&own, row++);
    }
}

#undef Mask
#undef Indices
#undef Lanes
#undef Operands
#undef Index
