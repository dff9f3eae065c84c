#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/sparse/product_kernels.h");

#include "ops/blas/kernel_sums.h"
#include "ops/sparse/pattern_kernels.h"
#include "ops/sparse/run.h"

/* The items of a GPU's group. */
#define GROUP_ITEMS 128

/* A row that would take each of its items more entries than this is left to the whole group. */
#define MOST_ENTRIES_OF_AN_ITEM 32

#define PRODUCT_PARAMETERS                                                           \
    EBB_ARRAY(T, 2)                                                                  \
    out, PATTERN pattern, const EBB_ARRAY(T, 3) blocks, const EBB_ARRAY(T, 2) dense, \
        COEFFICIENT alpha, COEFFICIENT beta, FAULTS faults

/* A GPU takes long to divide, and CSR need not. */
static inline int64_t row_of_blocks(int64_t row_of_elements, int64_t height) {
    return height == 1 ? row_of_elements : row_of_elements / height;
}

#define T float
#include "ops/sparse/product_of_t.h"
#define T ebb_c64
#include "ops/sparse/product_of_t.h"

#if EBB_HAS_F64
#define T double
#include "ops/sparse/product_of_t.h"
#define T ebb_c128
#include "ops/sparse/product_of_t.h"
#endif
