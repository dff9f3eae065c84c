/* The matrix routines for a type T. Included once for each. */
EBB_KERNEL_FILE(EBB_ROOT "src/ops/kernels/matrix_of_t.h");

#include "ops/kernels/coefficient.h"

/* With a beta of 0, whatever the output held is left out, NaN included. */
static inline T OF_T(blend)(T alpha, T product, T beta, T old) {
    T scaled = OF_T(times)(alpha, product);
    if (OF_T(is_zero)(beta))
        return scaled;
    return OF_T(plus)(scaled, OF_T(times)(beta, old));
}

#if T_IS_REAL
EBB_KERNEL(OF_T(gemv), (i), EBB_ARRAY(T, 1) y, const EBB_ARRAY(T, 2) a, const EBB_ARRAY(T, 1) x,
           COEFFICIENT alpha, COEFFICIENT beta) {
    const T factor = OF_T(value_of)(alpha);
    const stretch whole = {0, factor == 0 ? 0 : x.dims[0], LANES(T)};
    T product;
    FOLD(T, product, whole, 0, OF_T(plus), ebb_at(a, i, k) * ebb_at(x, k));
    ebb_at(y, i) = OF_T(blend)(factor, product, OF_T(value_of)(beta), ebb_at(y, i));
}
#endif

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
    T tile[TILE_ROWS][TILE_COLUMNS(T)];
    EACH_IN_TILE (T)
        tile[i][j] = OF_T(zero)();

    for (int64_t k = 0; fits && k < depth; k++)
        EACH_IN_TILE (T)
            ADD_PRODUCT(left + j);
    for (int64_t k = 0; !fits && k < depth; k++)
        EACH_IN_TILE (T)
            ADD_PRODUCT(at_most(j, b.dims[1] - 1));

    EACH_IN_TILE (T) {
        if (top + i < c.dims[0] && left + j >= own && left + j < c.dims[1])
            ebb_at(c, top + i, left + j, 0) = OF_T(blend)(factor, tile[i][j], OF_T(value_of)(beta),
                                                          ebb_at(c, top + i, left + j, 0));
    }
}

#undef T
