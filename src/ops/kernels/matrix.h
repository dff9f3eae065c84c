#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/kernels/matrix.h");

#include "ops/kernels/common.h"

#define TILE_ROWS 4
#define GPU_TILE_COLUMNS 4
#define CPU_TILE_BYTES 128
#define TILE_COLUMNS(T) (LANES(T) == 1 ? GPU_TILE_COLUMNS : CPU_TILE_BYTES / (int)sizeof(T))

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

#define T_IS_REAL 1
#define T float
#include "ops/kernels/matrix_of_t.h"
#if EBB_HAS_F64
#define T double
#include "ops/kernels/matrix_of_t.h"
#endif

#undef T_IS_REAL
#define T_IS_REAL 0
#define T ebb_c64
#include "ops/kernels/matrix_of_t.h"
#if EBB_HAS_F64
#define T ebb_c128
#include "ops/kernels/matrix_of_t.h"
#endif
