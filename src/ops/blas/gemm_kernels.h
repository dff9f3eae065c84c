#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/blas/gemm_kernels.h");

#include "ops/blas/batch_kernels.h"
#include "ops/blas/kernel_sums.h"

/* On a CPU, an item makes a tile of c in vector registers. */
#define TILE_ROWS 4
#define TILE_BYTES 128
#define TILE_COLUMNS(T) (TILE_BYTES / (int)sizeof(T))

/* On a GPU, a group of SIDE x SIDE items makes a square of c, and each item OWN x OWN elements of
 * it. */
#define SIDE 16
#define OWN(element_size) ((element_size) > 8 ? 2 : 4)
#define SQUARE(T) (SIDE * OWN(sizeof(T)))
#define EACH_OF_OWN(T)                                \
    UNROLLED for (int r = 0; r < OWN(sizeof(T)); r++) \
        UNROLLED for (int s = 0; s < OWN(sizeof(T)); s++)

/* Items that fill one column of a tile in shared memory should use different banks. So a tile of
 * floats has a spare column. Wider elements are shuffled within their row instead, since with a
 * spare the two tiles would pass 16 KiB, which is Metal's limit under shader validation. */
#define SHARED_COLUMNS(T) (SQUARE(T) + (sizeof(T) <= 4))
#define IN_SHARED(T, tile, k, item, part) \
    ebb_at(tile, k, ((int)(item) ^ (sizeof(T) <= 4 ? 0 : (int)(k))) + (part))

/* The products that are added one after another. Their sum is then carried to a total, and
 * what the total's rounding lost starts the next sum (Kahan, 1965), so the error does not grow with
 * the depth. */
#define RUN 512

/* On a GPU the totals take so many registers that fewer groups run at once. So up to this depth, it
 * has a kernel without them. */
#define MOST_WITHOUT_CARRY 4096

#define CARRY(total, added)                            \
    do {                                               \
        const T new_total = OF_T(sum)(total, added);   \
        (added) = OF_T(lost)(total, added, new_total); \
        (total) = new_total;                           \
    } while (0)

#define EACH_IN_TILE(T)                 \
    for (int i = 0; i < TILE_ROWS; i++) \
        for (int j = 0; j < TILE_COLUMNS(T); j++)
#define ADD_PRODUCT(column)                                                                        \
    tile[i][j] = OF_T(plus_product)(tile[i][j], ebb_at(a, at.a, at_most(top + i, rows - 1), k, 0), \
                                    ebb_at(b, at.b, k, column))

#define T float
#include "ops/blas/gemm_of_t.h"
#if EBB_HAS_F64
#define T double
#include "ops/blas/gemm_of_t.h"
#endif

#define T ebb_c64
#include "ops/blas/gemm_of_t.h"
#if EBB_HAS_F64
#define T ebb_c128
#include "ops/blas/gemm_of_t.h"
#endif
