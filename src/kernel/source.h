#ifndef EBB_KERNEL_SOURCE_H
#define EBB_KERNEL_SOURCE_H

#include "device/device.h"

#include <ebbpool/internal/launch.h>

/* All that a device's compiler reads for a kernel: the dialect, the prelude, the user's files and
 * the entries. The caller frees it. */
ebb_status ebb_kernel_source(const ebb_internal_kernel *kernel, bool has_deep_views,
                             const ebb_device *device, char **source);

#endif
