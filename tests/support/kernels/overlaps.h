/* Structs whose fields may be views of one array. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/overlaps.h");

EBB_DEFINE_STRUCT(grid, EBB_ARRAY(float, 1) interior, EBB_ARRAY(float, 1) whole);
EBB_DEFINE_STRUCT(level, EBB_ARRAY(uint8_t, 1) bytes, EBB_STRUCT(grid) cells,
                  const EBB_ARRAY(float, 2) rows);
EBB_DEFINE_STRUCT(factors, const EBB_ARRAY(float, 1) left, const EBB_ARRAY(float, 1) right);

EBB_KERNEL(raise_interior, (i), EBB_STRUCT(grid) cells) {
    ebb_at(cells.interior, i) += 1;
}
