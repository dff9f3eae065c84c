/* nrm2, which differs from the other reductions in taking a root at the end. */
#ifndef EBB_OPS_NORM_H
#define EBB_OPS_NORM_H

#include "loops/work.h"

/* For checked work with the formula for scaled squares, and an x that is not empty. On the CPU the
 * result may be plain memory. */
ebb_status ebb_find_norm(const ebb_work *work, const ebb_array *result, const ebb_array *x);

#endif
