/* Sparse matrices in compressed rows (CSR), or in compressed rows of dense blocks (BSR). The calls
 * follow the rules in <ebbpool/ops.h>.
 *
 * A product checks each index that it reads. A bad one touches nothing outside an array, and leaves
 * the output's values unspecified. On the CPU the call then fails. On a device the next wait for
 * the output's stream does. The message names the index and its position. */
#ifndef EBBPOOL_SPARSE_H
#define EBBPOOL_SPARSE_H

#include <ebbpool/blas.h>

/** A view of three arrays, which owns nothing. Row i has the entries from row_starts[i] up to
 *  row_starts[i + 1], in any order of columns. Entries with the same column add up. In BSR, the
 *  entries are blocks, and both arrays of indices count in blocks. */
typedef struct ebb_sparse {
    ebb_array row_starts; /**< I32 or I64, from 0. One more than there are rows. */
    ebb_array columns;    /**< Of the same type. One for each entry. */
    ebb_array values;     /**< A vector for CSR. For BSR, entries x block rows x block columns. */
    int64_t column_count; /**< In elements, for BSR too. */
} ebb_sparse;

/** Checks the types and the dims, and reads no element. */
EBB_INTERNAL_API ebb_sparse ebb_csr(ebb_array row_starts, ebb_array columns, ebb_array values,
                                    int64_t column_count);

/** Likewise. `blocks` is count x r x c, and `column_count` is a multiple of c. */
EBB_INTERNAL_API ebb_sparse ebb_bsr(ebb_array row_starts, ebb_array columns, ebb_array blocks,
                                    int64_t column_count);

/** The matrix with values[i] at rows[i] and columns[i]. Its columns are sorted in each row, and
 *  repeats are summed in the order of their positions. The three vectors may be on any devices. The
 *  matrix's arrays are the scope's, and have their types. Waits, and keeps its temporaries in the
 *  twin of the scope's pool. A bad index fails the call itself, on a device too. */
EBB_INTERNAL_API ebb_sparse ebb_csr_from_triplets(ebb_scope scope, ebb_array rows,
                                                  ebb_array columns, ebb_array values,
                                                  int64_t row_count, int64_t column_count);

/** A transposed copy of a CSR or BSR matrix, with sorted columns, likewise. It does not conjugate,
 * and keeps repeats apart. */
EBB_INTERNAL_API ebb_sparse ebb_sparse_transpose(ebb_scope scope, ebb_sparse a);

/** In elements, for BSR too. */
EBB_INTERNAL_API int64_t ebb_sparse_row_count(ebb_sparse a);

/** y = alpha * a x + beta * y, for F32, F64, C64 and C128. If beta is 0, y is not read, and if
 *  alpha is 0, neither x nor a's values are. y may not overlap an input. */
EBB_INTERNAL_API ebb_status ebb_spmv(ebb_array y, ebb_coefficient alpha, ebb_sparse a, ebb_array x,
                                     ebb_coefficient beta);

/** c = alpha * a b + beta * c, likewise, where b and c are dense matrices. */
EBB_INTERNAL_API ebb_status ebb_spmm(ebb_array c, ebb_coefficient alpha, ebb_sparse a, ebb_array b,
                                     ebb_coefficient beta);

/* Internals. */

EBB_INTERNAL_API ebb_sparse ebb_internal_csr_from_triplets(ebb_scope scope, ebb_array rows,
                                                           ebb_array columns, ebb_array values,
                                                           int64_t row_count, int64_t column_count,
                                                           const char *site);
EBB_INTERNAL_API ebb_sparse ebb_internal_sparse_transpose(ebb_scope scope, ebb_sparse a,
                                                          const char *site);

#define ebb_csr_from_triplets(...) ebb_internal_csr_from_triplets(__VA_ARGS__, EBB_INTERNAL_SITE)
#define ebb_sparse_transpose(...) ebb_internal_sparse_transpose(__VA_ARGS__, EBB_INTERNAL_SITE)
#define ebb_spmv(y, alpha, a, x, beta) \
    ebb_spmv(y, EBB_INTERNAL_COEFFICIENT(alpha), a, x, EBB_INTERNAL_COEFFICIENT(beta))
#define ebb_spmm(c, alpha, a, b, beta) \
    ebb_spmm(c, EBB_INTERNAL_COEFFICIENT(alpha), a, b, EBB_INTERNAL_COEFFICIENT(beta))

#endif
