/* Launching a kernel that is chosen at run time, and so has no inline launch. */
#ifndef EBB_LAUNCH_BIND_H
#define EBB_LAUNCH_BIND_H

#include "launch/job.h"

/* Binds the arguments by the kernel's table, and runs the job, which lacks only those. There is a
 * pointer to each array and value in turn. The caller has checked and ordered the arrays, and the
 * range is not empty. An array may be of any type of the declared size. */
ebb_status ebb_bind_and_run(ebb_job job, const void *const arguments[]);

#endif
