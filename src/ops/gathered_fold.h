/* Reducing views on the CPU whose rows are too short, or whose axes are too many, for a kernel. */
#ifndef EBB_OPS_GATHERED_FOLD_H
#define EBB_OPS_GATHERED_FOLD_H

#include "builtin/slabs.h"

/* As ebb_fold_all, for slabs that are merged and not cut. Each leaf's elements are first copied
 * side by side, so the result has the bits of a dense copy's. */
void ebb_fold_gathered(ebb_internal_kernel *kernel, const ebb_slabs *slabs,
                       const ebb_array *result);

#endif
