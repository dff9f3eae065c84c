/* gemv for a real type T. Included once for each. */
EBB_KERNEL_FILE(EBB_ROOT "src/ops/blas/gemv_of_t.h");

/* The result is y itself, whose old value goes in with the first term of its row. A coefficient of
 * 0 leaves out whatever it multiplies, NaN included. */
EBB_REDUCTION(OF_T(gemv), (i, k), T, EBB_SUM, const EBB_ARRAY(T, 2) a, const EBB_ARRAY(T, 1) x,
              const EBB_ARRAY(T, 2) y_as_column, COEFFICIENT alpha, COEFFICIENT beta) {
    const T factor = OF_T(value_of)(alpha), old_factor = OF_T(value_of)(beta);
    const T old = old_factor * OF_T(or_zero)(old_factor != 0, ebb_at(y_as_column, i, 0));
    const T product = OF_T(or_zero)(factor != 0, ebb_at(a, i, k) * ebb_at(x, k));
    return factor * product + OF_T(or_zero)(k == 0, old);
}

#undef T
