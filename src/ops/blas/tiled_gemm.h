/* A GPU's gemm for a type T, under the name TILED_GEMM. It keeps totals only if it CARRIES. */
EBB_KERNEL_FILE(EBB_ROOT "src/ops/blas/tiled_gemm.h");

/* Tiles of a and b, SIDE deep, pass through shared memory. Neighbouring items load along whichever
 * axis runs along memory. An item's own elements lie SIDE apart, so that neighbours use different
 * banks. */
EBB_GROUP_KERNEL(TILED_GEMM, (number, square_row, square_column), (SIDE, SIDE), EBB_ARRAY(T, 3) c,
                 const EBB_ARRAY(T, 3) a, const EBB_ARRAY(T, 3) b, COEFFICIENT alpha,
                 COEFFICIENT beta, EBB_VALUE(ebb_batch) batch,
                 EBB_SHARED(T, SIDE, SHARED_COLUMNS(T)) a_tile,
                 EBB_SHARED(T, SIDE, SHARED_COLUMNS(T)) b_tile) {
    const ebb_offsets at = ebb_offsets_in(batch, number);
    const T factor = OF_T(value_of)(alpha);
    const int64_t depth = OF_T(is_zero)(factor) ? 0 : b.dims[1];
    const int64_t top = square_row * SQUARE(T), left = square_column * SQUARE(T);
    const bool a_lies_along_depth = a.strides[2] < a.strides[1];
    const bool b_lies_along_depth = b.strides[1] < b.strides[2];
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
                    OF_T(padded)(a, at.a, top + part + row, start + a_step);
                IN_SHARED(T, b_tile, b_step, column, part) =
                    OF_T(padded)(b, at.b, start + b_step, left + part + column);
            }
        }
        EBB_EACH_ITEM (i, j) {
            if (CARRIES && start % RUN == 0 && start > 0)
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
            T product = ebb_mine(sums[r][s]);
            if (CARRIES)
                product = OF_T(sum)(ebb_mine(totals[r][s]), product);
            if (row < c.dims[1] && column < c.dims[2])
                ebb_at(c, at.c, row, column) = OF_T(blend)(factor, product, OF_T(value_of)(beta),
                                                           ebb_at(c, at.c, row, column));
        }
    }
}

#undef TILED_GEMM
#undef CARRIES
