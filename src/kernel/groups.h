/* What is asked of a group kernel before it runs. */
#ifndef EBB_KERNEL_GROUPS_H
#define EBB_KERNEL_GROUPS_H

#include "kernel/job.h"

static inline size_t ebb_group_items(const ebb_internal_group *group) {
    return (size_t)(group->sides[0] * group->sides[1] * group->sides[2]);
}

/* Fails if the group or its shared memory is too large for the device, or if the body breaks one of
 * the rules of phases.h. */
ebb_status ebb_check_group_kernel(ebb_internal_kernel *kernel, const ebb_device *device);

/* Fails if a compiled entry cannot have that many items, since each needs too many registers. */
ebb_status ebb_check_group_fits(const ebb_internal_group *group, const ebb_function *function);

#endif
