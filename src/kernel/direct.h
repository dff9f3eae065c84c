#ifndef EBB_KERNEL_DIRECT_H
#define EBB_KERNEL_DIRECT_H

#include "device/stream.h"

#include <ebbpool/internal/launch.h>

/* Launches one of the library's own kernels, chosen at run time, given a pointer to each of its
 * arrays and values in turn. The caller has checked and ordered the arrays, and the range is not
 * empty. An array may be of any type of the declared size. */
ebb_status ebb_launch_directly(ebb_internal_kernel *kernel, ebb_stream *stream,
                               ebb_internal_box range, const void *const arguments[]);

#endif
