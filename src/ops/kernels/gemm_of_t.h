/* gemm for a type T. Included once for each. */
EBB_KERNEL_FILE(EBB_ROOT "src/ops/kernels/gemm_of_t.h");

/* With a beta of 0, whatever the output held is left out, NaN included. */
static inline T OF_T(blend)(T alpha, T product, T beta, T old) {
    T scaled = OF_T(times)(alpha, product);
    if (OF_T(is_zero)(beta))
        return scaled;
    return OF_T(plus)(scaled, OF_T(times)(beta, old));
}

/* Each item keeps a tile of c in registers. A tile at the right edge is moved back inside, and one
 * that still does not fit repeats the last row or column. Only the item's own part is stored.
 *
 * c and a have a last axis of one element, so that only b's strides decide which loop runs. */
EBB_KERNEL(OF_T(gemm), (tile_row, tile_column), EBB_ARRAY(T, 3) c, const EBB_ARRAY(T, 3) a,
           const EBB_ARRAY(T, 2) b, COEFFICIENT alpha, COEFFICIENT beta) {
    const T factor = OF_T(value_of)(alpha);
    const int64_t depth = OF_T(is_zero)(factor) ? 0 : b.dims[0];
    const int64_t top = tile_row * TILE_ROWS;
    const int64_t own = tile_column * TILE_COLUMNS(T);
    const bool fits = b.dims[1] >= TILE_COLUMNS(T);
    const int64_t left = fits ? at_most(own, b.dims[1] - TILE_COLUMNS(T)) : 0;
    T tile[TILE_ROWS][TILE_COLUMNS(T)], totals[TILE_ROWS][TILE_COLUMNS(T)];
    EACH_IN_TILE (T)
        tile[i][j] = totals[i][j] = OF_T(zero)();

    for (int64_t start = 0; start < depth; start += RUN) {
        const int64_t end = at_most(start + RUN, depth);
        for (int64_t k = start; fits && k < end; k++)
            EACH_IN_TILE (T)
                ADD_PRODUCT(left + j);
        for (int64_t k = start; !fits && k < end; k++)
            EACH_IN_TILE (T)
                ADD_PRODUCT(at_most(j, b.dims[1] - 1));
        if (end < depth)
            EACH_IN_TILE (T)
                CARRY(totals[i][j], tile[i][j]);
    }
    if (depth > RUN)
        EACH_IN_TILE (T)
            tile[i][j] = OF_T(plus)(totals[i][j], tile[i][j]);

    EACH_IN_TILE (T) {
        if (top + i < c.dims[0] && left + j >= own && left + j < c.dims[1])
            ebb_at(c, top + i, left + j, 0) = OF_T(blend)(factor, tile[i][j], OF_T(value_of)(beta),
                                                          ebb_at(c, top + i, left + j, 0));
    }
}

static inline T OF_T(padded)(const EBB_ARRAY(T, 2) matrix, int64_t row, int64_t column) {
    if (row < matrix.dims[0] && column < matrix.dims[1])
        return ebb_at(matrix, row, column);
    return OF_T(zero)();
}

/* Tiles of a and b, SIDE deep, pass through shared memory. Neighbouring items load along whichever
 * axis runs along memory. An item's own elements lie SIDE apart, so that neighbours use different
 * banks. */
EBB_GROUP_KERNEL(OF_T(tiled_gemm), (square_row, square_column), (SIDE, SIDE), EBB_ARRAY(T, 2) c,
                 const EBB_ARRAY(T, 2) a, const EBB_ARRAY(T, 2) b, COEFFICIENT alpha,
                 COEFFICIENT beta, EBB_SHARED(T, SIDE, SHARED_COLUMNS(T)) a_tile,
                 EBB_SHARED(T, SIDE, SHARED_COLUMNS(T)) b_tile) {
    const T factor = OF_T(value_of)(alpha);
    const int64_t depth = OF_T(is_zero)(factor) ? 0 : b.dims[0];
    const int64_t top = square_row * SQUARE(T), left = square_column * SQUARE(T);
    const bool a_lies_along_depth = a.strides[1] < a.strides[0];
    const bool b_lies_along_depth = b.strides[0] < b.strides[1];
    EBB_PER_ITEM(T, sums[OWN(sizeof(T))][OWN(sizeof(T))]);
    EBB_PER_ITEM(T, totals[OWN(sizeof(T))][OWN(sizeof(T))]);
    EBB_EACH_ITEM (i, j) {
        EACH_OF_OWN (T)
            ebb_mine(sums[r][s]) = ebb_mine(totals[r][s]) = OF_T(zero)();
    }
    for (int64_t start = 0; start < depth; start += SIDE) {
        EBB_EACH_ITEM (i, j) {
            const int64_t a_step = a_lies_along_depth ? j : i, b_step = b_lies_along_depth ? j : i;
            const int64_t row = i + j - a_step, column = i + j - b_step;
            for (int part = 0; part < SQUARE(T); part += SIDE) {
                IN_SHARED(T, a_tile, a_step, row, part) =
                    OF_T(padded)(a, top + part + row, start + a_step);
                IN_SHARED(T, b_tile, b_step, column, part) =
                    OF_T(padded)(b, start + b_step, left + part + column);
            }
        }
        EBB_EACH_ITEM (i, j) {
            if (start % RUN == 0 && start > 0)
                EACH_OF_OWN (T)
                    CARRY(ebb_mine(totals[r][s]), ebb_mine(sums[r][s]));
            for (int k = 0; k < SIDE; k++)
                EACH_OF_OWN (T)
                    ebb_mine(sums[r][s]) = OF_T(plus_product)(ebb_mine(sums[r][s]),
                                                              IN_SHARED(T, a_tile, k, i, r * SIDE),
                                                              IN_SHARED(T, b_tile, k, j, s * SIDE));
        }
    }
    EBB_EACH_ITEM (i, j) {
        EACH_OF_OWN (T) {
            const int64_t row = top + i + (int64_t)r * SIDE, column = left + j + (int64_t)s * SIDE;
            const T product = OF_T(plus)(ebb_mine(totals[r][s]), ebb_mine(sums[r][s]));
            if (row < c.dims[0] && column < c.dims[1])
                ebb_at(c, row, column) =
                    OF_T(blend)(factor, product, OF_T(value_of)(beta), ebb_at(c, row, column));
        }
    }
}

#undef T
