#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/kernels/gemm.h");

#include "ops/kernels/coefficient.h"

/* On a CPU, an item makes a tile of c in vector registers. */
#define TILE_ROWS 4
#define TILE_BYTES 128
#define TILE_COLUMNS(T) (TILE_BYTES / (int)sizeof(T))

/* On a GPU, a group of SIDE x SIDE items makes a square of c, and each item OWN x OWN elements of
 * it. The two tiles in shared memory then take under 17 KiB. */
#define SIDE 16
#define OWN(element_size) ((element_size) > 8 ? 2 : 4)
#define SQUARE(T) (SIDE * OWN(sizeof(T)))
#define EACH_OF_OWN(T)                                \
    UNROLLED for (int r = 0; r < OWN(sizeof(T)); r++) \
        UNROLLED for (int s = 0; s < OWN(sizeof(T)); s++)

#define EACH_IN_TILE(T)                 \
    for (int i = 0; i < TILE_ROWS; i++) \
        for (int j = 0; j < TILE_COLUMNS(T); j++)
#define ADD_PRODUCT(column)                                                                  \
    tile[i][j] =                                                                             \
        OF_T(plus)(tile[i][j], OF_T(times)(ebb_at(a, at_most(top + i, a.dims[0] - 1), k, 0), \
                                           ebb_at(b, k, column)))

static inline int64_t at_most(int64_t value, int64_t limit) {
    return value < limit ? value : limit;
}

#define T float
#include "ops/kernels/gemm_of_t.h"
#if EBB_HAS_F64
#define T double
#include "ops/kernels/gemm_of_t.h"
#endif

#define T ebb_c64
#include "ops/kernels/gemm_of_t.h"
#if EBB_HAS_F64
#define T ebb_c128
#include "ops/kernels/gemm_of_t.h"
#endif
