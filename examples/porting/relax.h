/* The solver's four passes as one kernel, which needs no temporary. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("porting/relax.h");

EBB_REDUCTION(relax, (row, column), float, EBB_SUM, EBB_ARRAY(float, 2) next,
              const EBB_ARRAY(float, 2) u) {
    const int64_t i = row + 1, j = column + 1;
    float mean = 0.25F * (ebb_at(u, i - 1, j) + ebb_at(u, i + 1, j) + ebb_at(u, i, j - 1) +
                          ebb_at(u, i, j + 1));
    float change = mean - ebb_at(u, i, j);
    ebb_at(next, i, j) = mean;
    return change * change;
}
